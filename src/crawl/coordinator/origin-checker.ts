import { lacksSecret } from '../../config/missing-secrets.js';
import type { Settings } from '../../config/schema.js';
import type { SiteSettings } from '../../config/site-settings.js';
import type { Sites } from '../../config/sites.js';
import { parseRobots, type Robots } from '../../formats/robots/robots.js';
import { hostNameOf, originOf } from '../../formats/url/fingerprint.js';
import type { Cause } from '../../model/records.js';
import type { Route } from '../../net/http/request.js';
import { retryDelayMs } from '../../storage/policy/retry.js';
import { DEFERRAL_MS, type Frontier, SILENCES_BEFORE_CHECK } from '../frontier/frontier.js';
import { HANDED_OVER, type Host, type Origin, type Slot } from '../frontier/host.js';
import type { Permit, RobotsReply } from '../worker/messages.js';
import type { Router } from './router.js';

export interface OriginCheckerParts {
  frontier: Frontier;
  router: Router;
  settings: Settings;
  sites: Sites;
  /** robots.txt from before this time is read again. */
  startedAt: number;
  readRobots(host: Host, origin: string): Promise<RobotsReply>;
  noteSitemap(host: Host, origin: string): Promise<void>;
  /** Resolves never if the run ends first. */
  sleep(ms: number): Promise<void>;
  /** The frontier has something new to look at. */
  changed(): void;
  fail(error: unknown): void;
  warn(message: string): void;
}

type Fault = { cause: Cause; retryAfterMs?: number | null; lasting?: boolean };

const NO_SECRET: Cause = { reason: 'secret', detail: 'the command was given no secret for it' };
const ADDRESSES_VALID_MS = 300_000;
/** RFC 9309, section 2.4. */
const ROBOTS_VALID_MS = 86_400_000;

export function permitFor({ id, host }: Slot, { addresses, insecure }: Pick<Origin, 'addresses' | 'insecure'>): Permit {
  const permit: Permit = { slot: id, addresses };
  if (insecure) permit.insecure = true;
  if (host.settings.delay > 0) permit.isPaced = true;
  if (host.settings.hostConcurrency === 1) permit.isSerial = true;
  return permit;
}

/** Opens and closes origins: DNS, the address guard and robots.txt come before any request, also those on the side. */
export class OriginChecker {
  constructor(private readonly parts: OriginCheckerParts) {}

  check(host: Host, origin: Origin): Promise<void> {
    const { frontier, changed, fail } = this.parts;
    origin.checking ??= this.open(host, origin)
      .catch(fail)
      .finally(() => {
        origin.checking = null;
        frontier.review(host, Date.now());
        changed();
      });
    return origin.checking;
  }

  /** For a request that a handshake waits for. It cannot wait for a turn, since the handshake may hold the only one. */
  route(url: string, onBehalfOf: string): Promise<Route> {
    const { router, sites } = this.parts;
    return router.route(url, sites.ofOrigin(onBehalfOf).allowPrivate);
  }

  async permit(url: string, forRobots: boolean, onBehalfOf?: string): Promise<Permit | { cause: Cause }> {
    const { frontier, router, sites, changed } = this.parts;
    const { allowPrivate, insecure } = sites.ofOrigin(url, onBehalfOf);
    // A redirect of robots.txt must not wait for an origin's check, since that check may be waiting for the redirect.
    const route = forRobots ? await router.route(url, allowPrivate) : undefined;
    if (route && 'cause' in route) return route;
    const host = frontier.hosts.named(hostNameOf(url));
    const origin = host.origin(originOf(url));
    if (!forRobots && origin.validUntil <= Date.now()) {
      do await this.check(host, origin);
      while (origin.wasCheckDropped);
    }
    const refusal = forRobots ? null : origin.refusal(url);
    if (refusal) return { cause: refusal.cause };
    const { addresses } = route ?? origin;
    return new Promise((resolve) => {
      const grant = (slot: Slot): void => resolve(permitFor(slot, { addresses, insecure }));
      frontier.addSideRequest(
        host,
        { origin, addresses, forRobots, grant, deny: (cause) => resolve({ cause }) },
        Date.now(),
      );
      changed();
    });
  }

