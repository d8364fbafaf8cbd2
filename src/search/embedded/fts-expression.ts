// Queries in FTS5's syntax. Only folded words get inside the quotes, so no input can break out of them.

import { type Filter, filtersByName, type Query, type Term } from '../query.js';
import { EVERY_PAGE, filterPhrases } from './facets.js';
import { foldToPairs, isUnspaced, wordsOf } from './fold.js';

const quoted = (words: readonly string[]): string => `"${words.join(' ')}"`;
const allOf = (parts: readonly string[]): string => `(${parts.join(' AND ')})`;
const anyOf = (parts: readonly string[]): string => `(${parts.join(' OR ')})`;

/** Words of the index that follow each other. With `prefix`, the last may go on. */
export interface Phrase {
  words: string[];
  prefix: boolean;
}

export function phraseOfTerm({ text, prefix }: Term): Phrase {
  const words = wordsOf(foldToPairs(text));
  const [before = '', last = ''] = [words.at(-2), words.at(-1)];
  if (!isUnspaced(last)) return { words, prefix };
  // On the page the text may go on, so the last character may be the start of a pair there.
  const isInLastPair = isUnspaced(before) && before !== last && before.endsWith(last);
  return isInLastPair ? { words: words.slice(0, -1), prefix: false } : { words, prefix: true };
}

function phraseOf(term: Term): string {
  const { words, prefix } = phraseOfTerm(term);
  return quoted(words) + (prefix ? '*' : '');
}

const filterOf = (filter: Filter): string => allOf(filterPhrases(filter).map(quoted));

export interface ExpressionOptions {
  /** Look for the terms in these columns only. */
  columns?: string;
  /** Name the terms as one phrase too. That matches no further pages, but BM25 rewards those that have it. */
  withPhrase?: boolean;
}

export function ftsExpression(query: Query, { columns, withPhrase }: ExpressionOptions = {}): string {
  const required: string[] = [];
  if (query.terms.length > 0) {
    const terms = allOf([...new Set(query.terms.map(phraseOf))]);
    const phrase = phraseOf({ text: query.terms.map(({ text }) => text).join(' '), prefix: false });
    // A cut word makes no phrase, and each mention of a prefix has FTS5 merge the lists of all its words again.
    const mayBePhrase = query.terms.length > 1 && !query.terms.some(({ prefix }) => prefix);
    const wanted = withPhrase && mayBePhrase ? allOf([terms, anyOf([terms, phrase])]) : terms;
    required.push(columns ? `({${columns}}: ${wanted})` : wanted);
  }
  for (const filters of filtersByName(query)) required.push(anyOf(filters.map(filterOf)));
  const wanted = allOf(required.length > 0 ? required : [quoted([EVERY_PAGE])]);
  const excluded = [...query.excludedTerms.map(phraseOf), ...query.excludedFilters.map(filterOf)];
  return excluded.length > 0 ? `${wanted} NOT ${anyOf(excluded)}` : wanted;
}
