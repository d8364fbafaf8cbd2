// What a command's files and flags do to a crawl's stored settings: they change only what they name.
import { mergeSettings } from './merge.js';
import { resolveSettings } from './resolve.js';
import type { SettingsInput } from './schema.js';
import { withoutSecrets } from './secrets.js';
import { followFile, type GroupChange, setValues } from './seeds/groups.js';
import { pathsOf, type SettingPath, startsWith, valueAt, withoutPaths } from './setting-paths.js';
import { SITE_KEYS } from './site-keys.js';
import {
  isSiteKey,
  isStricter,
  PATTERN_KEYS,
  type PatternKey,
  type SiteInput,
  type SiteSettings,
  siteSettingsOf,
  splitSettings,
} from './site-settings.js';

/** The settings of one file, or else of flags, the library's options or a request to the API. */
export interface Layer {
  settings: SettingsInput;
  /** The absolute path of a config file, or of Nutch's folder. */
  file?: string;
  /** Settings that return to their defaults. */
  unset?: readonly (keyof SettingsInput)[];
  /** It counts as naming no seeds, whatever the layers below it name. */
  resumes?: boolean;
}

/** All that a command was given, weakest first. */
export type Given = readonly Layer[];

/** The settings of the crawl as a whole. */
export interface SharedSettings {
  input: SettingsInput;
  /** By file, the values that it was the last to give. */
  files: Record<string, SettingPath[]>;
}

export type SeedSource = Pick<SettingsInput, 'seeds' | 'seedFile'>;

/** What a command does to the settings of some seeds: those that it adds, those of one layer, or all. */
export interface SeedChange {
  seeds: 'added' | 'all' | SeedSource;
  change: GroupChange;
}

/** They end with a command that names seeds, so that a trial can be followed by the whole crawl. */
export const LIMITS = ['maxPages', 'maxDepth', 'maxTime'] as const;

export const flatten = (given: Given): SettingsInput => mergeSettings(...given.map(({ settings }) => settings));

export function namesSeeds({ seeds, seedFile }: SeedSource): boolean {
  return Boolean(seeds?.length || seedFile);
}

/** What holds for a seed with no settings of its own. */
export function baseOf(input: SettingsInput): SiteSettings {
  return siteSettingsOf(resolveSettings(splitSettings(input).site));
}

export function withoutShared({ input, files }: SharedSettings, paths: readonly SettingPath[]): SharedSettings {
  const kept = withoutPaths(input, paths);
  return { input: kept, files: keepingPaths(files, (path) => valueAt(kept, path) !== undefined) };
}

function keepingPaths(files: SharedSettings['files'], isKept: (path: SettingPath) => boolean): SharedSettings['files'] {
  const entries = Object.entries(files).map(([file, paths]) => [file, paths.filter(isKept)] as const);
  return Object.fromEntries(entries.filter(([, paths]) => paths.length > 0));
}

/** `stored`, with these settings as they are in `updated`. */
export function adopting(stored: SharedSettings, updated: SharedSettings, keys: readonly string[]): SharedSettings {
  const { input, files } = withoutShared(
    stored,
    keys.map((key) => [key]),
  );
  for (const [file, paths] of Object.entries(keepingPaths(updated.files, ([key = '']) => keys.includes(key))))
    files[file] = [...(files[file] ?? []), ...paths];
  const taken = Object.entries(updated.input).filter(([key]) => keys.includes(key));
  return { input: { ...input, ...Object.fromEntries(taken) }, files };
}

/** Patterns to exclude and credentials are added to, since losing one does harm. */
function addedTo(stored: SettingsInput, { exclude, credentials }: SettingsInput): SettingsInput {
  const originOf = ({ origin }: { origin: string }): string => URL.parse(origin)?.origin ?? origin;
  const given = credentials ?? [];
  const renewed = (stored.credentials ?? []).map(
    (old) => given.find((entry) => originOf(entry) === originOf(old)) ?? old,
  );
  return {
    ...(exclude && { exclude: [...new Set([...(stored.exclude ?? []), ...exclude])] }),
    ...(credentials && { credentials: [...new Set([...renewed, ...given])] }),
  };
}

