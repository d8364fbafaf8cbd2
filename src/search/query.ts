// Reads what a user types. Nothing is a syntax error: what has no meaning is ordinary text.
import { foldToCharacters, wordsOf } from './embedded/fold.js';

/** A word, or words that must follow each other. */
export interface Term {
  text: string;
  /** The last word may go on. */
  prefix: boolean;
}

export type FilterName = (typeof FILTER_NAMES)[number];

export interface Filter {
  name: FilterName;
  value: string;
}

/** A page matches if it has every term and nothing that is excluded, and passes one filter of each name. */
export interface Query {
  terms: Term[];
  excludedTerms: Term[];
  filters: Filter[];
  excludedFilters: Filter[];
}

const FILTER_NAMES = ['site', 'type', 'subcollection'] as const;
const PART = /(-?)(?:(site|type|subcollection):(?=\S))?(?:["“”„]([^"“”„]*)["“”„]?(\*?)|([^\s"“”„]+))/gi;
const MAX_LENGTH = 1000;
const MAX_TERMS = 32;

export function parseQuery(text: string, filters: Partial<Record<FilterName, string | undefined>> = {}): Query {
  const query: Query = { terms: [], excludedTerms: [], filters: [], excludedFilters: [] };
  for (const [, minus, filter, phrase, star, word = ''] of text.slice(0, MAX_LENGTH).matchAll(PART)) {
    const value = phrase ?? word;
    // "--verbose" is something to look for.
    const excluded = minus !== '' && !word.startsWith('-');
    if (filter) {
      (excluded ? query.excludedFilters : query.filters).push({ name: filter.toLowerCase() as FilterName, value });
    } else if (wordsOf(foldToCharacters(value)).length > 0) {
      const terms = excluded ? query.excludedTerms : query.terms;
      if (terms.length < MAX_TERMS) terms.push({ text: value, prefix: star === '*' || value.endsWith('*') });
    }
  }
  for (const name of FILTER_NAMES) {
    const value = filters[name];
    if (!value) continue;
    // A filter that the caller sets is a limit, which the query's text must not widen.
    query.filters = [...query.filters.filter((filter) => filter.name !== name), { name, value }];
  }
  return query;
}

/** A page has to pass one filter of each list. */
export const filtersByName = ({ filters }: Query): Filter[][] =>
  [...new Set(filters.map(({ name }) => name))].map((name) => filters.filter((filter) => filter.name === name));

export function isEmptyQuery(query: Query): boolean {
  return Object.values(query).every((parts) => parts.length === 0);
}
