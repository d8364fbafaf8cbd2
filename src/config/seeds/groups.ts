// Which seeds have which settings. Seeds with the same ones form a group, so a list of a million costs one entry.
import { isDeepStrictEqual } from 'node:util';
import { SITE_KEYS } from '../site-keys.js';
import type { SiteInput, SiteKey, SiteSettings } from '../site-settings.js';

export interface SeedGroup {
  settings: SiteInput;
  /** The file that gave a setting, if one did. */
  files: Partial<Record<SiteKey, string>>;
}

export interface Grouping<Group = SeedGroup> {
  /** None in a crawl that has no seeds. */
  groups: Group[];
  /** For URLs outside the scope of every seed, such as imported ones. */
  elsewhere: Group;
  /** The named seeds of each group. The first, which is the largest, has all that are in no list. */
  lists: string[][];
}

export type GroupChange = (group: SeedGroup) => SeedGroup;

export interface Step {
  /** Normalised URLs, for a step that is neither for all seeds nor for those that are being added. */
  seeds: 'all' | 'added' | (() => readonly string[]);
  change: GroupChange;
}

/** Its functions are called only if the seeds may end up in more than one group. */
export interface Regrouping {
  steps: readonly Step[];
  /** What a seed has when its group says nothing. */
  base: SiteSettings;
  added: (() => readonly string[]) | null;
  /** The crawl's seeds, each with the named seed that it is or comes from. */
  known(): Promise<ReadonlyMap<string, string>>;
}

export const PLAIN: SeedGroup = { settings: {}, files: {} };

function keeping({ settings, files }: SeedGroup, isKept: (key: SiteKey) => boolean): SeedGroup {
  const keys = SITE_KEYS.filter((key) => settings[key] !== undefined && isKept(key));
  return {
    settings: Object.fromEntries(keys.map((key) => [key, settings[key]])),
    files: Object.fromEntries(keys.flatMap((key) => (files[key] === undefined ? [] : [[key, files[key]]]))),
  };
}

export function setValues(values: SiteInput, file: string | undefined): GroupChange {
  const files = Object.fromEntries(Object.keys(values).map((key) => [key, file]));
  return (group) => ({ settings: { ...group.settings, ...values }, files: { ...group.files, ...files } });
}

export function clearValues(keys: readonly string[]): GroupChange {
  return (group) => keeping(group, (key) => !keys.includes(key));
}

/** What a file gave follows that file, and goes when it is deleted there. */
export function followFile(values: SiteInput, file: string): GroupChange {
  return ({ settings, files }) => {
    const renewed = SITE_KEYS.filter((key) => files[key] === file).map((key) => [key, values[key]]);
    return { settings: { ...settings, ...Object.fromEntries(renewed) }, files };
  };
}

/** Gives the number of a named seed's group. */
export function membershipOf(lists: Grouping['lists']): (url: string) => number {
  const listed = new Map<string, number>();
  for (const [i, urls] of lists.entries()) for (const url of urls) listed.set(url, i);
  return (url) => listed.get(url) ?? 0;
}

/** Makes equal groups one object, and applies each change to a group once. */
class GroupPool {
  private readonly byText = new Map<string, SeedGroup>();

  constructor(private readonly base: SiteSettings) {}

  shared(group: SeedGroup): SeedGroup {
    const tidy = keeping(group, (key) => !isDeepStrictEqual(group.settings[key], this.base[key]));
    const text = JSON.stringify(tidy);
    if (!this.byText.has(text)) this.byText.set(text, tidy);
    return this.byText.get(text) as SeedGroup;
  }

  after(steps: readonly Step[], group: SeedGroup): SeedGroup {
    return this.shared(steps.reduce((changed, { change }) => change(changed), group));
  }
}

/** Every group that these steps may leave a seed in. */
export function possibleGroups(
  { groups }: Pick<Grouping, 'groups'>,
  steps: readonly Step[],
  { base, isAdding }: { base: SiteSettings; isAdding: boolean },
): SeedGroup[] {
  const pool = new GroupPool(base);
  const forAll = steps.filter(({ seeds }) => seeds === 'all');
  const forAdded = steps.filter(({ seeds }) => typeof seeds === 'string');
  const found = [
    ...groups.map((group) => pool.after(forAll, group)),
    ...(isAdding ? [...groups, PLAIN] : []).map((group) => pool.after(forAdded, group)),
  ];
  const forSome = steps.filter(({ seeds }) => typeof seeds === 'function');
  return [...new Set([...found, ...forSome.flatMap((step) => found.map((group) => pool.after([step], group)))])];
}

function listsOf(members: Map<string, SeedGroup>): Omit<Grouping, 'elsewhere'> {
  const urlsOf = new Map<SeedGroup, string[]>();
  for (const [url, group] of members) if (!urlsOf.get(group)?.push(url)) urlsOf.set(group, [url]);
  const sorted = [...urlsOf].sort(([, a], [, b]) => b.length - a.length);
  return {
    groups: sorted.map(([group]) => group),
    lists: sorted.map(([, urls], i) => (i === 0 ? [] : urls)),
  };
}

/** `changesKnown` tells whether a seed that the crawl has gets other settings. */
export async function regroup(
  before: Grouping,
  { steps, base, added, known }: Regrouping,
): Promise<{ grouping: Grouping; changesKnown: boolean }> {
  const pool = new GroupPool(base);
  const forAll = steps.filter(({ seeds }) => seeds === 'all');
  const elsewhere = pool.after(forAll, before.elsewhere);
  const differs = (old: SeedGroup, now: SeedGroup): boolean =>
    old !== now && !isDeepStrictEqual(pool.shared(old).settings, now.settings);
  const possible = possibleGroups(before, steps, { base, isAdding: added !== null });
  if (possible.length <= 1) {
    const changesKnown = before.groups.some((old) => differs(old, possible[0] as SeedGroup));
    return { grouping: { groups: possible, elsewhere, lists: [] }, changesKnown };
  }
  if (!added && forAll.length === steps.length) {
    const groups = before.groups.map((group) => pool.after(steps, group));
    const changesKnown = before.groups.some((old, i) => differs(old, groups[i] as SeedGroup));
    return { grouping: { groups, elsewhere, lists: before.lists }, changesKnown };
  }

  const numberOf = membershipOf(before.lists);
  const groups = before.groups.map((group) => pool.shared(group));
  const [old, members] = [new Map<string, SeedGroup>(), new Map<string, SeedGroup>()];
  // Another machine may have listed a seed that it has yet to add.
  for (const url of before.lists.flat()) members.set(url, groups[numberOf(url)] as SeedGroup);
  for (const [url, named] of await known()) {
    const group = groups[numberOf(named)] ?? pool.shared(PLAIN);
    old.set(url, group);
    if (url === named) members.set(url, group);
  }
  const addedUrls = added?.() ?? [];
  for (const url of addedUrls) members.set(url, old.get(url) ?? pool.shared(PLAIN));
  for (const step of steps) {
    const results = new Map<SeedGroup, SeedGroup>();
    for (const url of step.seeds === 'all' ? members.keys() : step.seeds === 'added' ? addedUrls : step.seeds()) {
      const group = members.get(url);
      if (!group) continue;
      if (!results.has(group)) results.set(group, pool.after([step], group));
      members.set(url, results.get(group) as SeedGroup);
    }
  }
  let changesKnown = false;
  for (const [url, group] of old) changesKnown ||= differs(group, members.get(url) ?? group);
  return { grouping: { ...listsOf(members), elsewhere }, changesKnown };
}
