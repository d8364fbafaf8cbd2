// The writes that take captures out of a crawl, for compaction and repair.

import type { Capture } from '../../model/records.js';
import type { Statements } from '../database.js';
import { withoutDocument } from '../policy/next-state.js';
import { appendToOutbox, type OutboxEntry, settleIndex } from '../publishing/index-membership.js';
import type { StatePolicy } from './crawl-store.js';
import { Tally } from './tally.js';
import { nextId, WorkingSet } from './working-set.js';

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

/** A condition on a row of `visit` or `outbox`. */
export function lacksCapture(table: 'visit' | 'outbox'): string {
  return `capture_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM capture c WHERE c.id = ${table}.capture_id)`;
}

/** A condition on a row of `capture`. */
export const ORPHAN_REVISIT = `revisit = 1 AND NOT EXISTS
  (SELECT 1 FROM capture c WHERE c.url_id = capture.url_id AND c.digest = capture.digest AND c.revisit = 0)`;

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
