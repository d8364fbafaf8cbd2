// Takes what cannot be read out of a crawl, and queues its pages again. The caller holds the lock.

import { DraglineError } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import { allCaptures } from '../../storage/queries/captures.js';
import { captureBytes } from '../../storage/segments/captures.js';
import type { Storage } from '../../storage/storage.js';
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
import { captureFlaw, surveySegments } from './records.js';
import { type VerifyTotals, type VerifyWatcher, verifyCrawl } from './verify.js';

/** Where not one capture can be read, the likely cause is a wrong volume, whose files may be another crawl's. */
export async function requireSoundCapture(storage: Storage): Promise<void> {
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
export async function dropDamage(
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
