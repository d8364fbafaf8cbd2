import { normalizeEscapes } from './escapes.js';
import { withoutTrailingDot } from './parts.js';

export interface BasicNormalizerOptions {
  /** Makes `example.com.` the same host as `example.com`. */
  trimTrailingDot?: boolean;
}

/** Nutch's basic normalizer. It gives null for a malformed URL. */
export function basicUrlNormalizer(options: BasicNormalizerOptions = {}): (url: string) => string | null {
  return (text) => {
    const url = URL.parse(text.trim());
    if (!url) return null;
    const { href, protocol, pathname, port } = url;
    if (!href.startsWith('//', protocol.length)) return protocol + pathname + url.search;
    const host = (options.trimTrailingDot && withoutTrailingDot(url.hostname)) || url.hostname;
    const authority = `${userInfoOf(url)}${host.toLowerCase()}${port && `:${port}`}`;
    const path = pathname.replace(/\/{2,}/g, '/') || '/';
    return `${protocol}//${authority}${normalizeEscapes(path + url.search)}`;
  };
}

function userInfoOf({ protocol, username, password }: URL): string {
  if (protocol === 'http:' || protocol === 'https:' || username + password === '') return '';
  return password ? `${username}:${password}@` : `${username}@`;
}
