// Gives published pages the signatures of their final content. That sends them to the indexes again, but is no change.
import type { Database } from '../database.js';
import { settleIndex } from '../publishing/index-membership.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { WorkingSet } from '../store/working-set.js';
import type { Rereader, RuledPage } from './rereader.js';

export interface Store {
  database: Database;
  segments: SegmentStore;
}

/** Returns how many signatures it changed. */
export async function signAgain(database: Database, rereader: Rereader, pages: readonly RuledPage[]): Promise<number> {
  const signed = await rereader.sign(pages);
  const signatures = new Map<number | null, string | null | undefined>(
    pages.map(({ capture }, i) => [capture.id, signed[i]]),
  );
  const urlIds = pages.flatMap(({ capture }) => capture.urlId ?? []);
  return database.write(async (statements) => {
    const set = new WorkingSet(statements);
    let changed = 0;
    for (const entry of await set.loadVisited('url_id IN ?', [urlIds])) {
      const signature = signatures.get(entry.visit?.captureId ?? null);
      if (!entry.visit || !signature || signature === entry.visit.signature) continue;
      entry.visit = { ...entry.visit, signature };
      changed++;
    }
    await settleIndex(set);
    await set.save();
    return changed;
  });
}
