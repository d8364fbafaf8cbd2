import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import { lazyLibrary } from '../../model/lazy-library.js';
import { bareHost } from '../dns/ip-address.js';

const MAX_DOMAINS = 5000;
const MAX_COOKIES_PER_DOMAIN = 150;
const MAX_BYTES_PER_DOMAIN = 32 * 1024;
const MAX_COOKIE_BYTES = 4096;
const MAX_LINE_BYTES = 2 * MAX_COOKIE_BYTES;

interface StoredCookie {
  name: string;
  /** As it is sent: `name=value`. */
  pair: string;
  path: string;
  hostOnly: boolean;
  secure: boolean;
  expiresAt: number;
}

/** It brings the public suffix list. */
const toughCookie = lazyLibrary<typeof import('tough-cookie')>('tough-cookie');

/** Cookies by RFC 6265. tough-cookie parses and matches them; they are kept here because its stores have no bound. */
export class CookieJar {
  /** Each domain's cookies, oldest first. */
  private readonly domains = new LRUCache<string, StoredCookie[]>({ max: MAX_DOMAINS });

  /** True when the cookies to send have changed. A later expiry alone is no change. */
  store(url: string | URL, setCookieLines: readonly string[]): boolean {
    if (setCookieLines.length === 0) return false;
    const source = typeof url === 'string' ? new URL(url) : url;
    let changed = false;
    for (const line of setCookieLines) {
      const accepted = accept(line, source);
      if (accepted && this.put(accepted.domain, accepted.cookie)) changed = true;
    }
    return changed;
  }

  /** The value of the Cookie header, or '' when there is nothing to send. */
  header(url: string | URL): string {
    if (this.domains.size === 0) return '';
    const target = typeof url === 'string' ? new URL(url) : url;
    const host = bareHost(target.hostname);
    const now = Date.now();
    const matches: StoredCookie[] = [];
    for (const domain of domainsOf(host)) {
      for (const cookie of this.domains.get(domain) ?? []) {
        if (cookie.expiresAt <= now || (cookie.hostOnly && domain !== host)) continue;
        if (cookie.secure && !isTrustworthy(target)) continue;
        if (toughCookie().pathMatch(target.pathname, cookie.path)) matches.push(cookie);
      }
    }
    matches.sort((a, b) => b.path.length - a.path.length);
    return matches.map((cookie) => cookie.pair).join('; ');
  }

  private put(domain: string, cookie: StoredCookie): boolean {
    const now = Date.now();
    const cookies = (this.domains.get(domain) ?? []).filter(({ expiresAt }) => expiresAt > now);
    const index = cookies.findIndex(
      ({ name, path, hostOnly }) => name === cookie.name && path === cookie.path && hostOnly === cookie.hostOnly,
    );
    const before = cookies[index]?.pair;
    const live = cookie.expiresAt > now ? [cookie] : [];
    cookies.splice(index < 0 ? cookies.length : index, 1, ...live);
    let bytes = cookies.reduce((sum, each) => sum + sizeOf(each), 0);
    while (cookies.length > MAX_COOKIES_PER_DOMAIN || bytes > MAX_BYTES_PER_DOMAIN) {
      bytes -= sizeOf(cookies.shift() as StoredCookie);
    }
    if (cookies.length > 0) this.domains.set(domain, cookies);
    else this.domains.delete(domain);
    return before !== live[0]?.pair;
  }
}

function sizeOf(cookie: StoredCookie): number {
  return cookie.pair.length + cookie.path.length;
}

/** RFC 6265, section 5.3. Null for a cookie that a browser would ignore. */
function accept(line: string, source: URL): { domain: string; cookie: StoredCookie } | null {
  if (line.length > MAX_LINE_BYTES) return null;
  // The library trims Unicode spaces, which would eat the byte A0 at the end of a UTF-8 value.
  const parsed = toughCookie().Cookie.parse(line.replaceAll('\xa0', '\uf8a0'), { loose: true });
  if (!parsed) return null;
  const restore = (text: string) => text.replaceAll('\uf8a0', '\xa0');
  const pair = restore(parsed.cookieString());
  if (pair === '' || pair.length > MAX_COOKIE_BYTES) return null;
  const host = bareHost(source.hostname);
  const domain = parsed.domain ? bareHost(parsed.domain) : host;
  if (domain !== host && !(domainsOf(host).includes(domain) && isRegistrable(domain))) return null;
  const hostOnly = !parsed.domain || !isRegistrable(domain);
  const path = parsed.path ?? toughCookie().defaultPath(source.pathname);
  const { key: name, secure } = parsed;
  if (secure ? !isTrustworthy(source) : /^__(secure|host)-/i.test(name)) return null;
  if (/^__host-/i.test(name) && (parsed.domain || path !== '/')) return null;
  const expiresAt = parsed.expiryTime(new Date()) ?? Number.POSITIVE_INFINITY;
  // Cloned because a substring would keep the whole response head alive.
  return structuredClone({ domain, cookie: { name, pair, path, hostOnly, secure, expiresAt } });
}

/** The host, then each domain above it. */
function domainsOf(host: string): string[] {
  const domains = [host];
  if (isIP(host)) return domains;
  for (let dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) domains.push(host.slice(dot + 1));
  return domains;
}

/** False for a public suffix, which must not share cookies among the sites below it. */
function isRegistrable(domain: string): boolean {
  if (!domain.includes('.') || isIP(domain)) return false;
  return Boolean(toughCookie().getPublicSuffix(domain, { allowSpecialUseDomain: true, ignoreError: true }));
}

function isTrustworthy(url: URL): boolean {
  return url.protocol === 'https:' || /^(?:127(?:\.\d+){3}|\[::1\]|(?:.+\.)?localhost)$/.test(url.hostname);
}
