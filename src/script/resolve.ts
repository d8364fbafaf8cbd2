const WEB_URL = /^(?:https?|ftp):/;

/** Resolves a reference, or gives null for one that is malformed or not on the web. */
export function resolveWebUrl(reference: string, base: string): string | null {
  const href = URL.parse(reference, base)?.href;
  return href !== undefined && WEB_URL.test(href) ? href : null;
}

export function withoutFragment(reference: string): string {
  const hash = reference.indexOf('#');
  return hash < 0 ? reference : reference.slice(0, hash);
}

/** The distinct pages that some references lead to, in order. */
export function resolvePages(references: Iterable<string>, base: string): string[] {
  // Generated menus name each page many times, once for each anchor, and resolving is the costly step.
  const distinct = new Set(Array.from(references, withoutFragment));
  distinct.delete('');
  const urls = new Set<string>();
  for (const reference of distinct) {
    const url = resolveWebUrl(reference, base);
    if (url !== null) urls.add(url);
  }
  return [...urls];
}