function withShared({ input, files }: SharedSettings, settings: SettingsInput, file?: string): SharedSettings {
  const lists = file === undefined ? addedTo(input, settings) : {};
  const paths = pathsOf(withoutSecrets(settings)).filter(([key = '']) => !(key in lists));
  const others = keepingPaths(files, (old) => !paths.some((path) => startsWith(old, path)));
  if (file !== undefined && paths.length > 0) others[file] = [...(others[file] ?? []), ...paths];
  return { input: mergeSettings(input, settings, lists), files: others };
}

/** `fast: false` undoes `fast`. */
function siteInputOf(settings: SettingsInput, { delay, hostConcurrency }: SiteSettings): SiteInput {
  return { ...(settings.fast === false && { delay, hostConcurrency }), ...splitSettings(settings).site };
}

function applyShared(before: SharedSettings, { settings, file, unset = [] }: Layer, isForAll: boolean): SharedSettings {
  const { site, shared } = splitSettings(settings);
  const present = withoutSecrets(shared);
  const deleted = (file === undefined ? [] : (before.files[file] ?? [])).filter(
    (path) => valueAt(present, path) === undefined,
  );
  const cleared = [...unset, ...(isForAll ? Object.keys(site) : [])].map((key) => [key]);
  const kept = withoutShared(before, [...deleted, ...cleared]);
  // What makes a crawl more polite holds for all of it.
  const base = baseOf(kept.input);
  const stricter = SITE_KEYS.filter(
    (key) => !PATTERN_KEYS.includes(key as PatternKey) && isStricter(key, site[key] ?? base[key], base[key]),
  );
  return withShared(kept, { ...shared, ...Object.fromEntries(stricter.map((key) => [key, site[key]])) }, file);
}

/** The changes for seeds that are written with `settings`, one for all that have the same. */
function ownChanges({ settings: { seeds = [] }, file }: Layer, base: SiteSettings): SeedChange[] {
  const urlsBySettings = new Map<string, string[]>();
  for (const seed of seeds) {
    if (typeof seed === 'string' || !seed.settings) continue;
    const key = JSON.stringify(siteInputOf(seed.settings, base));
    if (!urlsBySettings.get(key)?.push(seed.url)) urlsBySettings.set(key, [seed.url]);
  }
  return Array.from(urlsBySettings, ([key, urls]) => ({
    seeds: { seeds: urls },
    change: setValues(JSON.parse(key), file),
  }));
}

/**
 * A layer's site settings go to the seeds that it names itself, else to those that the command adds, else to all.
 * `added` is empty for a command that adds none, even if its files name some.
 */
export function applyLayers(
  stored: SharedSettings,
  given: Given,
  added: SeedSource,
): { shared: SharedSettings; changes: SeedChange[] } {
  let shared = stored;
  const changes: SeedChange[] = [];
  const isSame = (source: SeedSource): boolean => source.seeds === added.seeds && source.seedFile === added.seedFile;
  for (const layer of given) {
    const { settings, file } = layer;
    const isForAll = layer.resumes || !namesSeeds(added);
    const seeds = namesSeeds(settings) && !isSame(settings) ? settings : isForAll ? 'all' : 'added';
    shared = applyShared(shared, layer, seeds === 'all');
    const base = baseOf(shared.input);
    const site = siteInputOf(settings, base);
    if (file !== undefined) changes.push({ seeds: 'all', change: followFile(site, file) });
    if (Object.keys(site).length > 0) changes.push({ seeds, change: setValues(site, file) });
    changes.push(...ownChanges(layer, base));
  }
  return { shared, changes };
}

/** For flags that have been stored with their seeds, and must not reach any others. */
export function withoutSiteSettings({ fast: _, ...settings }: SettingsInput): SettingsInput {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !isSiteKey(key)));
}
