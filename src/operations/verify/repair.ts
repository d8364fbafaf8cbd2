// Takes what cannot be read out of a crawl, and queues its pages again. The caller holds the lock.

import { DraglineError } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import { captureBytes } from '../../storage/segments/captures.js';
import { dropCaptures, lacksCapture, ORPHAN_REVISIT, requeueLost } from '../../storage/store/capture-upkeep.js';
import type { StatePolicy } from '../../storage/store/crawl-store.js';
import { mendCounts } from '../../storage/store/recount.js';
import { captureFlaw, surveySegments } from './records.js';
import { type StoredCrawl, type VerifyTotals, type VerifyWatcher, verifyCrawl, withoutRequest } from './verify.js';

const SLICE = 500;

/** Where not one capture can be read, the likely cause is a wrong volume, whose files may be another crawl's. */
export async function requireSoundCapture({ database, reader, segments }: StoredCrawl): Promise<void> {
  const sizes = new Map((await surveySegments(database, segments)).map(({ id, size }) => [id, size]));
  let first: Capture | undefined;
  for await (const captures of reader.scan<Capture>('capture')) {
    for (const capture of captures) {
      first ??= capture;
      const isThere = capture.start + captureBytes(capture) <= (sizes.get(capture.segmentId) ?? 0);
      if (isThere && !(await captureFlaw(segments, withoutRequest(capture)))) return;
    }
  }
  if (!first) return;
  throw new DraglineError(
    `No capture can be read from ${segments.locate(first.segmentId)} or any other segment, so nothing was dropped. ` +
      'Check that the right volume is mounted. If they are lost for good, add --accept-loss.',
  );
}

/** Afterwards no row refers to damage. The damaged bytes go when the segments are rewritten. */
export async function dropDamage(
  crawl: StoredCrawl,
  policy: StatePolicy,
  watcher: VerifyWatcher,
): Promise<VerifyTotals & { queuedPages: number }> {
  const { database, reader } = crawl;
  let queuedPages = 0;
  const drop = async (captures: Capture[], urlIds = captures.flatMap(({ urlId }) => urlId ?? [])): Promise<void> => {
    queuedPages += await database.write(async (statements) => {
      await dropCaptures(statements, captures);
      return requeueLost(statements, urlIds, policy);
    });
  };
  const lostRequest = (capture: Capture): Promise<void> =>
    database.write((statements) =>
      statements.update('capture', [withoutRequest(capture)], 'id', ['start', 'requestBytes']),
    );
  const totals = await verifyCrawl(crawl, { ...watcher, lost: drop, lostRequest });
  for await (const orphans of reader.scan<Capture>('capture', ORPHAN_REVISIT)) await drop(orphans);
  for (const table of ['visit', 'outbox'] as const) {
    const sql = `SELECT url_id FROM ${table} WHERE url_id > ? AND ${lacksCapture(table)} ORDER BY url_id LIMIT ${SLICE}`;
    for (let last: number | undefined = -1; last !== undefined; ) {
      const urlIds: number[] = (await database.all<{ urlId: number }>(sql, [last])).map(({ urlId }) => urlId);
      if (urlIds.length > 0) await drop([], urlIds);
      last = urlIds.at(-1);
    }
  }
  await database.write(mendCounts);
  return { ...totals, queuedPages };
}
