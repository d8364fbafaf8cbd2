// Goes through the hosts that have pending answers, when a run has nothing left to fetch.

import type { HostRecord, RunRecord } from '../../model/records.js';
import type { Database } from '../database.js';
import { slices } from '../slices.js';
import type { RunContext } from '../store/crawl-store.js';
import { HostReview } from './host-review.js';
import { Actions, carryOut } from './publish.js';

const SLICE = 2000;

/** Publishes or holds this run's pending answers. Returns how many requests it has queued, to be surer of some. */
export async function reviewPending(database: Database, context: RunContext, now: number, mayAsk: boolean) {
  const [run] = await database.all<RunRecord>('SELECT * FROM run WHERE id = ?', [context.run]);
  const review = { database, run: run as RunRecord, now, mayAsk };
  const totals = { published: 0, asked: 0 };
  let actions = new Actions();
  const flush = async (least: number): Promise<Actions> => {
    if (actions.size < least) return actions;
    const done = actions;
    await database.write((statements) => carryOut(statements, done, context, now));
    totals.published += done.publish.length;
    totals.asked += done.ask.length + done.askAgain.length;
    actions = new Actions();
    return actions;
  };
  const sql = `SELECT * FROM host WHERE id IN (
    SELECT DISTINCT host_id FROM pending WHERE host_id > ? AND run = ? ORDER BY host_id LIMIT ${SLICE}) ORDER BY id`;
  do {
    totals.published = 0;
    for await (const hosts of slices<HostRecord>(database, sql, (last) => [last?.id ?? -1, context.run], SLICE))
      for (const host of hosts) await new HostReview(review, host).run(() => flush(SLICE));
    await flush(1);
    // A page that has just been published may be the control for one that waits.
  } while (totals.asked === 0 && totals.published > 0);
  return totals.asked;
}

export async function publishAll(database: Database, context: RunContext, now: number): Promise<void> {
  const sql = 'SELECT url_id FROM pending WHERE url_id > ? ORDER BY url_id';
  for await (const rows of slices<{ urlId: number }>(database, sql, (last) => [last?.urlId ?? -1], SLICE)) {
    const actions = new Actions();
    actions.publish.push(...rows.map(({ urlId }) => urlId));
    await database.write((statements) => carryOut(statements, actions, context, now));
  }
}
