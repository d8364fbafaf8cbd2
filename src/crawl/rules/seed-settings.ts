// Gives the seeds the settings that a command has for them.

import { isDeepStrictEqual } from 'node:util';
import { applyLayers, baseOf, type SeedChange, type SharedSettings } from '../../config/layers.js';
import { regroup, type Step } from '../../config/seeds/groups.js';
import type { Seed } from '../../model/seed.js';
import type { Statements } from '../../storage/database.js';
import type { Storage } from '../../storage/storage.js';
import { readNamedSeeds } from '../../storage/store/seeds.js';
import { readStored, type StoredSettings, writeStored } from '../../storage/stored-settings.js';
import { type CrawlPlan, seedsOf } from '../plan.js';

export interface SettingsUpdate {
  /** Without these, the crawl's own settings stay as they are stored. */
  shared?: SharedSettings | undefined;
  changes: readonly SeedChange[];
  /** The seeds that are about to be added. */
  seeds: readonly Seed[];
  normalise(seed: string): string;
}

export type CommandUpdate = SettingsUpdate & { shared: SharedSettings };

interface Updated extends Omit<StoredSettings, 'revision'> {
  /** Whether a seed that the crawl has gets other settings. */
  changesKnown: boolean;
}

export function updateOf(plan: Omit<CrawlPlan, 'given' | 'http' | 'settings'>): CommandUpdate {
  const { shared, changes, seeds, secrets, pipeline } = plan;
  const normalise = (seed: string): string => pipeline.urlFilter.check(secrets.hide(seed), 'page', true).url;
  return { shared, changes, seeds, normalise };
}

/** For seeds that join a run. They get what a config file has for any seed, and nothing of the command's flags. */
export function laterUpdateOf(plan: CrawlPlan, seeds: readonly Seed[]): SettingsUpdate {
  const files = plan.given.filter(({ file }) => file !== undefined);
  const { changes } = applyLayers(plan.shared, files, { seeds: seeds.map(({ url }) => url) });
  return { ...updateOf(plan), shared: undefined, changes: changes.filter((change) => change.seeds === 'added'), seeds };
}

/** What the stored settings would become. */
export async function previewSettings(
  source: Pick<Statements, 'all'>,
  { changes, seeds, normalise, ...update }: SettingsUpdate,
  stored?: StoredSettings,
): Promise<Updated> {
  const { grouping, shared: kept } = stored ?? (await readStored(source, { withLists: true }));
  const shared = update.shared ?? kept;
  const steps = changes.map(
    ({ seeds: whose, change }): Step => ({
      seeds: typeof whose === 'string' ? whose : () => seedsOf(whose).map(({ url }) => normalise(url)),
      change,
    }),
  );
  const added = seeds.length > 0 ? () => seeds.map(({ url }) => normalise(url)) : null;
  const known = (): Promise<Map<string, string>> => readNamedSeeds(source);
  return { shared, ...(await regroup(grouping, { steps, base: baseOf(shared.input), added, known })) };
}

/** Call it before the seeds are added, so that a kill leaves none with another's settings. `check` may refuse. */
export async function storeSettings(
  { database }: Storage,
  update: SettingsUpdate,
  check: (updated: Updated) => void = () => undefined,
): Promise<void> {
  for (let isStored = false; !isStored; ) {
    const stored = await readStored(database, { withLists: true });
    const updated = await previewSettings(database, update, stored);
    check(updated);
    const { shared, grouping } = updated;
    if (stored.revision && isDeepStrictEqual({ shared, grouping, revision: stored.revision }, stored)) return;
    // In a cluster another machine may be adding seeds too.
    isStored = await database.write(async (statements) => {
      const isCurrent = (await readStored(statements)).revision === stored.revision;
      if (isCurrent) await writeStored(statements, updated);
      return isCurrent;
    });
  }
}
