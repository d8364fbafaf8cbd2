// Every prior state against every result. A state is written as one row:
//
//   state  reason  next request  failed tries  counted  document  exclusion  change
//
// The document is `old`, `new`, `none` after a try that gave none, or `-` before any try.
// A change in brackets is that of an earlier run. `=` stands for the prior's value.
import { describe, expect, test } from 'vitest';
import { resolveSettings } from '../../../src/config/resolve.js';
import { afterOutage, asPublished, nextState, whilePending } from '../../../src/storage/policy/next-state.js';
import { firstSighting } from '../../../src/storage/policy/sighting.js';

const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
const NOW = 100 * UNITS.d;
const { schedule } = resolveSettings({ schedule: { type: 'fixed', interval: 10 * 86_400 } });
const policy = { order: 'bfs', schedule, rounds: false };
const step = { policy, run: 2, captureId: 2 };

const rowsOf = (table: string) =>
  table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s{2,}/));

const PRIORS = Object.fromEntries(
  rowsOf(`
    queued      queued      -          queue  0  0  -     -            -
    retrying    queued      timeout    queue  1  1  none  no document  -
    deferred    deferred    dns        queue  0  0  -     -            -
    skipped     skipped     robots     queue  0  0  -     -            -
    failed      failed      timeout    queue  4  1  none  no document  -
    redirected  redirected  -          queue  0  0  none  redirect     -
    missing     gone        http       queue  0  1  none  gone         -
    fetched     fetched     -          queue  0  1  old   -            (added)
    cut         fetched     truncated  queue  0  1  old   -            (added)
    failing     fetched     timeout    queue  4  1  old   -            (added)
    noindex     fetched     -          queue  0  1  old   noindex      (added)
    moved       redirected  -          queue  0  1  old   redirect     (removed)
    gone        gone        http       queue  0  1  old   gone         (removed)
    withdrawn   failed      http       queue  0  1  old   withdrawn    (removed)
    removed     skipped     removed    -      0  0  none  rules        -
  `).map(([name, ...row]) => [name, row]),
);
const PUBLISHED = ['fetched', 'cut', 'failing', 'noindex'];

function historyOf([state, reason, next, attempts, counted, document, exclusion, change]: string[]) {
  const orNull = (value: string) => (value === '-' ? null : value);
  const link = { url: 'https://example.com/', fingerprint: 1, kind: 'page', depth: 1, referrerId: null, skip: null };
  const record = {
    ...firstSighting(link, 0, 1, policy),
    ...{ state, reason: orNull(reason), band: next === 'queue' ? 1 : null, attempts: +attempts, counted: +counted },
  };
  const stored = (value) => (document === 'old' ? value : null);
  const visit = {
    ...{ urlId: 0, triedAt: 0, status: stored(200), redirectTo: null, canonical: null, intervalSeconds: null },
    ...{ captureId: stored(1), digest: stored('old'), signature: stored('old'), title: stored('old') },
    ...{ etag: stored('old'), lastModified: stored('old'), fetchedAt: stored(0), changedAt: stored(0) },
    ...{ exclusion: orNull(exclusion), change: stored(change.slice(1, -1)), changeRun: stored(1) },
  };
  // Frozen, since a transition must leave its input alone.
  return Object.freeze({ record: Object.freeze(record), visit: document === '-' ? null : Object.freeze(visit) });
}

function rowOf({ record, visit }) {
  const [unit, ms] = Object.entries(UNITS).find(([, ms]) => (record.dueAt - NOW) % ms === 0) ?? ['ms', 1];
  const wait = (record.wait || record.dueAt) && `${record.wait} ${(record.dueAt - NOW) / ms}${unit}`;
  const next = [record.band !== null && 'queue', wait].filter(Boolean).join(' and ') || null;
  const document = visit && (['old', 'new'][visit.captureId - 1] ?? 'none');
  const change = visit?.change && (visit.changeRun === step.run ? visit.change : `(${visit.change})`);
  const { state, reason, attempts, counted } = record;
  return [state, reason, next, attempts, counted, document, visit?.exclusion, change].map((cell) =>
    String(cell ?? '-'),
  );
}

