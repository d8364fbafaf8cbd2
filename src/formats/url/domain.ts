import { lazyLibrary } from '../../model/lazy-library.js';
import { hostOf, isIpAddress, requireUrl, withoutTrailingDot } from './parts.js';

export interface DomainOptions {
  /** Also use the private section of the Public Suffix List, in which `github.io` is a suffix. */
  privateSuffixes?: boolean;
}

/** The list costs about 12 ms to load. */
const tldts = lazyLibrary<typeof import('tldts')>('tldts');

function listedSuffixOf(host: string, { privateSuffixes = false }: DomainOptions): string | null {
  if (host === '' || isIpAddress(host)) return null;
  const found = tldts().parse(host, {
    allowPrivateDomains: privateSuffixes,
    detectIp: false,
    extractHostname: false,
    validateHostname: false,
  });
  // With neither flag set, the suffix came from the list's fallback rule.
  return found.isIcann || found.isPrivate ? found.publicSuffix : null;
}

/** As getDomainName, for a host that has already been parsed. */
export function domainOfHost(parsedHost: string, options: DomainOptions = {}): string {
  const host = withoutTrailingDot(parsedHost);
  const suffix = listedSuffixOf(host, options);
  if (suffix === null || suffix === host) return host;
  return host.slice(host.lastIndexOf('.', host.length - suffix.length - 2) + 1);
}

/** The host's public suffix, or null for an IP address or an unlisted TLD. Throws a MalformedUrlError. */
export function getDomainSuffix(url: string | URL, options: DomainOptions = {}): string | null {
  return listedSuffixOf(withoutTrailingDot(hostOf(requireUrl(url))), options);
}

/** The public suffix and one more label, or the whole host if there is no such thing. Throws a MalformedUrlError. */
export function getDomainName(url: string | URL, options: DomainOptions = {}): string {
  return domainOfHost(hostOf(requireUrl(url)), options);
}

/** Throws a MalformedUrlError. */
export function isSameDomainName(a: string | URL, b: string | URL, options: DomainOptions = {}): boolean {
  return getDomainName(a, options) === getDomainName(b, options);
}
