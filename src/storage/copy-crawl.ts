// Moves a crawl between stores, whole: its queue, its history, its settings and its segments.

import { fieldOf } from '../model/column-names.js';
import { DraglineError } from '../model/errors.js';
import type { SegmentRecord } from '../model/records.js';
import type { Database, SqlValue } from './database.js';
import { TABLE_KEYS } from './schema.js';
import { copySegment } from './segments/copy.js';
import { sealCopiedSegments } from './segments/rows.js';
import type { Storage } from './storage.js';

const SLICE_ROWS = 2000;
/** These describe the store itself, not the crawl. */
const OWN_META = ['cluster', 'session'];
/** Present while a copy is under way. */
export const COPY_MARK = 'copying';

async function copyTable(
  from: Pick<Database, 'all'>,
  to: Database,
  table: string,
  key: readonly string[],
): Promise<void> {
  const after = `WHERE (${key.join()}) > (${key.map(() => '?').join()})`;
  for (let last: SqlValue[] | undefined; ; ) {
    const sql = `SELECT * FROM ${table} ${last ? after : ''} ORDER BY ${key.join()} LIMIT ${SLICE_ROWS}`;
    const rows = await from.all<Record<string, SqlValue>>(sql, last);
    const [first, final] = [rows[0], rows.at(-1)];
    if (!first || !final) return;
    const keyOf = (row: typeof first): SqlValue[] => key.map((column) => row[fieldOf(column)] ?? null);
    await to.write(async (statements) => {
      if (table === 'meta') {
        const settings = rows.filter(({ name }) => !OWN_META.includes(String(name)));
        return statements.insert(table, settings, 'name');
      }
      // The transaction runs again if its answer is lost.
      await statements.run(`DELETE FROM ${table} ${after.replace('>', '>=')}`, keyOf(first));
      await statements.insert(table, rows);
    });
    last = keyOf(final);
  }
}

export async function copyTables(from: Pick<Database, 'all'>, to: Database): Promise<void> {
  for (const [table, key] of Object.entries(TABLE_KEYS)) await copyTable(from, to, table, key);
}

/**
 * `to` must be empty, or hold a copy that was cut short. Takes both crawls' locks, so the caller holds neither.
 * Returns what the copy holds.
 */
export async function copyCrawl(from: Storage, to: Storage): Promise<{ urls: number; segments: number }> {
  const locks = [await from.lock()];
  try {
    locks.push(await to.lock());
    const [known] = await to.database.all('SELECT id FROM url LIMIT 1');
    const isResumed = await to.reader.meta(COPY_MARK);
    if (known && !isResumed)
      throw new DraglineError('A whole crawl can only be moved into an empty one, and the target holds URLs already.');
    const [inTheWay] = isResumed ? [] : await to.segments.list();
    if (inTheWay !== undefined)
      throw new DraglineError(`${to.segments.locate(inTheWay)} is in the way. Name an empty place with --segments.`);
    await to.database.write(async (statements) => {
      for (const table of Object.keys(TABLE_KEYS)) if (table !== 'meta') await statements.run(`DELETE FROM ${table}`);
      await statements.insert('meta', [{ name: COPY_MARK, value: 'true' }], 'name');
    });
    let segments = 0;
    for await (const records of from.reader.scan<SegmentRecord>('segment', 'committed_bytes > 0')) {
      for (const { id, committedBytes } of records) {
        if (isResumed) await to.segments.remove(id);
        await copySegment(from.segments, to.segments, id, committedBytes);
      }
      segments += records.length;
    }
    await copyTables(from.database, to.database);
    await to.database.write(async (statements) => {
      await sealCopiedSegments(statements);
      await statements.run('DELETE FROM meta WHERE name = ?', [COPY_MARK]);
    });
    const [count] = await to.database.all<{ urls: number }>('SELECT count(*) AS urls FROM url');
    return { urls: count?.urls ?? 0, segments };
  } finally {
    for (const lock of locks) lock.release();
  }
}
