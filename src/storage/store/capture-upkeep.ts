// Finds the captures that have to leave a crawl and takes them out, for compaction and repair.

import type { Capture } from '../../model/records.js';
import type { Reads, Statements } from '../database.js';
import { withoutDocument } from '../policy/next-state.js';
import { appendToOutbox, type OutboxEntry, settleIndex } from '../publishing/index-membership.js';
import { scan, slices } from '../slices.js';
import type { StatePolicy } from './crawl-store.js';
import { Tally } from './tally.js';
import { nextId, WorkingSet } from './working-set.js';

/** Each slice reads all later redirects. */
const REDIRECTS_PER_SLICE = 20_000;
const DOCUMENTS_PER_SLICE = 200;

/**
 * A new capture takes the highest id plus one, and caches remember the last id that they have seen. So when the
 * newest capture goes, the newest that is left is moved above it.
 */
async function keepIdsRising(statements: Statements, freeId: number): Promise<void> {
  const newest = (await nextId(statements, 'capture', 'id', 1)) - 1;
  if (newest === freeId - 1) return;
  // With none left, another stamp has the caches built anew.
  if (newest === 0) return statements.run('UPDATE run SET started_at = started_at - 1');
  await statements.run('UPDATE capture SET id = ? WHERE id = ?', [freeId, newest]);
  for (const table of ['visit', 'outbox', 'outlinks', 'pending']) {
    const owner = 'url_id = (SELECT c.url_id FROM capture c WHERE c.id = ?)';
    await statements.run(`UPDATE ${table} SET capture_id = ? WHERE ${owner} AND capture_id = ?`, [
      freeId,
      freeId,
      newest,
    ]);
  }
}

/** A capture stays if it is its URL's latest answer, its published document, or one that is held. */
const SUPERSEDED = `EXISTS (SELECT 1 FROM capture later WHERE later.url_id = capture.url_id AND later.id > capture.id)
  AND NOT EXISTS (SELECT 1 FROM visit v WHERE v.url_id = capture.url_id AND v.capture_id = capture.id)
  AND NOT EXISTS (SELECT 1 FROM pending p WHERE p.url_id = capture.url_id AND p.capture_id = capture.id)`;

/** Its URL's latest answer is a revisit record of it. It need not be published: an outage's page is withdrawn. */
const IS_REVISITED = `status < 300 AND EXISTS (SELECT 1 FROM capture latest
    WHERE latest.id = (SELECT max(c.id) FROM capture c WHERE c.url_id = capture.url_id)
      AND latest.revisit = 1 AND latest.digest = capture.digest)
  AND NOT EXISTS (SELECT 1 FROM capture later WHERE later.url_id = capture.url_id AND later.id > capture.id
    AND later.digest = capture.digest AND later.revisit = 0 AND later.status < 300)`;

/** A redirect's target is in its record only, so its row does not show whether it is a repeat. */
const REDIRECT = 'status BETWEEN 300 AND 399 AND revisit = 0';

/** An error that was answered again later. Its body does not count, since it often names the request. */
const REPEATED = `status >= 400 AND EXISTS (SELECT 1 FROM capture later WHERE later.url_id = capture.url_id
  AND later.id > capture.id AND later.status = capture.status)`;

/** Requests made on the side, such as for robots.txt, have no URL number and so no index to go by. */
const supersededOnTheSide = (repeatsOnly: boolean): string => `SELECT id, payload_bytes FROM (
    SELECT id, payload_bytes,
      max(id) OVER (PARTITION BY url${repeatsOnly ? ', status, CASE WHEN status < 400 THEN digest END' : ''}) AS latest
    FROM capture WHERE url_id IS NULL ${repeatsOnly ? `AND NOT (${REDIRECT})` : ''}
  ) side WHERE id < latest LIMIT 100000`;

/** The caller drops each slice before it takes the next. With `repeatsOnly`, redirects and all versions of a body stay. */
export async function* supersededCaptures(
  database: Reads,
  repeatsOnly = false,
): AsyncGenerator<Pick<Capture, 'id' | 'payloadBytes'>[]> {
  // Revisits go first, so that none is ever left without its original, even by a kill.
  yield* scan<Capture>(database, 'capture', `revisit = 1 AND ${SUPERSEDED}`);
  yield* scan<Capture>(database, 'capture', `${SUPERSEDED} AND ${repeatsOnly ? REPEATED : `NOT (${IS_REVISITED})`}`);
  for (;;) {
    const captures = await database.all<Capture>(supersededOnTheSide(repeatsOnly));
    if (captures.length === 0) return;
    yield captures;
  }
}

/** `sql` gives the ids of two captures in each row, and takes the `id` to start behind. */
async function* capturePairs(database: Reads, sql: string, size: number): AsyncGenerator<[Capture, Capture][]> {
  type Pair = { id: number; otherId: number };
  for await (const pairs of slices<Pair>(database, sql, (last) => [last?.id ?? -1], size)) {
    const ids = pairs.flatMap(({ id, otherId }) => [id, otherId]);
    const rows = await database.all<Capture>('SELECT * FROM capture WHERE id IN ?', [ids]);
    const byId = new Map(rows.map((row) => [row.id, row]));
    yield pairs.map(({ id, otherId }) => [byId.get(id), byId.get(otherId)] as [Capture, Capture]);
  }
}

/** Superseded redirects, each with the next answer of its URL that has the same status. */
export function redirectsAnsweredAgain(database: Reads): AsyncGenerator<[Capture, Capture][]> {
  const sql = `SELECT id, other_id FROM (
      SELECT id, url_id, lead(id) OVER (PARTITION BY url_id, url, status ORDER BY id) AS other_id
      FROM capture WHERE id > ? AND ${REDIRECT}
    ) capture WHERE other_id IS NOT NULL AND (url_id IS NULL OR ${SUPERSEDED}) ORDER BY id`;
  return capturePairs(database, sql, REDIRECTS_PER_SLICE);
}

