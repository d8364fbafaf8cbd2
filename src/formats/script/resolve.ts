import { createUrlResolver, type Resolver, withoutFragment } from '../url/resolve.js';

const WEB_URL = /^(?:https?|ftp):/;

/** Resolves a reference, fragment and all, or gives null for one that is malformed or not on the web. */
export function resolveWebUrl(reference: string, base: string): string | null {
  return onWeb(URL.parse(reference, base)?.href ?? null);
}

/** Resolves references to pages, so without fragments. One that only points into the same page gives null. */
export function pageResolver(base: string): Resolver {
  const resolve = createUrlResolver(base);
  return (reference) => (reference === '' || reference[0] === '#' ? null : onWeb(resolve(reference)));
}

/** The distinct pages that some references lead to, in order. */
export function resolvePages(references: readonly string[], base: string): string[] {
  const resolve = pageResolver(base);
  // Generated menus name a page once for each of its anchors, so most references need no resolving.
  const distinct = new Set(references.map(withoutFragment));
  const urls = new Set(Array.from(distinct, (reference) => resolve(reference)));
  return [...urls].filter((url) => url !== null);
}

function onWeb(url: string | null): string | null {
  return url !== null && WEB_URL.test(url) ? url : null;
}