const cause = (reason: string) => ({ reason, detail: null });
const document = (text: string, more = {}) => ({
  ...{ type: 'document', status: 200, kind: 'page', title: text, digest: text, signature: text, changed: null },
  ...{ etag: text, lastModified: text, canonical: null, exclusion: null, problem: null, intervalSeconds: null },
  ...more,
});
const failure = (status: number | null, reason: string, more = {}) => ({
  ...{ type: 'failure', status, cause: cause(reason), retryInMs: null, lasting: false },
  ...more,
});
const RESULTS = {
  'another document': document('new'),
  'the same document': document('old'),
  noindex: document('old', { exclusion: 'noindex' }),
  304: { type: 'unchanged', status: 304, etag: null, lastModified: null },
  301: { type: 'redirect', status: 301, target: 'https://example.com/b', permanent: true },
  302: { type: 'redirect', status: 302, target: 'https://example.com/b', permanent: false },
  404: { type: 'gone', status: 404 },
  'a failure to be tried again': failure(null, 'reset', { retryInMs: 2000 }),
  'the last failure': failure(null, 'reset'),
  'a lasting failure': failure(400, 'http', { lasting: true }),
  403: failure(403, 'http', { lasting: true, symptom: 'refused' }),
  'a challenge': failure(202, 'challenge', { symptom: 'challenge' }),
  'a host out of reach': { type: 'deferred', cause: cause('refused'), until: NOW + 10 * UNITS.m },
  'a ban in robots.txt': { type: 'barred', cause: cause('robots') },
  'a rule that skips it': { type: 'ruling', cause: cause('scope') },
  'a rule that admits it': { type: 'ruling', cause: null },
  'a validated link': { type: 'validated' },
};
const outcomeOf = (result: string) => ({ urlId: 0, at: NOW, result: RESULTS[result], capture: null });

/** Each row of `table` starts with the priors that it holds for. Together they must name all of `priors`. */
function expectTable(transition, table: string, priors: string[]) {
  const expected = rowsOf(table).flatMap(([names, ...row]) =>
    names
      .split(' ')
      .map((name) => `${name}: ${row.map((cell, n) => (cell === '=' ? PRIORS[name][n] : cell)).join(' | ')}`),
  );
  const actual = priors.map((name) => `${name}: ${rowOf(transition(historyOf(PRIORS[name]))).join(' | ')}`);
  expect(actual.sort()).toEqual(expected.sort());
}

const NEVER_STORED = 'queued retrying deferred skipped failed redirected missing';