/** Superseded documents, each with the answer that its URL gave just before, if that is a document too. */
export function documentsFetchedAgain(database: Reads): AsyncGenerator<[Capture, Capture][]> {
  const sql = `SELECT id, other_id FROM (
      SELECT id, (SELECT max(c.id) FROM capture c WHERE c.url_id = capture.url_id AND c.id < capture.id
        AND c.revisit = 0) AS other_id
      FROM capture WHERE id > ? AND document_bytes > 0 AND ${SUPERSEDED} AND NOT (${IS_REVISITED})
    ) pair WHERE EXISTS (SELECT 1 FROM capture c WHERE c.id = pair.other_id AND c.document_bytes > 0) ORDER BY id`;
  return capturePairs(database, sql, DOCUMENTS_PER_SLICE);
}

/** Forgets captures. Their bytes stay until their segment is rewritten. */
export async function dropCaptures(
  statements: Statements,
  captures: readonly Pick<Capture, 'id' | 'payloadBytes'>[],
): Promise<void> {
  const freeId = await nextId(statements, 'capture', 'id', 1);
  const tally = new Tally();
  tally.add('captures', -captures.length);
  for (const { payloadBytes } of captures) tally.add('bytes', -payloadBytes);
  await statements.run('DELETE FROM capture WHERE id IN ?', [captures.map(({ id }) => id)]);
  await tally.save(statements);
  await keepIdsRising(statements, freeId);
}

/** A page whose markup alone changed was not sent to the indexes again, so its entry moves to the published capture. */
export async function dropSupersededCaptures(
  statements: Statements,
  captures: readonly Pick<Capture, 'id' | 'payloadBytes'>[],
): Promise<void> {
  const ids = captures.map(({ id }) => id);
  await statements.run(
    `UPDATE outbox SET capture_id = (SELECT v.capture_id FROM visit v WHERE v.url_id = outbox.url_id)
      WHERE url_id IN (SELECT c.url_id FROM capture c WHERE c.id IN ?) AND capture_id IN ?`,
    [ids, ids],
  );
  await dropCaptures(statements, captures);
}

/** A condition on a row of `visit` or `outbox`. */
function lacksCapture(table: 'visit' | 'outbox'): string {
  return `capture_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM capture c WHERE c.id = ${table}.capture_id)`;
}

/** A condition on a row of `capture`. */
const ORPHAN_REVISIT = `revisit = 1 AND NOT EXISTS
  (SELECT 1 FROM capture c WHERE c.url_id = capture.url_id AND c.digest = capture.digest AND c.revisit = 0)`;

export const orphanRevisits = (database: Reads): AsyncGenerator<Capture[]> => scan(database, 'capture', ORPHAN_REVISIT);

/** The numbers of the URLs whose page, or whose entry for the indexes, names a capture that is gone. */
export async function* urlsLackingCapture(database: Reads): AsyncGenerator<number[]> {
  for (const table of ['visit', 'outbox'] as const) {
    const sql = `SELECT url_id FROM ${table} WHERE url_id > ? AND ${lacksCapture(table)} ORDER BY url_id`;
    for await (const rows of slices<{ urlId: number }>(database, sql, (last) => [last?.urlId ?? -1]))
      yield rows.map(({ urlId }) => urlId);
  }
}

const URL_OF_ROW = '(SELECT u.url FROM url u WHERE u.id = url_id) AS url';
const DANGLING = {
  "the page's capture is not in the database": `SELECT ${URL_OF_ROW} FROM visit WHERE ${lacksCapture('visit')}`,
  'the capture to be indexed is not in the database': `SELECT ${URL_OF_ROW} FROM outbox WHERE ${lacksCapture('outbox')}`,
  'a revisit record refers to a capture that is not in the database': `SELECT url FROM capture WHERE ${ORPHAN_REVISIT}`,
};

/** The first `limit` of each kind. */
export async function* danglingReferences(
  database: Reads,
  limit: number,
): AsyncGenerator<{ url: string; message: string }> {
  for (const [message, sql] of Object.entries(DANGLING))
    for (const { url } of await database.all<{ url: string }>(`${sql} LIMIT ?`, [limit])) yield { url, message };
}

export function withoutRequest(capture: Capture): Capture {
  return { ...capture, start: capture.start + capture.requestBytes, requestBytes: 0 };
}

export function dropRequest(statements: Statements, capture: Capture): Promise<void> {
  return statements.update('capture', [withoutRequest(capture)], 'id', ['start', 'requestBytes']);
}

/** Mends whatever these URLs had of captures that are gone. Returns how many pages it queued. */
export async function requeueLost(
  statements: Statements,
  urlIds: readonly number[],
  policy: StatePolicy,
): Promise<number> {
  const set = new WorkingSet(statements);
  const lost = await set.loadVisited(`url_id IN ? AND ${lacksCapture('visit')}`, [urlIds]);
  const queuedCount = lost.filter(({ record }) => record.state === 'fetched').length;
  for (const entry of lost) Object.assign(entry, withoutDocument(entry, policy));
  await settleIndex(set);
  await set.save();
  const owed = await statements.all<OutboxEntry>(
    `SELECT url_id, (SELECT v.capture_id FROM visit v WHERE v.url_id = outbox.url_id) AS capture_id
      FROM outbox WHERE url_id IN ? AND (${lacksCapture('outbox')} OR url_id IN ?)`,
    [urlIds, lost.map(({ record }) => record.id)],
  );
  await appendToOutbox(statements, owed);
  return queuedCount;
}
