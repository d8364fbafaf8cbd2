import type { Reads } from '../database.js';

export async function latestCapture(database: Reads): Promise<{ id: number; run: number } | undefined> {
  return (await database.all<{ id: number; run: number }>('SELECT id, run FROM capture ORDER BY id DESC LIMIT 1'))[0];
}

/** One run's captures in a range of ids, counted by period of `tickMs` and by the first digit of the status. */
export function responsesByTick(
  database: Reads,
  { run, afterId, lastId, tickMs }: Record<'run' | 'afterId' | 'lastId' | 'tickMs', number>,
): Promise<{ tick: number; kind: number; responses: number }[]> {
  const sql = `SELECT fetched_at / ${tickMs} AS tick, status / 100 AS kind, count(*) AS responses
    FROM capture WHERE id > ? AND id <= ? AND run = ? GROUP BY 1, 2 ORDER BY 1`;
  return database.all(sql, [afterId, lastId, run]);
}
