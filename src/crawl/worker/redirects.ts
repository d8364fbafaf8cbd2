import { isRendering } from '../../config/rendering.js';
import type { Settings } from '../../config/schema.js';
import { hasRoute, routeOf } from '../../formats/url/fragments.js';
import { chooseRepr } from '../../formats/url/representative.js';
import { createUrlResolver } from '../../formats/url/resolve.js';
import type { Discovery, Result, Ticket } from '../../model/batch.js';
import type { Notes } from '../../model/records.js';
import { AT_LOGIN, loginWarning, redirectsToLogin } from '../../storage/policy/login-page.js';
import { passesSeedOn } from '../../storage/policy/seed-history.js';
import { type UrlFilter, unfetchable } from '../pipeline/url-filter.js';
import { strayProbe } from './sitemap-finder.js';

export interface Redirect {
  status: number;
  location: string;
  setsCookie: boolean;
}

const TEMPORARY = new Set([302, 303, 307]);

export function isRedirect(status: number): boolean {
  return status >= 300 && status < 400 && status !== 304;
}

/** A redirect's target joins the queue like any link, so each hop passes scope, robots.txt and politeness. */
export function followRedirect(
  ticket: Ticket,
  { status, location, setsCookie }: Redirect,
  urlFilter: UrlFilter,
  { settings, warn }: { settings: Settings; warn(message: string): void },
): { result: Result; discovery: Discovery } {
  const { kind, depth } = ticket;
  const permanent = !TEMPORARY.has(status);
  const resolved = createUrlResolver(ticket.url)(location);
  // A browser takes its fragment along, unless the new place has one (RFC 9110, 10.2.2).
  const keepsRoute = isRendering(settings) || hasRoute(ticket.url);
  const absolute = resolved && resolved + (keepsRoute ? routeOf(location.includes('#') ? location : ticket.url) : '');
  let target =
    absolute === null ? unfetchable(location, 'malformed', null) : urlFilter.check(absolute, kind, ticket.seed);
  // The server insists on a spelling that normalising takes away, such as a session id in the path.
  if (absolute && target.url === ticket.url && !setsCookie) target = urlFilter.filter(absolute, kind, ticket.seed);
  const seed = ticket.seed && (target.url === ticket.url || passesSeedOn(ticket.notes, target.url, permanent));
  if (ticket.seed && !seed && !target.skip) target = urlFilter.filter(target.url, kind, false);
  target = urlFilter.referred(target, { url: ticket.url, kind, isRedirect: true });

  const { written: _, seedHistory: __, linked: _linked, moved: _moved, ...inherited } = ticket.notes;
  const hops = (ticket.notes.hops ?? 0) + 1;
  const notes: Notes = { ...inherited, hops, ...(setsCookie && { cookieSet: true }) };
  const tooMany = hops > settings.maxRedirects;
  const skip =
    target.skip ??
    strayProbe({ ...ticket, url: target.url }, urlFilter.scope) ??
    (tooMany ? { reason: 'redirect-limit', detail: `over ${settings.maxRedirects} hops` } : null);
  const { url, fingerprint } = target;
  const discovery: Discovery = { url, fingerprint, kind, depth, referrerId: ticket.id, via: 'redirect', skip, notes };
  const representative = chooseRepr(ticket.representative ?? ticket.url, url, !permanent);
  // A published page lends its name only once its redirect is published too.
  if (representative !== url && !ticket.prior) discovery.representative = representative;
  if (discovery.representative && permanent) notes.moved = true;
  if (ticket.guess) discovery.guess = true;
  if (seed && !skip) discovery.seed = true;
  if (discovery.seed && !urlFilter.scope.contains(url))
    warn(`The seed ${ticket.url} redirects to ${url}, so that is crawled too.`);
  if (ticket.seed && skip?.reason === 'scope')
    warn(
      `The seed ${ticket.url} redirects for now to ${url}, which is out of scope. To crawl that, give it as a seed.`,
    );
  if (url !== ticket.url) discovery.share = ticket.score;
  if (absolute && redirectsToLogin(ticket.url, absolute, !permanent)) {
    warn(loginWarning(ticket.url, settings));
    // It is still followed, since some sites only pass a visitor through their log-in page to set a cookie.
    if (ticket.prior)
      return { result: { type: 'failure', status, cause: AT_LOGIN, retryInMs: null, lasting: false }, discovery };
  }
  // A page that sends the visitor back to itself has not moved.
  return { result: { type: 'redirect', status, target: url, permanent: permanent && url !== ticket.url }, discovery };
}