  private async open(host: Host, origin: Origin): Promise<void> {
    const { router, settings, sites, sleep, warn } = this.parts;
    origin.wasCheckDropped = false;
    const entry = settings.credentials.find((each) => new URL(each.origin).origin === origin.name);
    if (entry && lacksSecret(entry, origin.name)) return origin.defer(NO_SECRET, Date.now() + DEFERRAL_MS);
    if (entry?.query) {
      origin.missingSecret = (url) =>
        lacksSecret(entry, url) ? { type: 'deferred', cause: NO_SECRET, until: Date.now() + DEFERRAL_MS } : null;
    }
    if (sites.isHeldBack(host.name))
      warn(`The seeds that reach ${host.name} differ in pace, so the most polite one holds for the whole host.`);
    for (let failures = 0; ; failures++) {
      const site = sites.ofOrigin(origin.name);
      origin.insecure = site.insecure;
      const route = await router.route(origin.name, site.allowPrivate);
      if ('cause' in route && route.cause.reason === 'private-address') {
        warn(`Skipping ${origin.name}: ${route.cause.detail}. Use \`allowPrivate\` to crawl it.`);
        origin.closure = { type: 'barred', cause: route.cause };
        origin.validUntil = Date.now() + ADDRESSES_VALID_MS;
        return;
      }
      const fault = await this.tryToOpen(host, origin, route, site);
      origin.wasCheckDropped = fault?.cause.reason === HANDED_OVER.reason;
      if (!fault || origin.wasCheckDropped) return;
      const waitMs = retryDelayMs(failures, fault.lasting ? 0 : settings.retries, fault.retryAfterMs ?? null);
      if (waitMs === null) {
        // The report tells of another site that was only to be checked.
        if (!settings.checkLinks || sites.contains(`${origin.name}/`, true))
          warn(`Cannot reach ${origin.name}: ${fault.cause.detail}. Its URLs wait for the next run.`);
        if (site.robots && origin.robotsRecord) this.loadRobots(origin);
        return origin.defer(fault.cause, Math.max(Date.now() + DEFERRAL_MS, host.pace.pausedUntil));
      }
      await sleep(waitMs);
    }
  }

  private async tryToOpen(host: Host, origin: Origin, route: Route, site: SiteSettings): Promise<Fault | null> {
    const { startedAt, readRobots, noteSitemap } = this.parts;
    // While a name server is away, the addresses that worked until now are kept.
    if (!('cause' in route)) origin.addresses = route.addresses;
    else if (origin.addresses.length === 0) return route;

    const isFresh = (origin.robotsRecord?.fetchedAt ?? 0) >= Math.max(startedAt, Date.now() - ROBOTS_VALID_MS);
    const isSuspect = origin.silences >= SILENCES_BEFORE_CHECK;
    if (isSuspect || (site.robots && !isFresh)) {
      const reply = await readRobots(host, origin.name);
      if ('cause' in reply && (site.robots || reply.cause.reason !== 'http')) return robotsFault(reply);
      if ('record' in reply) Object.assign(origin, { robotsRecord: reply.record, robots: null });
    } else if (!site.robots && origin.validUntil === 0) await noteSitemap(host, origin.name);

    Object.assign(origin, { closure: null, silences: 0, validUntil: Date.now() + ADDRESSES_VALID_MS });
    if (site.robots) this.applyRobots(host, origin, site);
    return null;
  }

  private loadRobots(origin: Origin): Robots {
    const { settings, sites } = this.parts;
    origin.obeysRobots = (url) => sites.at(url).robots;
    const bytes = Buffer.from(origin.robotsRecord?.body ?? '', 'base64');
    origin.robots ??= parseRobots(bytes, [settings.agentName, ...settings.robotsAgents]);
    return origin.robots;
  }

  private applyRobots(host: Host, origin: Origin, { maxCrawlDelay }: SiteSettings): void {
    const { warn } = this.parts;
    const robots = this.loadRobots(origin);
    if (robots.looksLikeHtml) warn(`${origin.name}/robots.txt is a web page, so it sets no rules.`);
    const seconds = robots.crawlDelaySeconds ?? 0;
    if (seconds > maxCrawlDelay) {
      const detail = `its Crawl-delay of ${seconds} s is over the limit of ${maxCrawlDelay} s (maxCrawlDelay)`;
      warn(`Skipping ${origin.name}: ${detail}.`);
      origin.closure = { type: 'barred', cause: { reason: 'robots', detail } };
    } else host.pace.crawlDelayMs = Math.max(host.pace.crawlDelayMs, seconds * 1000);
  }
}

/** An error in place of robots.txt is neither permission nor a ban (RFC 9309, section 2.3.1.4). */
function robotsFault({ cause, retryAfterMs }: Extract<RobotsReply, { cause: Cause }>): Fault {
  if (!['http', 'truncated', 'encoding'].includes(cause.reason)) {
    return { cause, lasting: ['tls', 'private-address', 'throttled'].includes(cause.reason) };
  }
  return { cause: { reason: 'robots-unreachable', detail: `robots.txt failed (${cause.detail})` }, retryAfterMs };
}
