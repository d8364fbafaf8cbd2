// Why a page's latest answer is not published, in words.
import type { Hold, Symptom } from '../../model/records.js';

const ANSWERS: Record<Symptom, string> = {
  edited: 'the same text as other pages',
  rewritten: 'the same text as other pages',
  empty: 'an empty page',
  challenge: 'a challenge or a 202',
  gone: '"not found"',
  excluded: 'a page that may not be indexed',
  refused: 'a refusal',
  denied: 'a refusal',
  barred: 'a ban in robots.txt',
  moved: 'a redirect',
  redirected: 'a temporary redirect',
  returned: 'a new text for a page that it had withdrawn',
};

const HOLDS: Record<Hold, string> = {
  outage: 'so much of the site fails that it looks like an outage',
  unconfirmed: 'that could not be confirmed yet',
  challenge: 'that says nothing about the page',
  redirect: 'it leads to no page that the crawl has',
};

export interface Held {
  /** Why it is held. */
  reason: Hold;
  /** What the site answered. */
  answer: Symptom;
  /** Both in a sentence. */
  detail: string;
  /** ISO 8601. */
  since: string;
}

export function describeHold({ hold, symptom, since }: { hold: Hold; symptom: Symptom; since: number }): Held {
  const answer = hold === 'unconfirmed' && symptom === 'rewritten' ? 'a wholly new text' : ANSWERS[symptom];
  const detail = `the site answered with ${answer}, and ${HOLDS[hold]}`;
  return { reason: hold, answer: symptom, detail, since: new Date(since).toISOString() };
}
