// The writes that follow from judging pending answers.

import type { Capture, Hold } from '../../model/records.js';
import type { Statements } from '../database.js';
import { afterOutage, asPublished, dueNextRun, queued } from '../policy/next-state.js';
import type { RunContext } from '../store/crawl-store.js';
import { nextId, WorkingSet } from '../store/working-set.js';
import { settleIndex } from './index-membership.js';
import { outcomeOf, type PendingRow } from './pending.js';
import { settleRepresentatives } from './representatives.js';

/** Gives a rate limiter time to let go. */
const SECOND_REQUEST_MS = 1000;

/** URL numbers, by what is to be done with them. */
export class Actions {
  readonly publish: number[] = [];
  /** Those to publish that look like a fault of the site, which the next run asks about again. */
  readonly recheck = new Set<number>();
  readonly holds: { urlId: number; hold: Hold }[] = [];
  readonly askAgain: number[] = [];
  readonly ask: number[] = [];
  /** Not published before, and answered during an outage. */
  readonly retract: number[] = [];

  get size(): number {
    return [this.publish, this.holds, this.ask, this.askAgain, this.retract].reduce((sum, ids) => sum + ids.length, 0);
  }
}

/** The library and the caches follow captures by number, so one that is published takes the next. */
async function renumber(statements: Statements, rows: readonly PendingRow[]): Promise<Map<number | null, number>> {
  const ids = rows.flatMap(({ captureId, outlinks }) => (outlinks && captureId) || []);
  const captures = await statements.all<Capture>('SELECT * FROM capture WHERE id IN ? ORDER BY id', [ids]);
  const first = await nextId(statements, 'capture', 'id', 1);
  await statements.run('DELETE FROM capture WHERE id IN ?', [ids]);
  await statements.insert(
    'capture',
    captures.map((capture, i) => ({ ...capture, id: first + i })),
  );
  return new Map(captures.map(({ id }, i) => [id, first + i]));
}

async function publish(set: WorkingSet, actions: Actions, { policy, run }: RunContext): Promise<void> {
  const { statements } = set;
  const rows = await statements.all<PendingRow>('SELECT * FROM pending WHERE url_id IN ?', [actions.publish]);
  const captureIds = await renumber(statements, rows);
  const outlinks = [];
  for (const row of rows) {
    const { urlId } = row;
    const entry = set.byId.get(urlId);
    const captureId = captureIds.get(row.captureId) ?? null;
    // A repair may have dropped the capture.
    if (!entry || (row.outlinks && captureId === null)) continue;
    Object.assign(entry, asPublished(entry, outcomeOf(row), { policy, run, captureId }));
    if (actions.recheck.has(urlId)) entry.record = dueNextRun(entry, row.answeredAt, policy);
    if (row.outlinks) outlinks.push({ urlId, captureId, targets: row.outlinks });
  }
  await statements.insert('outlinks', outlinks, 'urlId');
  await statements.run('DELETE FROM pending WHERE url_id IN ?', [actions.publish]);
}

export async function carryOut(
  statements: Statements,
  actions: Actions,
  context: RunContext,
  now: number,
): Promise<void> {
  const set = new WorkingSet(statements);
  const entriesOf = (ids: readonly number[]) => ids.flatMap((id) => set.byId.get(id) ?? []);
  const held = actions.holds.map(({ urlId }) => urlId);
  await set.loadIds([...held, ...actions.publish, ...actions.retract, ...actions.askAgain, ...actions.ask]);
  await set.loadVisits(set.byId.values());
  await publish(set, actions, context);
  for (const entry of entriesOf(held))
    if (entry.record.wait === 'schedule') entry.record = dueNextRun(entry, now, context.policy);
  for (const entry of entriesOf(actions.retract)) Object.assign(entry, afterOutage(entry, now, context.policy));
  for (const entry of entriesOf(actions.ask)) entry.record = queued(entry.record, context.policy);
  for (const entry of entriesOf(actions.askAgain))
    entry.record = { ...entry.record, band: null, wait: 'retry', dueAt: now + SECOND_REQUEST_MS };
  await statements.update('pending', actions.holds, 'urlId', ['hold']);
  await settleRepresentatives(set);
  await settleIndex(set);
  await set.save();
}
