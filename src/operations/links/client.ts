// Requests for `dragline links`: one at a time, through the same gates as a crawl's, and stored nowhere.
import { setTimeout as sleep } from 'node:timers/promises';
import { guardForSeeds, Router } from '../../crawl/coordinator/router.js';
import type { Hooks } from '../../crawl/pipeline/hooks.js';
import type { CrawlPlan } from '../../crawl/plan.js';
import { Fetcher } from '../../crawl/worker/fetcher.js';
import type { Permit } from '../../crawl/worker/messages.js';
import { isRedirect } from '../../crawl/worker/redirects.js';
import { decodeBody } from '../../crawl/worker/responses.js';
import { isRefusal, keepsRules } from '../../formats/robots/kept-rules.js';
import { parseRobots, type Robots } from '../../formats/robots/robots.js';
import { hostNameOf, originOf } from '../../formats/url/fingerprint.js';
import { createUrlResolver } from '../../formats/url/resolve.js';
import type { Cause, RobotsRecord } from '../../model/records.js';
import { createDnsResolver } from '../../net/dns/resolver.js';
import { HttpClient } from '../../net/http/client.js';
import { locationOf } from '../../net/http/location.js';
import type { Reply, RequestOptions } from '../../plugins/contract.js';
import { isPassing } from '../../storage/policy/retry.js';

type Send = (url: string) => Promise<Reply>;

/** RFC 9309, section 2.3.1.2. */
const ROBOTS_HOPS = 5;

async function following(start: string, maxHops: number, send: Send): Promise<Reply> {
  for (let url: string | null = start, hops = 0; hops <= maxHops; hops++) {
    if (url === null || !/^https?:/.test(url)) return refusal('protocol', 'it redirects to no http or https URL');
    const reply: Reply = await send(url);
    const location = reply.ok && isRedirect(reply.exchange.status) ? locationOf(reply.exchange.headers) : null;
    if (location === null) return reply;
    url = createUrlResolver(url)(location);
  }
  return refusal('redirect-limit', `it redirects more than ${maxHops} times`);
}

const refusal = (reason: string, detail: string): Reply => ({ ok: false, cause: { reason, detail } });

export class LinksClient {
  private readonly dns = createDnsResolver();
  private readonly fetcher: Fetcher;
  private readonly robots = new Map<string, Robots | Cause>();
  private readonly readings = new Map<string, Promise<void>>();
  private readonly endedAt = new Map<string, number>();
  private router: Promise<Router> | undefined;
  private lastTurn: Promise<void> = Promise.resolve();
  private endTurn = (): void => undefined;
  private pending = 0;

  /** `seed` is the URL that the user named, which the address guard goes by. */
  constructor(
    private readonly plan: CrawlPlan,
    hooks: Hooks,
    private readonly seed: string,
    private readonly storedRobots: (origin: string) => Promise<RobotsRecord | null>,
  ) {
    this.fetcher = new Fetcher(new HttpClient(plan.http), hooks, plan.settings, ({ type }) => {
      if (type === 'release') this.endTurn();
    });
    this.fetcher.permits = { permit: (url) => this.permit(url) };
  }

  get isActive(): boolean {
    return this.pending > 0;
  }

  async request(url: string, options: RequestOptions = {}): Promise<Reply> {
    this.pending++;
    try {
      if (options.isLogin) return await this.send(url, options, true);
      const origin = originOf(url);
      if (!this.readings.has(origin)) this.readings.set(origin, this.readRobots(origin));
      await this.readings.get(origin);
      const cause = this.barring(url);
      return cause ? { ok: false, cause } : await this.send(url, options, false);
    } finally {
      this.pending--;
    }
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
    if (!isObeyed) return;
    const reply = await following(`${origin}/robots.txt`, ROBOTS_HOPS, (url) => this.send(url, {}, true));
    const status = reply.ok ? reply.exchange.status : 0;
    const stored = isRefusal(status) ? await this.storedRobots(origin) : null;
    const served = reply.ok && status < 300 ? reply.body : '';
    const body = keepsRules(stored, Date.now()) ? Buffer.from(stored.body, 'base64') : served;
    const rules = parseRobots(body, [agentName, ...robotsAgents]);
    let cause = reply.ok || reply.cause.reason === 'redirect-limit' ? null : reply.cause;
    if (reply.ok && isPassing(status)) cause = { reason: 'robots', detail: `robots.txt failed (HTTP ${status})` };
    if ((rules.crawlDelaySeconds ?? 0) > maxCrawlDelay) {
      cause = { reason: 'robots', detail: `its Crawl-delay is over the limit of ${maxCrawlDelay} s (maxCrawlDelay)` };
    }
    this.robots.set(origin, cause ?? rules);
  }

  /** Waits for the request before it to end, and then for the host's delay. */
  private async permit(url: string): Promise<Permit | { cause: Cause }> {
    this.router ??= this.createRouter();
    const route = await (await this.router).route(url, this.plan.settings.allowPrivate);
    if ('cause' in route) return route;
    const earlier = this.lastTurn;
    let end = (): void => undefined;
    this.lastTurn = new Promise((resolve) => (end = resolve));
    await earlier;
    const robots = this.robots.get(originOf(url));
    const asked = (robots && 'decide' in robots && robots.crawlDelaySeconds) || 0;
    const host = hostNameOf(url);
    const dueAt = (this.endedAt.get(host) ?? 0) + 1000 * Math.max(this.plan.settings.delay, asked);
    await sleep(Math.max(0, dueAt - Date.now()));
    this.endTurn = () => {
      this.endedAt.set(host, Date.now());
      end();
    };
    return { slot: 0, addresses: route.addresses, insecure: this.plan.settings.insecure, isPaced: true };
  }

  /** Requests for robots.txt and for a log-in are exempt from being sent again. */
  private async send(url: string, options: RequestOptions, isExempt: boolean): Promise<Reply> {
    const permit = await this.permit(url);
    if ('cause' in permit) return { ok: false, cause: permit.cause };
    const fetched = await this.fetcher.fetch(url, permit, options, isExempt);
    if (!fetched.ok) return fetched;
    const decoded = decodeBody(fetched.exchange, this.plan.settings.maxBytes);
    if ('error' in decoded) return refusal('encoding', decoded.error);
    return { ok: true, exchange: fetched.exchange, body: decoded.body };
  }

  private async createRouter(): Promise<Router> {
    const { http } = this.plan;
    const { resolve } = this.dns;
    const guard = await guardForSeeds([hostNameOf(this.seed)], resolve);
    return new Router(resolve, http.proxies, guard ?? { classes: [], hosts: [] });
  }
}
