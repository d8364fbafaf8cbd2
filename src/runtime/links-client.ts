// Requests for `dragline links`: one at a time, through the same gates as a crawl's, and stored nowhere.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply, RequestOptions } from '../contracts/plugin.js';
import { guardForSeeds, OPEN_GUARD, Router } from '../engine/router.js';
import { HttpClient } from '../http/client.js';
import { locationOf } from '../http/location.js';
import { createResolver as createDnsResolver } from '../http/resolver.js';
import type { Cause } from '../model/records.js';
import { isPassing } from '../policy/retry.js';
import { parseRobots, type Robots } from '../robots/robots.js';
import { hostNameOf, originOf } from '../url/fingerprint.js';
import { createResolver } from '../url/resolve.js';
import { Fetcher } from '../worker/fetcher.js';
import type { Hooks } from '../worker/hooks.js';
import { isRedirect } from '../worker/redirects.js';
import { decodeBody } from '../worker/responses.js';
import type { CrawlPlan } from './plan.js';

type Send = (url: string) => Promise<Reply>;

/** RFC 9309, section 2.3.1.2. */
const ROBOTS_HOPS = 5;

async function following(start: string, maxHops: number, send: Send): Promise<Reply> {
  for (let url: string | null = start, hops = 0; hops <= maxHops; hops++) {
    if (url === null || !/^https?:/.test(url)) return refusal('protocol', 'it redirects to no http or https URL');
    const reply: Reply = await send(url);
    const location = reply.ok && isRedirect(reply.exchange.status) ? locationOf(reply.exchange.headers) : null;
    if (location === null) return reply;
    url = createResolver(url)(location);
  }
  return refusal('redirect-limit', `it redirects more than ${maxHops} times`);
}

const refusal = (reason: string, detail: string): Reply => ({ ok: false, cause: { reason, detail } });

export class LinksClient {
  private readonly dns = createDnsResolver();
  private readonly fetcher: Fetcher;
  private readonly robots = new Map<string, Robots | Cause>();
  private readonly endedAt = new Map<string, number>();
  private router: Router | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private pending = 0;

  /** `seed` is the URL that the user named, which the address guard goes by. */
  constructor(
    private readonly plan: CrawlPlan,
    hooks: Hooks,
    private readonly seed: string,
  ) {
    this.fetcher = new Fetcher(new HttpClient(plan.http), hooks, plan.settings, () => undefined);
  }

  get isActive(): boolean {
    return this.pending > 0;
  }

  request(url: string, options?: RequestOptions): Promise<Reply> {
    this.pending++;
    const reply = this.queue.then(async (): Promise<Reply> => {
      await this.readRobots(originOf(url));
      const cause = this.barring(url);
      return cause ? { ok: false, cause } : this.send(url, options);
    });
    this.queue = Promise.allSettled([reply]).then(() => this.pending--);
    return reply;
  }

  /** Follows redirects. */
  get(url: string): Promise<Reply> {
    return following(url, this.plan.settings.maxRedirects, (hop) => this.request(hop));
  }

  /** Goes by the robots.txt files that have been read so far. */
  barring(url: string): Cause | null {
    const robots = this.robots.get(originOf(url));
    if (!robots || 'reason' in robots) return robots ?? null;
    const { allowed, line, rule } = robots.decide(url);
    return allowed ? null : { reason: 'robots', detail: `robots.txt line ${line}: ${rule}` };
  }

  close(): void {
    this.fetcher.close();
    this.dns.close();
  }

  private async readRobots(origin: string): Promise<void> {
    const { robots: isObeyed, agentName, robotsAgents, maxCrawlDelay } = this.plan.settings;
    if (!isObeyed || this.robots.has(origin)) return;
    const reply = await following(`${origin}/robots.txt`, ROBOTS_HOPS, (url) => this.send(url));
    const status = reply.ok ? reply.exchange.status : 0;
    const rules = parseRobots(reply.ok && status < 300 ? reply.body : '', [agentName, ...robotsAgents]);
    let cause = reply.ok || reply.cause.reason === 'redirect-limit' ? null : reply.cause;
    if (reply.ok && isPassing(status)) cause = { reason: 'robots', detail: `robots.txt failed (HTTP ${status})` };
    if ((rules.crawlDelaySeconds ?? 0) > maxCrawlDelay) {
      cause = { reason: 'robots', detail: `its Crawl-delay is over the limit of ${maxCrawlDelay} s (maxCrawlDelay)` };
    }
    this.robots.set(origin, cause ?? rules);
  }

  private async send(url: string, options?: RequestOptions): Promise<Reply> {
    this.router ??= await this.createRouter();
    const route = await this.router.route(url);
    if ('cause' in route) return { ok: false, cause: route.cause };
    const { delay, maxBytes } = this.plan.settings;
    const robots = this.robots.get(originOf(url));
    const delayMs = 1000 * Math.max(delay, (robots && 'decide' in robots && robots.crawlDelaySeconds) || 0);
    await sleep(Math.max(0, (this.endedAt.get(hostNameOf(url)) ?? 0) + delayMs - Date.now()));
    const fetched = await this.fetcher.fetch(url, { slot: 0, addresses: route.addresses }, options);
    this.endedAt.set(hostNameOf(url), Date.now());
    if (!fetched.ok) return fetched;
    const decoded = decodeBody(fetched.exchange, maxBytes);
    if ('error' in decoded) return refusal('encoding', decoded.error);
    return { ok: true, exchange: fetched.exchange, body: decoded.body };
  }

  private async createRouter(): Promise<Router> {
    const { settings, http } = this.plan;
    const { resolve } = this.dns;
    const guard = settings.allowPrivate ? OPEN_GUARD : await guardForSeeds([hostNameOf(this.seed)], resolve);
    return new Router(resolve, http.proxies, guard ?? { classes: [], hosts: [] });
  }
}
