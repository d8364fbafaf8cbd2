const MAX_WARNINGS = 200;

/** Each message once, and not without end: a broad crawl meets thousands of dead hosts. */
export function limitWarnings(warn: (message: string) => void): (message: string) => void {
  const seen = new Set<string>();
  return (message) => {
    if (seen.has(message) || seen.size > MAX_WARNINGS) return;
    seen.add(message);
    warn(seen.size > MAX_WARNINGS ? 'Further warnings are left out; "dragline status" counts their causes.' : message);
  };
}
