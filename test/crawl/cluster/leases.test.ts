import { expect, test } from 'vitest';
import type { TakenJob } from '../../../src/crawl/cluster/job-queue.js';
import { type Lease, Leases } from '../../../src/crawl/cluster/leases.js';
import { LEADER_JOB } from '../../../src/storage/cluster/roster.js';

/** Leases that were acquired at time 0, and whose last holders stopped at `quietSince`. */
function holding(ids: number[], quietSince = 0): Leases {
  const leases = new Leases();
  for (const id of ids) Object.assign(leases.add({ id } as TakenJob, 0) as Lease, { epoch: 1, quietSince });
  leases.open(0);
  return leases;
}

const survey = (due: number[], isSpent = false) => ({
  due: new Map(due.map((id) => [id, 1])),
  leased: new Set([LEADER_JOB, 1, 2, 3]),
  isSpent,
});

test('a partition opens only when its last holder must have stopped fetching', () => {
  const leases = holding([7], 500);
  leases.open(499);
  expect(leases.owns(7)).toBe(false);
  leases.open(500);
  expect(leases.owns(7)).toBe(true);
});

test.each([
  ['all have work', survey([1, 2, 3]), 1, 200_000_000, []],
  ['one has just run dry', survey([1, 2]), 1, 1000, []],
  ['one has long been dry', survey([1, 2]), 1, 3000, [3]],
  ['a second member has come', survey([1, 2, 3]), 2, 1000, [1, 2]],
  ['their time is up among several members', survey([1, 2, 3, 4, 5, 6, 7]), 2, 240_001, [1, 2, 3]],
  ['the crawl has no work left', survey([], true), 1, 0, [1, 2, 3]],
])('the partitions that are released when %s', (_, state, members, now, released) => {
  const leases = holding([LEADER_JOB, 1, 2, 3]);
  leases.review(state, members, now);
  expect(leases.all('closing').map(({ id }) => id)).toEqual(released);
});
