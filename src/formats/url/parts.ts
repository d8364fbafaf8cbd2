import { DraglineError } from '../../model/errors.js';

/** Input that the WHATWG URL parser rejects. */
export class MalformedUrlError extends DraglineError {
  override name = 'MalformedUrlError';

  constructor(input: string) {
    super(`malformed URL ${JSON.stringify(input)}`);
  }
}

/** Null if malformed. A URL object is passed through, so the result must not be changed. */
export function parseUrl(url: string | URL): URL | null {
  return url instanceof URL ? url : URL.parse(url);
}

export function requireUrl(url: string | URL): URL {
  const parsed = parseUrl(url);
  if (!parsed) throw new MalformedUrlError(String(url));
  return parsed;
}

/** Whether a host, as the URL parser writes it, is an IPv4 or IPv6 address. */
export function isIpAddress(host: string): boolean {
  return /^(?:\[|\d+\.\d+\.\d+\.\d+$)/.test(host);
}

export function withoutTrailingDot(host: string): string {
  return host.endsWith('.') ? host.slice(0, -1) : host;
}

/** The parser lower-cases only the hosts of schemes that it knows. */
export function hostOf(url: URL): string {
  return url.hostname.toLowerCase();
}

/** The host in lower case and punycode, without port or user info. Null if the URL is malformed. */
export function getHost(url: string | URL): string | null {
  const parsed = parseUrl(url);
  return parsed && hostOf(parsed);
}

/** The host's labels from left to right; an IP address is one segment. Throws a MalformedUrlError. */
export function getHostSegments(url: string | URL): string[] {
  const host = withoutTrailingDot(hostOf(requireUrl(url)));
  if (host === '') return [];
  return isIpAddress(host) ? [host] : host.split('.');
}

/** The URL without user info, query and fragment. Null if it is malformed. */
export function getPage(url: string | URL): string | null {
  const parsed = parseUrl(url);
  if (!parsed) return null;
  const { href, protocol, host, pathname } = parsed;
  return href.startsWith('//', protocol.length) ? `${protocol}//${host}${pathname || '/'}` : protocol + pathname;
}

/** The host's labels in reverse, as a path: `org/example/www`. Null if the URL is malformed. */
export function reverseUrl(url: string | URL): string | null {
  const host = getHost(url);
  return host === null ? null : withoutTrailingDot(host).split('.').reverse().join('/');
}
