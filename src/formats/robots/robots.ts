import { byteTextOf, decodeUtf8, linesOf } from './lines.js';
import { type PathRule, RuleIndex } from './rule-index.js';

/** `line` and `rule` are null when no rule matched. */
export interface RobotsVerdict {
  allowed: boolean;
  line: number | null;
  /** Such as `Disallow: /private/`. */
  rule: string | null;
}

/** What a robots.txt says to one crawler. URLs are absolute, or a path with its query. */
export interface Robots {
  allows(url: string | URL): boolean;
  decide(url: string | URL): RobotsVerdict;
  readonly crawlDelaySeconds: number | null;
  /** As written, so possibly relative. */
  readonly sitemaps: string[];
  /** The server sent a web page with no groups in it, most likely its answer to every path. */
  readonly looksLikeHtml: boolean;
  /** It has text besides comments, and none of it is a group or a sitemap. */
  readonly isOtherText: boolean;
}

/** Everything that the file's groups say to the crawler by name, or to `*`. */
interface Audience {
  rules: PathRule[];
  crawlDelaySeconds: number | null;
}

const PATH_AND_QUERY = /^(?:[a-z][a-z\d+.-]*:\/\/[^/?#]*)?([^#]*)/i;

/**
 * Parses a robots.txt by RFC 9309 for a crawler with one or more product tokens. It never throws.
 * Our own, because robots-parser misreads escapes, empty groups and a `Sitemap` line inside a group.
 */
export function parseRobots(bytes: Uint8Array | string, agent: string | readonly string[]): Robots {
  const text = byteTextOf(bytes);
  const tokens = [agent].flat().map(tokenOf);
  const { audience, sitemaps, hasGroups } = readGroups(text, tokens);
  const index = new RuleIndex(audience.rules);
  const ruleFor = (url: string | URL): PathRule | undefined => {
    const path = PATH_AND_QUERY.exec(String(url))?.[1] ?? '';
    return path === '/robots.txt' ? undefined : index.find(path[0] === '/' ? path : `/${path}`);
  };
  return {
    allows: (url) => ruleFor(url)?.allowed ?? true,
    decide: (url) => verdictOf(ruleFor(url)),
    crawlDelaySeconds: audience.crawlDelaySeconds,
    sitemaps,
    isOtherText: !hasGroups && sitemaps.length === 0 && /^[ \t]*[^#\s]/m.test(text),
    looksLikeHtml: !hasGroups && /<(?:!doctype\s+html|html|head|body|script)\b/i.test(text.slice(0, 4096)),
  };
}

function readGroups(text: string, tokens: string[]): { audience: Audience; sitemaps: string[]; hasGroups: boolean } {
  const everyone: Audience = { rules: [], crawlDelaySeconds: null };
  let named: Audience | undefined;
  const sitemaps = new Set<string>();
  const group = new Set<Audience>();
  // A delay binds only the agents just above it. By the RFC it ends no group, yet
  // "User-agent: a, Crawl-delay: 60, User-agent: *" is not meant to slow everyone.
  const delayGroup = new Set<Audience>();
  let previous: 'nothing' | 'agent' | 'rule' | 'delay' = 'nothing';
  let groupHasRules = false;

  for (const { number, field, value } of linesOf(text)) {
    if (field === 'user-agent') {
      if (groupHasRules) group.clear();
      if (previous !== 'agent') delayGroup.clear();
      const token = tokenOf(value);
      const isOurs = token !== '' && token !== '*' && tokens.includes(token);
      if (isOurs) named ??= { rules: [], crawlDelaySeconds: null };
      const audience = isOurs ? named : token === '*' && everyone;
      if (audience) for (const members of [group, delayGroup]) members.add(audience);
      groupHasRules = false;
      previous = 'agent';
    } else if (field === 'sitemap') {
      if (value) sitemaps.add(decodeUtf8(value));
    } else if (previous !== 'nothing' && (field === 'allow' || field === 'disallow')) {
      if (value)
        for (const { rules } of group) rules.push({ allowed: field === 'allow', line: number, pattern: value });
      groupHasRules = true;
      previous = 'rule';
    } else if (previous !== 'nothing' && field === 'crawl-delay') {
      for (const audience of delayGroup) raiseDelay(audience, value);
      previous = 'delay';
    }
  }
  return { audience: named ?? everyone, sitemaps: [...sitemaps], hasGroups: previous !== 'nothing' };
}

function tokenOf(agent: string): string {
  return /^(?:\*(?!\S)|[a-z_-]*)/.exec(agent.trim().toLowerCase())?.[0] ?? '';
}

/** Of several delays, the longest holds. */
function raiseDelay(audience: Audience, value: string): void {
  const seconds = Number.parseFloat(value.replace(',', '.'));
  if (Number.isFinite(seconds) && seconds >= (audience.crawlDelaySeconds ?? 0)) audience.crawlDelaySeconds = seconds;
}

function verdictOf(rule: PathRule | undefined): RobotsVerdict {
  if (!rule) return { allowed: true, line: null, rule: null };
  const { allowed, line, pattern } = rule;
  return { allowed, line, rule: `${allowed ? 'Allow' : 'Disallow'}: ${decodeUtf8(pattern)}` };
}