const AFTER = {
  'another document': `
    ${NEVER_STORED} moved gone withdrawn  fetched  -  schedule 10d  0  1  new  -  added
    fetched cut failing noindex           fetched  -  schedule 10d  0  1  new  -  changed`,
  'the same document': `
    ${NEVER_STORED} moved gone withdrawn  fetched  -  schedule 10d  0  1  new  -  added
    fetched cut failing                   fetched  -  schedule 10d  0  1  new  -  (added)
    noindex                               fetched  -  schedule 10d  0  1  new  -  changed`,
  noindex: `
    ${NEVER_STORED} moved gone withdrawn  fetched  -  schedule 10d  0  1  new  noindex  added
    fetched cut failing                   fetched  -  schedule 10d  0  1  new  noindex  changed
    noindex                               fetched  -  schedule 10d  0  1  new  noindex  (added)`,
  304: `
    fetched failing noindex  fetched  -          schedule 10d  0  1  old  =  =
    cut                      fetched  truncated  schedule 10d  0  1  old  =  =`,
  301: `
    ${NEVER_STORED}              redirected  -  schedule 10d  0  0  none  redirect  -
    fetched cut failing noindex  redirected  -  schedule 10d  0  1  old   redirect  removed
    moved gone withdrawn         redirected  -  schedule 10d  0  1  old   redirect  (removed)`,
  302: `
    queued retrying deferred skipped failed  redirected  -  schedule 10d  0  0  none  no document  -
    redirected missing                       redirected  -  schedule 10d  0  0  none  =            -
    fetched cut failing noindex              redirected  -  recheck 1h    0  1  old   redirect     removed
    moved gone withdrawn                     redirected  -  recheck 1h    0  1  old   redirect     (removed)`,
  404: `
    ${NEVER_STORED}              gone  http  schedule 15d  0  1  none  gone  -
    fetched cut failing noindex  gone  http  schedule 15d  0  1  old   gone  removed
    moved gone withdrawn         gone  http  schedule 15d  0  1  old   gone  (removed)`,
  'a failure to be tried again': `
    queued deferred skipped                   queued  reset  retry 2s  1  1  none  no document  -
    retrying                                  queued  reset  retry 2s  2  1  none  =            -
    failed failing                            =       reset  retry 2s  5  1  =     =            =
    redirected missing                        =       reset  retry 2s  1  1  none  =            -
    fetched cut noindex moved gone withdrawn  =       reset  retry 2s  1  1  old   =            =`,
  'the last failure': `
    queued deferred skipped                  failed   reset  next-run 1h  1  1  none  no document  -
    retrying                                 failed   reset  next-run 1h  2  1  none  =            -
    failed failing                           =        reset  next-run 1h  5  1  =     =            =
    fetched cut noindex                      fetched  reset  next-run 1h  1  1  old   =            =
    redirected missing moved gone withdrawn  failed   reset  next-run 1h  1  1  =     =            =`,
  'a lasting failure': `
    queued deferred skipped                  failed   http  schedule 10d  1  1  none  no document  -
    retrying                                 failed   http  schedule 10d  2  1  none  =            -
    failed failing                           =        http  schedule 10d  5  1  =     =            =
    fetched cut noindex                      fetched  http  schedule 10d  1  1  old   =            =
    redirected missing moved gone withdrawn  failed   http  schedule 10d  1  1  =     =            =`,
  403: `
    queued deferred skipped        failed   http  schedule 10d  1  1  none  no document  -
    retrying                       failed   http  schedule 10d  2  1  none  =            -
    failed failing                 =        http  schedule 10d  5  1  =     =            =
    fetched cut noindex            fetched  http  schedule 10d  1  1  old   =            =
    redirected missing moved gone  failed   http  schedule 10d  1  1  =     =            =
    withdrawn                      failed   http  recheck 1h    1  1  old   withdrawn    =`,
  'a challenge': `
    queued deferred skipped        failed   challenge  next-run 1h  1  1  none  no document  -
    retrying                       failed   challenge  next-run 1h  2  1  none  =            -
    failed failing                 =        challenge  next-run 1h  5  1  =     =            =
    fetched cut noindex            fetched  challenge  next-run 1h  1  1  old   =            =
    redirected missing moved gone  failed   challenge  next-run 1h  1  1  =     =            =
    withdrawn                      failed   challenge  recheck 1h   1  1  old   withdrawn    =`,
  'a host out of reach': `
    queued retrying deferred skipped                deferred  refused  next-run 10m  =  =  =    =  =
    fetched cut failing noindex                     fetched   refused  next-run 10m  =  1  old  =  =
    failed redirected missing moved gone withdrawn  =         refused  next-run 10m  =  =  =    =  =`,
  'a ban in robots.txt': `
    ${NEVER_STORED} moved gone   skipped  robots  schedule 1d  =  =  =    =          =
    fetched cut failing noindex  fetched  robots  schedule 1d  =  1  old  =          =
    withdrawn                    skipped  robots  recheck 1h   0  1  old  withdrawn  =`,
  'a rule that skips it': `
    queued deferred skipped                           skipped  scope  -  0  0  -     -      -
    retrying failed redirected missing                skipped  scope  -  =  =  none  rules  -
    fetched cut failing noindex moved gone withdrawn  skipped  scope  -  =  1  old   rules  =`,
  'a rule that admits it': `
    ${NEVER_STORED} fetched cut failing noindex moved gone withdrawn  queued  -  queue  =  =  =  =  =`,
  'a validated link': `
    ${NEVER_STORED} fetched cut failing noindex moved gone withdrawn  =  -  queue  0  =  =  =  =`,
};

describe('a result that needs no judging', () => {
  test.each(Object.keys(RESULTS))('%s', (result) => {
    // Only the request for a published page carries validators.
    const priors = result === '304' ? [...PUBLISHED, 'removed'] : Object.keys(PRIORS);
    const table = `${AFTER[result]}\n removed  =  =  =  =  =  =  =  =`;
    expectTable((prior) => nextState(prior, outcomeOf(result), step), table, priors);
  });
});

