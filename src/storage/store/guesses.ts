// A link that confirms a guess also confirms where that guess was redirected, and calls an old 404 into doubt.

import type { Statements } from '../database.js';
import { isOnlyGuessed, sightedAgain } from '../policy/guesses.js';
import { queued } from '../policy/next-state.js';
import { scan } from '../slices.js';
import type { StatePolicy } from './crawl-store.js';
import { type Entry, WorkingSet } from './working-set.js';

/** Sights the guessed targets of these redirects again. Returns those that are guesses no more. */
async function confirmTargets(set: WorkingSet, sources: Entry[], policy: StatePolicy): Promise<Entry[]> {
  await set.loadVisits(sources);
  await set.loadUrls(sources.flatMap(({ visit }) => (visit?.redirectTo ? [{ url: visit.redirectTo }] : [])));
  return sources.flatMap(({ record: source, visit }) => {
    const target = set.byUrl.get(visit?.redirectTo ?? '');
    if (!target?.record.guess) return [];
    const { url, fingerprint, kind, depth, state, reason } = target.record;
    const skip = state === 'skipped' && reason !== 'guess-budget' ? { reason: reason ?? '', detail: null } : null;
    const path = {
      depth,
      referrerId: source.id,
      via: 'redirect',
      ...(isOnlyGuessed(target.record) && { notes: { hops: 1 } }),
    };
    const sighting = { url, fingerprint, kind, skip, ...path, ...(source.guess === 1 && { guess: true as const }) };
    target.record = sightedAgain(target, sighting, policy);
    return target.record.guess ? [] : [target];
  });
}

/** A wrong guess has no schedule. Once linked, it is asked for again at once, unless its 404 is from this run. */
async function scheduleMissing(set: WorkingSet, policy: StatePolicy, run: number): Promise<void> {
  const missing = [...set.byId.values()].filter(
    ({ record }) => record.state === 'gone' && !record.guess && record.wait === null && record.band === null,
  );
  if (missing.length === 0) return;
  await set.loadVisits(missing);
  const [row] = await set.statements.all<{ startedAt: number }>('SELECT started_at FROM run WHERE id = ?', [run]);
  for (const entry of missing) {
    const triedAt = entry.visit?.triedAt ?? 0;
    const dueAt = triedAt + Math.round(policy.schedule.interval * 1000);
    entry.record =
      triedAt < (row?.startedAt ?? 0) ? queued(entry.record, policy) : { ...entry.record, wait: 'schedule', dueAt };
  }
}

/** For a commit whose outcomes and sightings have been applied. A redirect's ticket may be older than the link. */
export async function spreadConfirmations(set: WorkingSet, policy: StatePolicy, run: number): Promise<void> {
  const isLinkedRedirect = ({ record, storedRecord }: Entry): boolean =>
    record.state === 'redirected' && !record.guess && record !== storedRecord;
  let sources = [...set.byId.values()].filter(isLinkedRedirect);
  while (sources.length > 0) sources = (await confirmTargets(set, sources, policy)).filter(isLinkedRedirect);
  await scheduleMissing(set, policy, run);
}

/** Queues what is stored as over the budget for guesses although a link, a sitemap or a redirect names it. */
export async function queueConfirmedGuesses(statements: Statements, policy: StatePolicy): Promise<void> {
  const condition = `state = 'skipped' AND reason = 'guess-budget'
    AND (guess = 0 OR EXISTS (SELECT 1 FROM visit v WHERE v.redirect_to = url.url))`;
  for await (const records of scan(statements, 'url', condition)) {
    const set = new WorkingSet(statements);
    const entries = await set.load('id IN ? ORDER BY id', [records.map(({ id }) => id)]);
    for (const entry of entries.filter(({ record }) => !record.guess))
      entry.record = queued({ ...entry.record, state: 'queued', reason: null, detail: null }, policy);
    const sources = await set.loadVisited('redirect_to IN ?', [entries.map(({ record }) => record.url)]);
    await confirmTargets(set, sources, policy);
    await set.save();
  }
}
