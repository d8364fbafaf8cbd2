// What is held, for the user.

import type { Hold, Symptom } from '../../model/records.js';
import type { Reads } from '../database.js';
import { slices } from '../slices.js';

export interface HeldPage {
  urlId: number;
  url: string;
  hold: Hold;
  symptom: Symptom;
  since: number;
}

/** The pages of one host that are held for one reason. `url` is the first of them. */
export interface HeldGroup extends Omit<HeldPage, 'urlId'> {
  host: string;
  pages: number;
}

const HELD = `SELECT p.url_id, u.url, p.hold, p.symptom, p.since FROM pending p JOIN url u ON u.id = p.url_id
  WHERE p.hold IS NOT NULL`;

export async function countHeld(database: Reads): Promise<number> {
  const [row] = await database.all<{ pages: number }>('SELECT count(*) AS pages FROM pending WHERE hold IS NOT NULL');
  return row?.pages ?? 0;
}

/** The largest first. */
export function heldGroups(database: Reads, limit: number): Promise<HeldGroup[]> {
  return database.all(
    `SELECT h.name AS host, g.hold, g.symptom, g.pages, g.since, u.url FROM (
        SELECT host_id, hold, symptom, count(*) AS pages, min(since) AS since, min(url_id) AS first FROM pending
        WHERE hold IS NOT NULL GROUP BY host_id, hold, symptom) g
      JOIN host h ON h.id = g.host_id JOIN url u ON u.id = g.first ORDER BY g.pages DESC, g.first LIMIT ?`,
    [limit],
  );
}

export async function heldPage(database: Reads, urlId: number): Promise<HeldPage | undefined> {
  return (await database.all<HeldPage>(`${HELD} AND p.url_id = ?`, [urlId]))[0];
}

export async function* heldPages(database: Reads): AsyncGenerator<HeldPage> {
  const sql = `${HELD} AND p.url_id > ? ORDER BY p.url_id`;
  for await (const rows of slices<HeldPage>(database, sql, (last) => [last?.urlId ?? -1])) yield* rows;
}
