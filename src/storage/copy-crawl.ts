// Moves a crawl between stores, whole: its queue, its history, its settings and its segments.

import { DraglineError } from '../model/errors.js';
import type { SegmentRecord } from '../model/records.js';
import { copyTables } from './copy-tables.js';
import { urlCount } from './queries/urls.js';
import { TABLE_KEYS } from './schema.js';
import { copySegment } from './segments/copy.js';
import { sealCopiedSegments } from './segments/rows.js';
import { scan } from './slices.js';
import type { Storage } from './storage.js';
import { deleteMeta, writeMetas } from './store/meta.js';

/** Present while a copy is under way. */
export const COPY_MARK = 'copying';

/**
 * `to` must be empty, or hold a copy that was cut short. Takes both crawls' locks, so the caller holds neither.
 * Returns what the copy holds.
 */
export async function copyCrawl(from: Storage, to: Storage): Promise<{ urls: number; segments: number }> {
  const locks = [await from.lock()];
  try {
    locks.push(await to.lock());
    const isResumed = await to.reader.meta(COPY_MARK);
    if (!isResumed && (await urlCount(to.database)) > 0)
      throw new DraglineError('A whole crawl can only be moved into an empty one, and the target holds URLs already.');
    const [inTheWay] = isResumed ? [] : await to.segments.list();
    if (inTheWay !== undefined)
      throw new DraglineError(`${to.segments.locate(inTheWay)} is in the way. Name an empty place with \`segments\`.`);
    await to.database.write(async (statements) => {
      for (const table of Object.keys(TABLE_KEYS)) if (table !== 'meta') await statements.run(`DELETE FROM ${table}`);
      await writeMetas(statements, { [COPY_MARK]: true });
    });
    let segments = 0;
    for await (const records of scan<SegmentRecord>(from.database, 'segment', 'committed_bytes > 0')) {
      for (const { id, committedBytes } of records) {
        if (isResumed) await to.segments.remove(id);
        await copySegment(from.segments, to.segments, id, committedBytes);
      }
      segments += records.length;
    }
    await copyTables(from.database, to.database);
    await to.database.write(async (statements) => {
      await sealCopiedSegments(statements);
      await deleteMeta(statements, COPY_MARK);
    });
    return { urls: await urlCount(to.database), segments };
  } finally {
    for (const lock of locks) lock.release();
  }
}
