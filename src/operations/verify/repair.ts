// Takes what cannot be read out of a crawl, and queues its pages again.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { makeFolder, StagedFile } from '../../formats/warc/staged-file.js';
import { DraglineError, messageOf } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import { allCaptures } from '../../storage/queries/captures.js';
import { captureBytes } from '../../storage/segments/captures.js';
import { chunksOf } from '../../storage/segments/copy.js';
import { sealSegments } from '../../storage/segments/recovery.js';
import { segmentName } from '../../storage/segments/segment-store.js';
import { currentSettings } from '../../storage/settings.js';
import { type Storage, withLock } from '../../storage/storage.js';
import {
  dropCaptures,
  dropRequest,
  orphanRevisits,
  requeueLost,
  urlsLackingCapture,
  withoutRequest,
} from '../../storage/store/capture-upkeep.js';
import type { StatePolicy } from '../../storage/store/crawl-store.js';
import { mendCounts } from '../../storage/store/recount.js';
import { SqlCrawlStore } from '../../storage/store/sql-crawl-store.js';
import { type CopyProgress, rewriteSegments } from '../compact/rewrite.js';
import { captureFlaw, type SegmentSurvey, surveySegments } from './records.js';
import { type VerifyTotals, type VerifyWatcher, verifyCrawl } from './verify.js';

/** Where not one capture can be read, the likely cause is a wrong volume, whose files may be another crawl's. */
async function requireSoundCapture(storage: Storage): Promise<void> {
  const { database, segments } = storage;
  const sizes = new Map((await surveySegments(storage)).map(({ id, size }) => [id, size]));
  let first: Capture | undefined;
  for await (const captures of allCaptures(database)) {
    for (const capture of captures) {
      first ??= capture;
      const isThere = capture.start + captureBytes(capture) <= (sizes.get(capture.segmentId) ?? 0);
      if (isThere && !(await captureFlaw(segments, withoutRequest(capture)))) return;
    }
  }
  if (!first) return;
  throw new DraglineError(
    `No capture can be read from ${segments.locate(first.segmentId)} or any other segment, so nothing was dropped. ` +
      'Check that the right volume is mounted. If they are lost for good, add `acceptLoss`.',
  );
}

/** Afterwards no row refers to damage. The damaged bytes go when the segments are rewritten. */
async function dropDamage(
  crawl: Storage,
  policy: StatePolicy,
  watcher: VerifyWatcher,
): Promise<VerifyTotals & { queuedPages: number }> {
  const { database } = crawl;
  let queuedPages = 0;
  const drop = async (captures: Capture[], urlIds = captures.flatMap(({ urlId }) => urlId ?? [])): Promise<void> => {
    queuedPages += await database.write(async (statements) => {
      await dropCaptures(statements, captures);
      return requeueLost(statements, urlIds, policy);
    });
  };
  const lostRequest = (capture: Capture) => database.write((statements) => dropRequest(statements, capture));
  const totals = await verifyCrawl(crawl, { ...watcher, lost: drop, lostRequest });
  for await (const orphans of orphanRevisits(database)) await drop(orphans);
  for await (const urlIds of urlsLackingCapture(database)) await drop([], urlIds);
  await database.write(mendCounts);
  return { ...totals, queuedPages };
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
