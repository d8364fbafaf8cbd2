// Compaction and repair, which both end by rewriting segments.

import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { makeFolder, StagedFile } from '../../formats/warc/staged-file.js';
import { describeDamage } from '../../model/damage.js';
import { DraglineError, messageOf } from '../../model/errors.js';
import { EMBEDDED } from '../../search/feed/search-feed.js';
import { CrawlSearch } from '../../search/search.js';
import { UNERASED } from '../../storage/publishing/removals.js';
import { eraseSecretUrls } from '../../storage/publishing/secret-urls.js';
import { chunksOf } from '../../storage/segments/copy.js';
import { sealSegments } from '../../storage/segments/recovery.js';
import { committedBytesOf, segmentRows } from '../../storage/segments/rows.js';
import { segmentName } from '../../storage/segments/segment-store.js';
import { currentSettings } from '../../storage/settings.js';
import { SqliteDatabase } from '../../storage/sqlite/database.js';
import type { Storage } from '../../storage/storage.js';
import { withLock } from '../../storage/storage.js';
import { dropSupersededCaptures, supersededCaptures } from '../../storage/store/capture-upkeep.js';
import { deleteMeta } from '../../storage/store/meta.js';
import { SqlCrawlStore } from '../../storage/store/sql-crawl-store.js';
import { fillIndexes } from '../indexing.js';
import { type SegmentSurvey, sizeFlaw, surveySegments } from '../verify/records.js';
import { dropDamage, requireSoundCapture } from '../verify/repair.js';
import type { VerifyTotals, VerifyWatcher } from '../verify/verify.js';
import { type CopyProgress, rewriteSegments } from './rewrite.js';

export interface CompactSummary {
  droppedCaptures: number;
  rewrittenSegments: number;
  bytesBefore: number;
  bytesAfter: number;
}

/** Returns how many it dropped. */
async function dropSuperseded({ database }: Storage, progress: (dropped: number) => void): Promise<number> {
  let dropped = 0;
  for await (const captures of supersededCaptures(database)) {
    await database.write((statements) => dropSupersededCaptures(statements, captures));
    dropped += captures.length;
    progress(dropped);
    await setImmediate();
  }
  return dropped;
}

/** The words of a removed page linger in the free pages of a database, and in an index's old segments. */
async function eraseRemnants(storage: Storage): Promise<void> {
  const { database, cacheFolder } = storage;
  const hadIndex = existsSync(join(cacheFolder, 'search.db'));
  const search = new CrawlSearch(storage);
  const backlogs = await search.backlogs(await currentSettings(storage)).finally(() => search.close());
  const isSent = backlogs.every(({ name, backlog }) => name === EMBEDDED || backlog === 0);
  if (isSent) await eraseSecretUrls(database);
  for (const name of ['search.db', 'anchors.db'])
    for (const suffix of ['-wal', '-shm', '']) rmSync(join(cacheFolder, name + suffix), { force: true });
  if (database instanceof SqliteDatabase) await database.vacuum();
  if (isSent) await database.write((statements) => deleteMeta(statements, UNERASED));
  if (!hadIndex) return;
  const settings = { ...(await currentSettings(storage)), solr: undefined, opensearch: undefined, plugins: [] };
  const quiet = { signal: new AbortController().signal, warn: () => undefined, onProgress: () => undefined };
  await fillIndexes(storage, settings, quiet);
}

export async function compactCrawl(
  storage: Storage,
  progress: { dropped(captures: number): void; copied: CopyProgress },
): Promise<CompactSummary> {
  const { database, segments } = storage;
  return withLock(storage, async () => {
    await sealSegments(new SqlCrawlStore(database), segments);
    // A superseded capture may be the last good copy of a page.
    for (const survey of await surveySegments(storage)) {
      const flaw = sizeFlaw(survey);
      if (!flaw) continue;
      const damage = describeDamage({ file: segments.locate(survey.id), ...flaw });
      throw new DraglineError(`${damage}. Restore it, or run "dragline verify --repair" first.`);
    }
    const bytesBefore = committedBytesOf(await segmentRows(database));
    const droppedCaptures = await dropSuperseded(storage, progress.dropped);
    const rewrittenSegments = await rewriteSegments(storage, progress.copied);
    if (await storage.reader.meta(UNERASED)) await eraseRemnants(storage);
    const bytesAfter = committedBytesOf(await segmentRows(database));
    return { droppedCaptures, rewrittenSegments, bytesBefore, bytesAfter };
  });
}

/** Copies a damaged segment as it is, since other tools or `import` may get more out of it. Returns the copy's path. */
async function setAside({ location, segments }: Storage, { id, size }: SegmentSurvey): Promise<string | null> {
  if (!size) return null;
  const folder = location.type === 'folder' ? join(location.dir, 'damaged') : resolve('damaged');
  let path = join(folder, segmentName(id));
  for (let serial = 2; existsSync(path); serial++) path = join(folder, `${serial}-${segmentName(id)}`);
  let file: StagedFile | undefined;
  try {
    makeFolder(folder);
    file = new StagedFile(path);
    for await (const chunk of chunksOf(segments, id, size)) file.append(chunk);
    file.sync();
    file.replace();
    return path;
  } catch (error) {
    file?.discard();
    const cause = `Cannot copy ${segments.locate(id)} to ${folder}: ${messageOf(error)}`;
    throw new DraglineError(`${cause}. Mend that, and run the repair again.`, { cause: error });
  }
}

export async function repairCrawl(
  storage: Storage,
  watcher: VerifyWatcher,
  copied: CopyProgress,
  acceptsLoss = false,
): Promise<VerifyTotals & { queuedPages: number; rewrittenSegments: number; keptFiles: string[] }> {
  const { order, schedule } = await currentSettings(storage);
  return withLock(
    storage,
    async () => {
      if (!acceptsLoss) await requireSoundCapture(storage);
      const totals = await dropDamage(storage, { order, schedule, rounds: false }, watcher);
      const keptFiles: string[] = [];
      const rewrittenSegments = await rewriteSegments(storage, copied, async (survey) => {
        const path = await setAside(storage, survey);
        if (path) keptFiles.push(path);
      });
      await sealSegments(new SqlCrawlStore(storage.database), storage.segments);
      return { ...totals, rewrittenSegments, keptFiles };
    },
    acceptsLoss,
  );
}
