import type { Settings } from '../config/schema.js';
import type { OutgoingRequest, RequestOptions } from '../contracts/plugin.js';
import type { Permit, Report } from '../contracts/wire.js';
import type { HttpClient } from '../http/client.js';
import { CookieJar } from '../http/cookies.js';
import { retryAfterMs } from '../http/retry-after.js';
import type { Exchange } from '../model/exchange.js';
import { headerValue, headerValues } from '../model/headers.js';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../model/product.js';
import type { Cause } from '../model/records.js';
import { HookError, type Hooks } from './hooks.js';

/** `setsCookie` is told apart because the exchange, which is stored, may not show it. */
export type Fetched = { ok: true; exchange: Exchange; setsCookie: boolean } | { ok: false; cause: Cause };

const ACCEPT = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';

export function userAgentOf({ userAgent, agentName, contact }: Settings): string {
  const product = `${PRODUCT_NAME}/${PRODUCT_VERSION}`;
  const name = agentName === PRODUCT_NAME ? product : `${agentName} ${product}`;
  return userAgent ?? (contact ? `${name} (+${contact})` : name);
}

/** Makes one request under a permit, and gives the permit back at the last byte. */
export class Fetcher {
  readonly cookies = new CookieJar();
  private readonly userAgent: string;

  constructor(
    private readonly client: HttpClient,
    private readonly hooks: Hooks,
    private readonly settings: Settings,
    private readonly report: (report: Report) => void,
  ) {
    this.userAgent = Buffer.from(userAgentOf(settings)).toString('latin1');
  }

  async fetch(url: string, permit: Permit, options: RequestOptions = {}): Promise<Fetched> {
    const began = performance.now();
    let fetched: Fetched;
    try {
      fetched = await this.send(url, permit, options);
    } catch (error) {
      if (!(error instanceof HookError)) throw error;
      fetched = { ok: false, cause: error.failure };
    }
    this.report({
      type: 'release',
      slot: permit.slot,
      status: fetched.ok ? fetched.exchange.status : null,
      failure: fetched.ok ? null : fetched.cause,
      latencyMs: performance.now() - began,
      retryAfterMs:
        fetched.ok && fetched.exchange.status >= 400 ? retryAfterMs(fetched.exchange.headers, Date.now()) : null,
    });
    return fetched;
  }

  close(): void {
    this.client.close();
  }

  private async send(url: string, { addresses }: Permit, options: RequestOptions): Promise<Fetched> {
    const request = this.prepare(url, options);
    const { hooks } = this;
    for (const plugin of hooks.having('beforeRequest')) {
      await hooks.call(plugin, 'beforeRequest', () => plugin.beforeRequest(request));
    }
    for (const plugin of hooks.having('protocol')) {
      const exchange = await hooks.call(plugin, 'protocol', () => plugin.protocol(request));
      if (exchange) return this.received({ ...exchange, url });
    }
    // With a delay in force, a second send has to wait its turn like any other request.
    const resendOnStale = this.settings.delay === 0 && request.method !== 'POST';
    const result = await this.client.fetch({
      ...request,
      ...(options.body && { body: options.body }),
      addresses,
      resendOnStale,
    });
    if (result.ok) return this.received(result.exchange);
    return { ok: false, cause: { reason: result.failure.code, detail: result.failure.message } };
  }

  private prepare(url: string, { method = 'GET', headers: given = [] }: RequestOptions): OutgoingRequest {
    const usual: [string, string][] = [
      ['User-Agent', this.userAgent],
      ['Accept', ACCEPT],
      ['Accept-Encoding', 'gzip, deflate, br'],
    ];
    const headers = usual.filter(
      ([name]) => given.length === 0 || headerValue(given, name.toLowerCase()) === undefined,
    );
    for (const [name, value] of given) headers.push([name, value]);
    const cookie = this.cookies.header(url);
    return { url, method, headers, secretHeaders: cookie ? [['Cookie', cookie]] : [] };
  }

  private received(exchange: Exchange): Fetched {
    const lines = headerValues(exchange.headers, 'set-cookie');
    // The other threads hear of the cookie before the permit comes back, and so before the host's next request.
    if (lines.length > 0 && this.cookies.store(exchange.url, lines))
      this.report({ type: 'cookies', url: exchange.url, lines });
    return { ok: true, exchange, setsCookie: lines.length > 0 };
  }
}
