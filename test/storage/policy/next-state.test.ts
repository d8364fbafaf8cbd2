import { expect, test } from 'vitest';
import { resolveSettings } from '../../../src/config/resolve.js';
import { nextState } from '../../../src/storage/policy/next-state.js';
import { firstSighting } from '../../../src/storage/policy/sighting.js';

const policy = { order: 'bfs', schedule: resolveSettings({}).schedule, rounds: false };
const link = { url: 'https://example.com/', fingerprint: 1, kind: 'page', depth: 0, referrerId: null, skip: null };
const validators = { status: 200, etag: null, lastModified: null };
const document = { type: 'document', ...validators, kind: 'page', exclusion: null, problem: null, changed: true };
const unchanged = { type: 'unchanged', ...validators };

const after = (...results) =>
  results.reduce(
    (prior, result) => nextState(prior, { urlId: 0, at: 0, result, capture: 0 }, { policy, run: 1, captureId: 1 }),
    { record: firstSighting(link, 0, 1, policy), visit: null },
  );

test("a plugin's interval outlasts revisits that find nothing new, until the plugin drops it", () => {
  const hourly = { ...document, intervalSeconds: 3600 };
  expect(after(hourly, unchanged, unchanged).record.dueAt).toBe(3_600_000);
  const dropped = after(hourly, { ...document, intervalSeconds: null }, unchanged);
  expect(dropped.record.dueAt).toBe(policy.schedule.interval * 1000);
});
