// The shape of a view: a URL that names the page which links to it, as `?title=Tea&action=edit` does on /wiki/Tea.
// Only views have one. That /news/1 to /news/10 are noindex says little of /news/11, so such URLs are all asked for.

import { unescape as decodePercents } from 'node:querystring';
import { originOf } from '../../formats/url/fingerprint.js';
import { isToken, nameOf, queryPairsOf, targetOf, withoutQuery } from '../../formats/url/shape.js';

export interface ViewShape {
  /** The URL in its plain form, with a star for the page's name and for each number and token. */
  pattern: string;
  /** The page's name. */
  subject: string;
}

const LONGEST_URL = 600;
/** The later pages of a list may be the only way to its oldest entries. */
const LATER_PAGE = /(?:\/page[/-]?|[?&]paged?=)\d+(?:$|[/&.?])/i;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** One spelling for `Green_tea`, `green+tea` and `Green%20tea`. */
const plain = (text: string): string =>
  decodePercents(text)
    .toLowerCase()
    .replace(/[\s\p{Cc}+*]/gu, '_');

function withStarFor(name: string, text: string): string {
  if (!WORD_CHARACTER.test(name)) return text;
  return text.replaceAll(name, (_, at: number) =>
    WORD_CHARACTER.test(text.charAt(at - 1) + text.charAt(at + name.length)) ? name : '*',
  );
}

/** Longest first: `a/b/c.html`, `b/c.html`, `c.html` and `c`. */
function namesInPath(url: string): string[] {
  const segments = plain(withoutQuery(targetOf(url)))
    .split('/')
    .filter(Boolean);
  return [...segments.map((_, i) => segments.slice(i).join('/')), segments.at(-1)?.replace(/\.\w+$/, '') ?? ''];
}

export function viewShapeOf(url: string, referrer: string): ViewShape | null {
  if (url.length > LONGEST_URL || referrer.length > LONGEST_URL || LATER_PAGE.test(url)) return null;
  const target = plain(targetOf(url));
  const isEchoed = (name: string): boolean => withStarFor(name, target) !== target;
  const values = queryPairsOf(referrer).map((pair) => plain(pair.slice(nameOf(pair).length + 1)));
  const inQuery = values.filter(isEchoed);
  const names = inQuery.length > 0 ? inQuery : namesInPath(referrer).filter(isEchoed).slice(0, 1);
  if (names.length === 0) return null;
  const starred = names
    .reduce((text, name) => withStarFor(name, text), target)
    .replace(/[a-z\d]{8,}/g, (word) => (isToken(word) ? '*' : word))
    .replace(/[\d*]+/g, '*');
  return { pattern: originOf(url) + starred, subject: names.join(' ') };
}

/** Whether a URL has this form, whatever links to it. A star stands for anything. */
export function fitsPattern(url: string, pattern: string): boolean {
  const text = originOf(url) + plain(targetOf(url));
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop() ?? '';
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at + 1);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length > at && text.endsWith(last);
}
