// Finds a query's terms in stored text. The index keeps none, so FTS5 cannot.
import { foldToCharacters, wordsOf } from './embedded/fold.js';
import type { Term } from './query.js';

/** Start and end in UTF-16 code units, as `String.prototype.slice` takes them. */
export type Highlight = [start: number, end: number];

const WORD_CHARACTER = '[a-z0-9\\x80-\\uffff]';
const GAP = '[^a-z0-9\\x80-\\uffff]+';
const SNIPPET_LENGTH = 220;
const LEAD_LENGTH = 60;
/** Passages overlap, so that a phrase lies whole in one of them. */
const PASSAGE_STEP = 120;
const MAX_SEARCHED_LENGTH = 500_000;
const MAX_WORD_LENGTH = 30;

/** One pattern for each term, to be tried on folded text. */
export function patternsOf(terms: readonly Term[]): RegExp[] {
  return terms.map(({ text, prefix }) => {
    const words = wordsOf(foldToCharacters(text)).join(GAP);
    return new RegExp(`(?<!${WORD_CHARACTER})${words}${prefix ? `${WORD_CHARACTER}*` : `(?!${WORD_CHARACTER})`}`, 'gi');
  });
}

export function highlightsIn(text: string, patterns: readonly RegExp[]): Highlight[] {
  let folded = '';
  const origins: Highlight[] = [];
  for (const { 0: letter, index } of text.matchAll(/.[\p{M}\uff9e\uff9f]*/gsu)) {
    folded += foldToCharacters(letter);
    while (origins.length < folded.length) origins.push([index, index + letter.length]);
  }
  const found = patterns
    .flatMap((pattern) => [...folded.matchAll(pattern)])
    .map(({ 0: match, index }): Highlight => [origins[index]?.[0] ?? 0, origins[index + match.length - 1]?.[1] ?? 0])
    .sort((a, b) => a[0] - b[0]);
  const merged: Highlight[] = [];
  for (const highlight of found) {
    const last = merged.at(-1);
    if (last && highlight[0] <= last[1]) last[1] = Math.max(last[1], highlight[1]);
    else merged.push(highlight);
  }
  return merged;
}

/** The nearest place at or before `offset` that splits no word, or at least no character. */
function boundaryAt(text: string, offset: number): number {
  if (offset <= 0 || offset >= text.length) return Math.max(0, Math.min(offset, text.length));
  for (let at = offset; at > offset - MAX_WORD_LENGTH; at--) if (at === 0 || text.charCodeAt(at - 1) <= 32) return at;
  return (text.charCodeAt(offset) & 0xfc00) === 0xdc00 ? offset - 1 : offset;
}

/** The first passage with the most terms, preferring prose to the short lines of menus. */
function bestPassage(text: string, patterns: readonly RegExp[]): Highlight {
  let best = { merit: 0, passage: [0, 0] as Highlight };
  for (let at = 0; at < Math.min(text.length, MAX_SEARCHED_LENGTH); at += PASSAGE_STEP) {
    const passage: Highlight = [boundaryAt(text, at), boundaryAt(text, at + SNIPPET_LENGTH)];
    const folded = foldToCharacters(text.slice(...passage));
    const terms = patterns.filter((pattern) => folded.search(pattern) >= 0).length;
    if (terms === 0) continue;
    const merit = terms + 1 / Math.max(2, folded.split('\n').length);
    if (merit > best.merit) best = { merit, passage };
    if (merit >= patterns.length + 1 / 2) break;
  }
  return best.passage;
}

export function snippetOf(text: string, patterns: readonly RegExp[]): { snippet: string; highlights: Highlight[] } {
  const [from, to] = bestPassage(text, patterns);
  const first = from + (highlightsIn(text.slice(from, to), patterns)[0]?.[0] ?? 0);
  const lineStart = first === 0 ? 0 : text.lastIndexOf('\n', first - 1) + 1;
  const start = Math.max(lineStart, boundaryAt(text, first - LEAD_LENGTH));
  const end = Math.max(to, boundaryAt(text, start + SNIPPET_LENGTH));
  const words = text.slice(start, end).replace(/\s+/g, ' ').trim();
  const snippet = `${start > lineStart ? '… ' : ''}${words}${end < text.length ? ' …' : ''}`;
  return { snippet, highlights: highlightsIn(snippet, patterns) };
}
