// Nutch's filters that are plain lists, as rules that reject. Every filter has to pass a URL, so these go first.

import { getDomainName, getDomainSuffix } from '../../formats/url/domain.js';
import { UsageError } from '../../model/errors.js';
import type { ConfFolder } from './conf-folder.js';

export interface ListFilters {
  /** In the form of regex-urlfilter.txt. */
  rules: string[];
  /** The files and properties that gave them. */
  sources: string[];
  /** What was meant to bound the crawl and cannot. */
  lacking: string[];
}

interface Entry {
  text: string;
  place: string;
}

/** A skipped URL is stored with the rule that rejected it, and a list of what is allowed has to be a single rule. */
const MAX_RULE_LENGTH = 4000;
const SCHEME = '[^/]*//';
const PORT = String.raw`\.?(?::\d+)?/`;

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const anyOf = (patterns: readonly string[]): string => `(?:${[...new Set(patterns)].join('|')})`;

/** A public suffix or a domain name stands for every host in it, any other name for one host. */
function hostPattern({ text, place }: Entry): string {
  const url = /^[^\s/:*@?#]+$/.test(text) ? URL.parse(`http://${text.replace(/^\.|\.$/g, '')}`) : null;
  if (!url) throw new UsageError(`${place}: ${JSON.stringify(text)} is no host name, domain name or suffix`);
  const hasSubdomains = getDomainSuffix(url) !== null && getDomainName(url) === url.hostname;
  return (hasSubdomains ? String.raw`(?:[^/]*\.)?` : '') + literal(url.hostname);
}

const deniedHosts = (entries: Entry[]): string[] => entries.map((entry) => `-^${SCHEME}${hostPattern(entry)}${PORT}`);

/** A line of `+` makes it a list of what is rejected. On that line, `I` ignores case and `P` the query. */
function suffixRules(entries: Entry[]): string[] {
  const modes = entries.map(({ text }) => text).filter((text) => /^[+-]/.test(text));
  const suffixes = entries.filter(({ text }) => !/^[+-]/.test(text)).map(({ text }) => literal(text));
  if (suffixes.length === 0) return [];
  const switches = modes.join('');
  const ending = switches.includes('P') ? `[^?]*${anyOf(suffixes)}(?:\\?|$)` : `.*${anyOf(suffixes)}$`;
  return [`-${switches.includes('I') ? '(?i)' : ''}^(?${modes.at(-1)?.startsWith('+') ? '=' : '!'}${ending})`];
}

const TRANSLATIONS: Record<string, (entries: Entry[]) => string[]> = {
  domain: (entries) => [`-^(?!${SCHEME}${anyOf(entries.map(hostPattern))}${PORT})`],
  prefix: (entries) => [`-^(?!${anyOf(entries.map(({ text }) => literal(text)))})`],
  suffix: suffixRules,
  domaindenylist: deniedHosts,
  domainblacklist: deniedHosts,
};

/** `entries` is undefined if the file is missing. */
function readList(folder: ConfFolder, kind: string): { source: string; entries: Entry[] | undefined } {
  const property = `urlfilter.${kind}.rules`;
  const inline = folder.properties.text(property);
  const source = inline ? property : folder.fileName(`urlfilter.${kind}.file`, `${kind}-urlfilter.txt`);
  const entries = (inline ?? folder.text(source))
    ?.split(/\r\n?|\n/)
    .map((line, index) => ({
      text: line.trim(),
      place: `${inline ? source : folder.pathOf(source)}, line ${index + 1}`,
    }))
    .filter(({ text }) => text !== '' && !text.startsWith('#'));
  return { source, entries };
}

export function listFilters(folder: ConfFolder): ListFilters {
  const filters: ListFilters = { rules: [], sources: [], lacking: [] };
  for (const [kind, translate] of Object.entries(TRANSLATIONS)) {
    if (!folder.isEnabled(`urlfilter-${kind}`)) continue;
    const { source, entries } = readList(folder, kind);
    const rules = entries?.length ? translate(entries) : [];
    if (rules.some((rule) => rule.length > MAX_RULE_LENGTH)) {
      folder.ignore(source, `its entries make a rule of over ${MAX_RULE_LENGTH} characters`);
      filters.lacking.push(source);
    } else if (rules.length > 0) {
      filters.rules = filters.rules.concat(rules);
      filters.sources.push(source);
    } else {
      folder.ignore(`plugin urlfilter-${kind}`, `${source} ${entries ? 'has no entries' : 'does not exist'}`);
      if (translate !== deniedHosts) filters.lacking.push(source);
    }
  }
  return filters;
}
