import { expect, test } from 'vitest';
import { addFailures, decide, isOutage } from '../../../src/storage/policy/publishing.js';

test.each([
  [{ gone: 4 }, 10, false],
  [{ gone: 5 }, 25, false],
  [{ gone: 5 }, 24, true],
  [{ gone: 3, refused: 3 }, 10, false],
  [{ empty: 3, challenge: 3 }, 10, true],
  [{ gone: 1, refused: 1 }, 2, true],
  [{}, 0, false],
])('the failures %j among %i pages are an outage: %s', (failures, pages, expected) => {
  const site = { pages, failing: 0, faults: {} };
  for (const [symptom, count] of Object.entries(failures)) addFailures(site, symptom, count);
  expect(isOutage(site)).toBe(expected);
});

const FIRST_ANSWER = {
  ...{ hasDocument: true, answers: 1, isOffline: false, isOverdue: false, hasDestination: true },
  ...{ site: 'sound', seed: 'unasked', control: 'unasked' },
};
const SYMPTOMS = [
  { symptom: 'edited', fails: false },
  { symptom: 'rewritten', fails: false },
  { symptom: 'empty', fails: true },
  { symptom: 'challenge', fails: true },
  { symptom: 'gone', fails: true },
  { symptom: 'moved', fails: false },
  { symptom: 'refused', fails: true },
  { symptom: 'barred', fails: true },
  { symptom: 'redirected', fails: false },
];

// "yes" is published. Otherwise the hold, where "unconfirmed" is "wait", and what is asked for to end it.
test.each([
  // edited, rewritten, empty, challenge, gone, moved, refused, barred, redirected
  [{}, 'yes yes wait:again challenge yes yes wait:again wait:control wait:again'],
  [{ answers: 2 }, 'yes yes yes challenge yes yes wait:control wait:control wait:control'],
  [{ answers: 2, control: 'served' }, 'yes yes yes challenge yes yes yes yes yes'],
  [{ answers: 2, control: 'failed' }, 'yes yes yes challenge yes yes wait wait wait'],
  [{ answers: 2, control: 'served', hasDestination: false }, 'yes yes yes challenge yes yes yes yes redirect'],
  [{ answers: 0 }, 'wait wait wait challenge wait wait wait wait wait'],
  [{ isOffline: true }, 'yes yes yes challenge yes yes yes yes yes'],
  [{ site: 'unsure' }, 'yes wait wait challenge wait wait wait wait wait'],
  [{ site: 'outage' }, 'yes yes outage outage outage yes outage outage wait:again'],
  [{ site: 'outage', isOverdue: true, seed: 'failing' }, 'yes yes outage outage outage yes outage outage wait:again'],
  [{ site: 'outage', isOverdue: true, seed: 'sound' }, 'yes yes yes yes yes yes yes yes wait:again'],
  [
    { site: 'outage', isOverdue: true },
    'yes yes outage:seed outage:seed outage:seed yes outage:seed outage:seed wait:again',
  ],
])('the decision on each symptom, given %j', (circumstances, expected) => {
  const decisions = SYMPTOMS.map((symptom) => decide({ ...FIRST_ANSWER, ...symptom, ...circumstances }));
  const words = decisions.map(({ action, hold, ask }) =>
    action === 'publish' ? 'yes' : [hold === 'unconfirmed' ? 'wait' : hold, ask].filter(Boolean).join(':'),
  );
  expect(words.join(' ')).toBe(expected);
});
