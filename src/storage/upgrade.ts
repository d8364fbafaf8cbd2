// The part of the step from format 1 that changes rows. It goes through the working set, which keeps the counters.

import type { Result } from '../model/batch.js';
import type { Capture, Symptom } from '../model/records.js';
import type { Database, Statements } from './database.js';
import { appendToOutbox } from './publishing/index-membership.js';
import type { PendingRow } from './publishing/pending.js';
import { type Entry, WorkingSet } from './store/working-set.js';

const SLICE = 2000;

/** Format 1 kept these in the indexes but not in the exports: held deletions, and pages that redirect for now. */
const HALF_PUBLISHED = `index_state = 'leaving' OR (index_state = 'in' AND redirect_to IS NOT NULL
  AND EXISTS (SELECT 1 FROM url u WHERE u.id = url_id AND u.state <> 'fetched'))`;

function latestAnswer({ record, visit }: Entry): [Symptom, Result] {
  const status = visit?.status ?? 404;
  if (record.state === 'gone') return ['gone', { type: 'gone', status }];
  if (visit?.redirectTo) {
    const permanent = visit.exclusion === 'redirect';
    return [permanent ? 'moved' : 'redirected', { type: 'redirect', status, target: visit.redirectTo, permanent }];
  }
  const cause = { reason: visit?.exclusion ?? 'duplicate', detail: null };
  return ['excluded', { type: 'failure', status, cause, retryInMs: null, lasting: false, symptom: 'refused' }];
}

/** What the indexes have becomes the published version again, and the answer that took its place is held. */
async function upgradeSlice(statements: Statements): Promise<number> {
  const set = new WorkingSet(statements);
  const entries = await set.loadVisited(`${HALF_PUBLISHED} LIMIT ${SLICE}`, []);
  const captures = await statements.all<Capture>(
    'SELECT c.* FROM outbox o JOIN capture c ON c.id = o.capture_id WHERE o.url_id IN ?',
    [entries.map(({ record }) => record.id)],
  );
  const indexed = new Map(captures.map((capture) => [capture.urlId, capture]));
  const held: PendingRow[] = [];
  const deletions = [];
  for (const entry of entries) {
    const { record, visit } = entry;
    const capture = indexed.get(record.id);
    if (!visit) continue;
    if (!capture || visit.exclusion === 'rules') {
      entry.visit = { ...visit, indexState: 'out' };
      deletions.push({ urlId: record.id, captureId: null });
      continue;
    }
    const [symptom, result] = latestAnswer(entry);
    const at = visit.triedAt;
    held.push({
      ...{ urlId: record.id, hostId: record.hostId, symptom, hold: 'unconfirmed', since: at, answeredAt: at },
      ...{ run: 0, answers: 1, captureId: null, outlinks: null, place: null, before: null, after: null },
      ...{ gained: null, words: 0 },
      outcome: JSON.stringify({ urlId: record.id, at, result, capture: null }),
    });
    const { id: captureId, digest, contentType, fetchedAt } = capture;
    // The signature of the indexed version is not kept. Its digest tells it from other pages as well.
    const version =
      captureId === visit.captureId ? {} : { captureId, digest, contentType, fetchedAt, signature: digest };
    const published = { indexState: 'in', exclusion: null, redirectTo: null, change: null, changeRun: null } as const;
    entry.visit = { ...visit, ...version, ...published, etag: null, lastModified: null };
    entry.record = { ...record, state: 'fetched', reason: null, detail: null, band: null, wait: 'recheck', dueAt: 0 };
  }
  await statements.insert('pending', held, 'urlId');
  await appendToOutbox(statements, deletions);
  await set.save();
  if (entries.length < SLICE) await statements.run("DELETE FROM meta WHERE name = 'upgrade'");
  return entries.length;
}

/** The migration leaves a mark until this is done, so a kill in between loses nothing. */
export async function finishUpgrade(database: Database): Promise<void> {
  if ((await database.all("SELECT 1 AS found FROM meta WHERE name = 'upgrade'")).length === 0) return;
  while ((await database.write(upgradeSlice)) === SLICE);
}
