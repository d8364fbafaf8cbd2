// The directives of robots meta tags and X-Robots-Tag.

/** A directive with its value, which may be `none`. The rest of a date is left over, and means nothing. */
const VALUED = /\b(?:unavailable_after|max-[a-z-]+)\s*[:=]?\s*(?:none\b|-?\d+)?/g;

const withoutValued = (text: string): string => text.toLowerCase().replace(VALUED, ' ');
const words = (text: string): string[] => text.split(/[\s,;]+/).filter(Boolean);

/** The names by which a tag or header can address this crawler. */
export function addressesOf(settings: { agentName: string; robotsAgents: readonly string[] }): Set<string> {
  return new Set(['robots', settings.agentName, ...settings.robotsAgents].map((name) => name.toLowerCase()));
}

/** A meta tag names its crawler elsewhere, so a `none` after any colon is a value. */
export function metaDirectives(content: string): string[] {
  return words(withoutValued(content).replace(/[:=]\s*none\b/g, ' '));
}

/** In `otherbot: noindex, nofollow`, the name holds for the directives after it. */
export function headerDirectives(value: string, addresses: ReadonlySet<string>): string[] {
  let isForUs = true;
  return withoutValued(value)
    .split(',')
    .flatMap((part) => {
      const [, name, rest = part] = /^\s*([a-z][\w-]*)\s*:(.*)/.exec(part) ?? [];
      if (name) isForUs = addresses.has(name);
      return isForUs ? metaDirectives(rest) : [];
    });
}

export const forbidsIndexing = (directives: readonly string[]): boolean =>
  directives.includes('noindex') || directives.includes('none');
