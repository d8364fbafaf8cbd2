// The settings that belong to seeds rather than to the crawl.
import { mergeSettings } from './merge.js';
import type { Settings, SettingsInput } from './schema.js';
import { SITE_KEYS } from './site-keys.js';

export type SiteKey = (typeof SITE_KEYS)[number];
export type SiteSettings = Pick<Settings, SiteKey>;
export type SiteInput = Partial<SiteSettings>;

const SCOPES = ['prefix', 'host', 'domain', 'any'];
const rising = (value: number | boolean): number => Number(value);
const falling = (value: number | boolean): number => -Number(value);
const unlessListed = (patterns: string[]): number => Number(patterns.length === 0);

/** How much a value allows. Where two seeds disagree about one host or URL, the lower holds. */
const LOOSENESS: { [Key in SiteKey]: (value: SiteSettings[Key]) => number } = {
  scope: (scope) => SCOPES.indexOf(scope),
  include: unlessListed,
  delay: falling,
  hostConcurrency: rising,
  addressConcurrency: rising,
  maxCrawlDelay: rising,
  robots: falling,
  nofollow: falling,
  metaRobots: falling,
  robotsHeader: falling,
  ignoreRobotsTags: (directives) => new Set(directives).size,
  followOnly: unlessListed,
  indexOnly: unlessListed,
  allowPrivate: rising,
  insecure: rising,
};

/** Regular expressions, which are written for one site's URLs. */
export const PATTERN_KEYS = ['include', 'followOnly', 'indexOnly'] as const;
export type PatternKey = (typeof PATTERN_KEYS)[number];

export const isSiteKey = (key: string): key is SiteKey => Object.hasOwn(LOOSENESS, key);

export function isStricter<Key extends SiteKey>(key: Key, value: SiteSettings[Key], than: SiteSettings[Key]): boolean {
  return LOOSENESS[key](value) < LOOSENESS[key](than);
}

function combine(all: readonly SiteSettings[], takesStricter: boolean): SiteSettings {
  return all.reduce((one, other) => {
    const chosen = (key: SiteKey): SiteSettings =>
      isStricter(key, one[key], other[key]) === takesStricter ? one : other;
    return Object.fromEntries(SITE_KEYS.map((key) => [key, chosen(key)[key]])) as SiteSettings;
  });
}

export const strictest = (all: readonly SiteSettings[]): SiteSettings => combine(all, true);
export const loosest = (all: readonly SiteSettings[]): SiteSettings => combine(all, false);

export function siteSettingsOf(settings: Settings): SiteSettings {
  return Object.fromEntries(SITE_KEYS.map((key) => [key, settings[key]])) as SiteSettings;
}

/** Parts what belongs to seeds from what belongs to the crawl. The seeds themselves are in neither. */
export function splitSettings(input: SettingsInput): { site: SiteInput; shared: SettingsInput } {
  const { seeds: _, seedFile: __, fast: ___, ...rest } = mergeSettings(input);
  const entries = Object.entries(rest);
  return {
    site: Object.fromEntries(entries.filter(([key]) => isSiteKey(key))),
    shared: Object.fromEntries(entries.filter(([key]) => !isSiteKey(key))),
  };
}