/** The answers that would change or remove a published page, and what publishing each does. */
const ONCE_PUBLISHED = {
  'another document': 'fetched cut failing noindex  fetched  -  schedule 10d  0  1  new  -  changed',
  noindex: `
    fetched cut failing  fetched  -  schedule 10d  0  1  new  noindex  changed
    noindex              fetched  -  schedule 10d  0  1  new  noindex  (added)`,
  301: 'fetched cut failing noindex  redirected  -  schedule 10d  0  1  old  redirect  removed',
  302: 'fetched cut failing noindex  redirected  -  recheck 1h  0  1  old  redirect  removed',
  404: 'fetched cut failing noindex  gone  http  schedule 15d  0  1  old  gone  removed',
  403: 'fetched cut failing noindex  failed  http  recheck 1h  0  1  old  withdrawn  removed',
  'a ban in robots.txt': 'fetched cut failing noindex  skipped  robots  recheck 1h  0  1  old  withdrawn  removed',
  'a challenge': 'fetched cut failing noindex  fetched  challenge  next-run 1h  1  1  old  =  (added)',
};

describe.each(Object.keys(ONCE_PUBLISHED))('%s for a published page', (result) => {
  const pending = (prior, isHeld = true) => whilePending(prior, outcomeOf(result), isHeld, policy);

  test.each([
    ['pending', false, 'schedule 10d'],
    ['held', true, 'recheck 1h'],
  ])('leaves the page as it was while %s, and drops its validators', (_, isHeld, next) => {
    const table = `
      fetched failing noindex  fetched  -          ${next}  0  1  old  =  (added)
      cut                      fetched  truncated  ${next}  0  1  old  =  (added)`;
    expectTable((prior) => pending(prior, isHeld), table, PUBLISHED);
    const { visit } = pending(historyOf(PRIORS.fetched), isHeld);
    expect(visit).toMatchObject({ title: 'old', digest: 'old', fetchedAt: 0, etag: null, lastModified: null });
  });

  test('takes effect once published', () => {
    expectTable((prior) => asPublished(pending(prior), outcomeOf(result), step), ONCE_PUBLISHED[result], PUBLISHED);
  });

  test('leaves no trace if the old page comes back first', () => {
    const table = 'fetched cut failing  fetched  -  schedule 10d  0  1  new  -  (added)';
    const healed = (prior) => nextState(pending(prior), outcomeOf('the same document'), step);
    expectTable(healed, table, ['fetched', 'cut', 'failing']);
  });
});

test.each([
  ['another document', 'queued  skipped  outage  recheck 1h  0  1  none  no document  -'],
  ['404', 'queued  gone  http  recheck 1h  0  1  none  gone  -'],
  ['302', 'queued  redirected  -  recheck 1h  0  0  none  no document  -'],
])('%s that an outage gave for a new URL is asked for again', (result, table) => {
  expectTable((prior) => afterOutage(nextState(prior, outcomeOf(result), step), NOW, policy), table, ['queued']);
});

test.each([
  ['another document', { triedAt: NOW, status: 200, fetchedAt: NOW, changedAt: NOW, etag: 'new', title: 'new' }],
  ['the same document', { triedAt: NOW, status: 200, fetchedAt: NOW, changedAt: 0, etag: 'old' }],
  ['304', { triedAt: NOW, status: 304, fetchedAt: NOW, changedAt: 0, etag: 'old', lastModified: 'old' }],
  ['301', { triedAt: NOW, status: 301, fetchedAt: 0, changedAt: NOW, redirectTo: 'https://example.com/b' }],
  ['404', { triedAt: NOW, status: 404, fetchedAt: 0, changedAt: NOW, title: 'old' }],
  ['the last failure', { triedAt: NOW, status: null, fetchedAt: 0, changedAt: 0, etag: 'old' }],
  ['a host out of reach', { triedAt: 0, status: 200, fetchedAt: 0, changedAt: 0, etag: 'old' }],
])('the times and validators of a page after %s', (result, visit) => {
  expect(nextState(historyOf(PRIORS.fetched), outcomeOf(result), step).visit).toMatchObject(visit);
});
