// What a new answer would do to a published page, and when two pages fail in the same way.

import { unwrapped, withoutQuery } from '../../formats/url/shape.js';
import type { Result, Revision } from '../../model/batch.js';
import type { ParsedDocument } from '../../model/document.js';
import type { Symptom } from '../../model/records.js';
import { isCounted, type UrlHistory } from './next-state.js';
import { distinctWords, sketchOf, wordsApart } from './word-sketch.js';

/** Characters of text and distinct links in a page that only makes the browser prove itself. */
const CHALLENGE_TEXT = 600;
const CHALLENGE_LINKS = 3;
const NEEDS_BROWSER = /<(?:script|noscript|iframe)\b|<meta\s[^>]{0,200}refresh/i;

type Text = Pick<ParsedDocument, 'title' | 'text' | 'links'>;

/** `url` is the page's own, and `markup` gives the source of the new version. */
export function revisionOf(before: Text, after: Text, url: string, markup: () => string): Revision {
  const [old, words] = [before, after].map(({ title, text }) => distinctWords(`${title}\n${text}`)) as [
    Set<string>,
    Set<string>,
  ];
  let kept = 0;
  for (const word of old) if (words.has(word)) kept++;
  const [lost, gained] = [old.size - kept, words.size - kept];
  // The second test is for a page whose frame outweighs the content that it has lost.
  const isRewritten = lost > kept || (lost >= 8 && lost > 2 * gained);
  const sketches = { before: sketchOf(old), after: sketchOf(words), words: words.size };
  if (isRewritten && isChallenge(before, after, url, markup)) return { symptom: 'challenge', ...sketches };
  if (after.text === '' && before.text !== '') return { symptom: 'empty', ...sketches };
  return { symptom: isRewritten ? 'rewritten' : 'edited', ...sketches };
}

/** A few words in place of the page, which lead nowhere on the site and wait for the browser to do something. */
function isChallenge(before: Text, after: Text, url: string, markup: () => string): boolean {
  if (after.text.length > CHALLENGE_TEXT || after.title === before.title || before.text === '') return false;
  const links = after.links.filter(({ via }) => via === 'a');
  const site = url.slice(0, url.indexOf('/', 8) + 1);
  const leadsOn = links.length > CHALLENGE_LINKS || links.some((link) => link.url.startsWith(site));
  return !leadsOn && NEEDS_BROWSER.test(markup());
}

export function isPublished({ record, visit }: UrlHistory): boolean {
  return record.state === 'fetched' && isCounted(record.kind) && visit?.captureId != null;
}

/** Null when the result leaves the published version as it is, or cannot make it worse. */
export function symptomOf(prior: UrlHistory, result: Result): Symptom | null {
  if (!isPublished(prior)) return null;
  switch (result.type) {
    case 'document': {
      const symptom = result.revision?.symptom;
      if (symptom === 'challenge' || symptom === 'empty') return symptom;
      if (result.exclusion === null || result.exclusion === prior.visit?.exclusion) return symptom ?? null;
      return result.exclusion === 'soft-404' ? 'gone' : 'excluded';
    }
    case 'gone':
      return 'gone';
    case 'redirect':
      return result.permanent ? 'moved' : 'redirected';
    case 'barred':
      return result.cause.reason === 'robots' ? 'barred' : null;
    case 'failure':
      return result.retryInMs === null ? (result.symptom ?? null) : null;
    default:
      return null;
  }
}

/** Where a redirect sends the visitor, less what only says who was sent or where from. */
export function placeOf(url: string, { target, permanent }: Extract<Result, { type: 'redirect' }>): string {
  const path = url.slice(url.indexOf('/', 8));
  const echoesPath = path !== '/' && unwrapped(target.slice(withoutQuery(target).length)).includes(unwrapped(path));
  return permanent && !echoesPath ? target : withoutQuery(target);
}

/** What is compared of two pages. */
export interface Likeness {
  symptom: Symptom;
  /** Of the published version. */
  signature: string | null;
  place: string | null;
  before: Uint8Array | null;
  after: Uint8Array | null;
  words: number;
}

/** Whether a page fails whatever the others do. The rest fail only together with another page. */
export function failsAlone(symptom: Symptom): boolean {
  return symptom !== 'edited' && symptom !== 'rewritten' && symptom !== 'moved' && symptom !== 'redirected';
}

/** The pages differed, and now lead to one place or say nearly the same. */
export function failAlike(a: Likeness, b: Likeness): boolean {
  if (a.signature === b.signature) return false;
  if (a.place !== null) return a.place === b.place;
  if (!a.before || !a.after || !b.before || !b.after) return false;
  const apart = wordsApart(a.after, b.after);
  // Short pages were never far apart, so for them it counts that both have lost what they said.
  if (a.symptom !== 'edited' && b.symptom !== 'edited' && apart <= 4 && 2 * apart < a.words) return true;
  return apart <= 32 && Math.max(1, 4 * apart) <= wordsApart(a.before, b.before);
}
