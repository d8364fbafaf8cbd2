// The anchor index's copy of the crawl's redirects, by fingerprint. A link counts for the page where it lands.

import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { Database } from '../database.js';
import type { Connection } from '../sqlite/driver.js';

/** Where a URL leads today, read because it has a new capture. */
interface Answer {
  position: number;
  fingerprint: number;
  redirectTo: string | null;
}

const ANSWERS_PER_TRANSACTION = 5000;

/** Selects a fingerprint and all that redirect to it. UNION ends a loop. */
export const LEADING_TO = `WITH RECURSIVE way (fingerprint) AS
  (SELECT ? UNION SELECT source FROM redirect JOIN way ON target = fingerprint) SELECT fingerprint FROM way`;

const targetQuery = (connection: Connection) =>
  connection.prepare<[number], number>('SELECT target FROM redirect WHERE source = ?').pluck();

export function readRedirects(database: Database, range: number[]): Promise<Answer[]> {
  return database.all(
    `SELECT c.id AS position, u.fingerprint, v.redirect_to
      FROM capture c JOIN url u ON u.id = c.url_id JOIN visit v ON v.url_id = c.url_id
      WHERE c.id > ? AND c.id <= ? ORDER BY c.id LIMIT ${ANSWERS_PER_TRANSACTION}`,
    range,
  );
}

/** Records that the anchors of these targets have changed, and so have those of the URLs that they redirect to. */
export function noteChanges(connection: Connection, changed: Set<number>, revision: number): void {
  const targetOf = targetQuery(connection);
  const note = connection.prepare('REPLACE INTO change VALUES (?, ?)');
  // A Set's iterator reaches what is added meanwhile, and reaches each value once.
  for (const target of changed) {
    note.run(target, revision);
    changed.add(targetOf.get(target) ?? target);
  }
}

export function applyRedirects(connection: Connection, answers: readonly Answer[], revision: number): void {
  const targetOf = targetQuery(connection);
  const put = connection.prepare('REPLACE INTO redirect VALUES (?, ?)');
  const remove = connection.prepare('DELETE FROM redirect WHERE source = ?');
  const changed = new Set<number>();
  for (const { fingerprint, redirectTo } of answers) {
    const [before, now] = [targetOf.get(fingerprint), redirectTo === null ? undefined : fingerprintOf(redirectTo)];
    if (before === now) continue;
    if (now === undefined) remove.run(fingerprint);
    else put.run(fingerprint, now);
    for (const target of [before, now]) if (target !== undefined) changed.add(target);
  }
  noteChanges(connection, changed, revision);
}
