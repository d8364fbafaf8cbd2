import { expect, test } from 'vitest';
import { resolveSettings } from '../../../src/config/resolve.js';
import { differsBeyondClocks } from '../../../src/storage/policy/clocks.js';
import { nextVisit } from '../../../src/storage/policy/schedule.js';

const DAY = 86_400;
const NOW = Date.parse('2026-03-14T15:09:26Z');

test.each([
  ['fixed', {}, 30 * DAY, 'changed', 0, 30 * DAY, 30 * DAY],
  ['fixed and gone', {}, 30 * DAY, 'gone', 0, 45 * DAY, 45 * DAY],
  ['fixed and long gone', {}, 60 * DAY, 'gone', 0, 81 * DAY, 81 * DAY],
  ['fixed above the maximum', {}, 100 * DAY, 'unchanged', 0, 81 * DAY, 81 * DAY],
  ['adaptive and changed', { type: 'adaptive' }, 1000, 'changed', 0, 800, 800],
  ['adaptive and unchanged', { type: 'adaptive' }, 1000, 'unchanged', 1000, 1400, 1100],
  ['adaptive and long quiet', { type: 'adaptive' }, 1000, 'unchanged', 5000, 5000, 3500],
  ['adaptive without sync', { type: 'adaptive', syncDelta: false }, 1000, 'unchanged', 5000, 1400, 1400],
  ['adaptive at the minimum', { type: 'adaptive' }, 70, 'changed', 0, 60, 60],
])('%s', (_, schedule, intervalSeconds, content, quietSeconds, interval, dueIn) => {
  const history = { intervalSeconds, content, changedAt: NOW - quietSeconds * 1000, fixed: false };
  const next = nextVisit(resolveSettings({ schedule }).schedule, history, NOW);
  expect(next.intervalSeconds).toBeCloseTo(interval);
  expect(next.dueAt).toBe(NOW + dueIn * 1000);
});

const LATER = Date.parse('2026-03-17T08:41:02Z');

test.each([
  ['2026-03-14T15:09:26.120Z', '2026-03-17T08:41:02.907Z', false],
  ['Sat, 14 Mar 2026 15:09:26 GMT', 'Tue, 17 Mar 2026 08:41:02 GMT', false],
  ['Local time: 8:39 pm', 'Local time: 2:11 pm', false],
  ['Today is Saturday, March 14, 2026', 'Today is Tuesday, March 17, 2026', false],
  [`Rendered at ${NOW}`, `Rendered at ${LATER}`, false],
  ['Page generated in 0.031 seconds', 'Page generated in 0.2 seconds', false],
  ['Posted 5 minutes ago', 'Posted 3 days ago', false],
  ['Open from 9:00', 'Open from 10:30', true],
  ['The deadline is 1 June 2026', 'The deadline is 8 June 2026', true],
  ['Price 10 at 15:09:26', 'Price 12 at 08:41:02', true],
  ['Last built 2020-01-02 10:20:30', 'Last built 2020-02-03 11:35:45', false],
  ['Closes 2026-06-01 23:59:59', 'Closes 2026-06-08 23:59:59', true],
  ['Record: 2:01:09', 'Record: 2:00:35', true],
  ['The search took 0.12 seconds', 'The search took 0.31 seconds', false],
  ['Version: 1.25 Page: 2ms Template: 1ms', 'Version: 1.25 Page: 12ms Template: 3ms', false],
  ['The climb took 95 seconds', 'The climb took 12 seconds', true],
  ['Closes 25/06/2026 17:00:00', 'Closes 29/06/2026 12:00:00', true],
  ['Built 25/01/2026 17:00:00', 'Built 02/03/2026 12:00:00', false],
  ['Start time: 02:00:00', 'Start time: 04:30:00', true],
  ['Time: 02:00:00', 'Time: 04:30:00', false],
  ['Doors open at 18:09', 'Doors open at 19:41', true],
  ['On 1 June 2026 at 15:09', 'On 8 June 2026 at 8:41', true],
  ['It is 15:09, and we open at 9:09', 'It is 8:41, and we open at 9:09', false],
  ['A key is generated every 30 seconds', 'A key is generated every 60 seconds', true],
  ['Left at least 3 years ago', 'Left at least 5 years ago', true],
  ['Posted 3h ago, vor 3 Stunden', 'Posted 2d ago, vor 2 Tagen', false],
  ['Added a photo 2 days ago', 'Added a photo 3 days ago', false],
  ['London time: 10:22:31', 'London time: 11:47:02', false],
  ['Local time 15:09', 'Local time 9:41', false],
  ['Cached 14/03/2569 10:20:30', 'Cached 17/03/2569 11:35:45', false],
  ['Added 44 minutes ago', 'Added about 1 hour ago', false],
  ['Added less than a minute ago', 'Added over 1 year ago', false],
  ['Version 1.2.3', 'Version 1.2.4', true],
])('from %j to %j is a change: %s', (before, after, differs) => {
  expect(
    differsBeyondClocks({ text: `Body\n${before}`, fetchedAt: NOW }, { text: `Body\n${after}`, fetchedAt: LATER }),
  ).toBe(differs);
});
