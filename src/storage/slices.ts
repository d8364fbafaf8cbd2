// Keyset paging: a long result is read in short statements, so it needs little memory and holds no writer up.
import type { Reads, SqlParameter } from './database.js';

/** One page of a list that a user leafs through. */
export interface Paging {
  cursor: number;
  limit: number;
}

/**
 * `sql` orders by a unique key, and has no LIMIT. `parametersAfter` gives the parameters that start it behind the last
 * row so far. No slice is empty, and rows may be changed or deleted between slices.
 */
export async function* slices<Row>(
  database: Reads,
  sql: string | ((last: Row | undefined) => string),
  parametersAfter: (last: Row | undefined) => readonly SqlParameter[],
  size = 500,
): AsyncGenerator<Row[]> {
  let last: Row | undefined;
  do {
    const text = typeof sql === 'string' ? sql : sql(last);
    const rows = await database.all<Row>(`${text} LIMIT ${size}`, parametersAfter(last));
    last = rows[size - 1];
    if (rows.length > 0) yield rows;
  } while (last);
}

/** The rows of a table that meet a condition, in order of id. */
export function scan<Row extends { id: number }>(
  database: Reads,
  table: 'url' | 'capture' | 'host' | 'segment',
  condition = '1 = 1',
  parameters: readonly SqlParameter[] = [],
  afterId = -1,
): AsyncGenerator<Row[]> {
  const sql = `SELECT * FROM ${table} WHERE id > ? AND (${condition}) ORDER BY id`;
  return slices<Row>(database, sql, (last) => [last?.id ?? afterId, ...parameters]);
}
