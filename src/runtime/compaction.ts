// Compaction and repair, which both end by rewriting segments.
import { sealSegments } from '../engine/recovery.js';
import { dropSuperseded, rewriteSegments } from '../jobs/compact.js';
import type { VerifyTotals, VerifyWatcher } from '../jobs/verify.js';
import { sizeFlaw, surveySegments } from '../jobs/verify-records.js';
import { dropDamage } from '../jobs/verify-repair.js';
import { describeDamage } from '../model/damage.js';
import { DraglineError } from '../model/errors.js';
import { SqlCrawlStore } from '../store/sql-crawl-store.js';
import { currentSettings } from './settings.js';
import type { Storage } from './storage.js';

type CopyProgress = (copiedBytes: number, totalBytes: number) => void;

export interface CompactSummary {
  droppedCaptures: number;
  rewrittenSegments: number;
  bytesBefore: number;
  bytesAfter: number;
}

function rewrite(storage: Storage, progress: CopyProgress): Promise<number> {
  const { database, reader, segments } = storage;
  const store = new SqlCrawlStore(database);
  return rewriteSegments({
    ...{ database, reader, segments, progress },
    openSegment: () => store.openSegment(),
    sealSegments: (ids) => sealSegments(store, segments, ids),
  });
}

async function storedBytes({ database }: Storage): Promise<number> {
  const sql = 'SELECT CAST(sum(committed_bytes) AS BIGINT) AS bytes FROM segment';
  return (await database.all<{ bytes: number | null }>(sql))[0]?.bytes ?? 0;
}

export async function compactCrawl(
  storage: Storage,
  progress: { dropped(captures: number): void; copied: CopyProgress },
): Promise<CompactSummary> {
  const { database, segments } = storage;
  const lock = await storage.lock();
  try {
    await sealSegments(new SqlCrawlStore(database), segments);
    // A superseded capture may be the last good copy of a page.
    for (const survey of await surveySegments(database, segments)) {
      const flaw = sizeFlaw(survey);
      if (!flaw) continue;
      const damage = describeDamage({ file: segments.locate(survey.id), ...flaw });
      throw new DraglineError(`${damage}. Restore it, or run "dragline verify --repair" first.`);
    }
    const bytesBefore = await storedBytes(storage);
    const droppedCaptures = await dropSuperseded(storage, progress.dropped);
    const rewrittenSegments = await rewrite(storage, progress.copied);
    return { droppedCaptures, rewrittenSegments, bytesBefore, bytesAfter: await storedBytes(storage) };
  } finally {
    await lock.release();
  }
}

export async function repairCrawl(
  storage: Storage,
  watcher: VerifyWatcher,
  copied: CopyProgress,
): Promise<VerifyTotals & { queuedPages: number; rewrittenSegments: number }> {
  const { order, schedule } = await currentSettings(storage);
  const lock = await storage.lock();
  try {
    const totals = await dropDamage(storage, { order, schedule, rounds: false }, watcher);
    const rewrittenSegments = await rewrite(storage, copied);
    await sealSegments(new SqlCrawlStore(storage.database), storage.segments);
    return { ...totals, rewrittenSegments };
  } finally {
    await lock.release();
  }
}
