// A query in terms of a search server's fields. Each server's module only spells it out.
import { mediaTypesOf, siteOf } from '../embedded/facets.js';
import { type Filter, filtersByName, type Query, type Term } from '../query.js';
import { type Condition, escapeSymbols, type SearchPlan } from './searcher.js';

/** Where the parts of a page are on the server. One that it lacks is undefined. */
export interface SearchFields {
  text: { field: string; weight: number }[];
  id: string | undefined;
  host: string | undefined;
  type: string | undefined;
  subcollections: { name: string; field: string | undefined }[];
}

/** OpenSearch's default limit. */
const MAX_PATTERN_LENGTH = 1000;
const SINGLE = '[\\p{sc=Han}\\p{sc=Hira}]';
const RUN = `(?:(?!${SINGLE})[\\p{L}\\p{N}\\p{M}_])+`;
const JOINER = "(?<=\\p{L})[.:'’](?=\\p{L})|(?<=\\p{N})[.,](?=\\p{N})";
/** A prefix is not split by the server, so this follows Lucene's standard tokenizer. */
const WORD = new RegExp(`${SINGLE}|${RUN}(?:(?:${JOINER})${RUN})*`, 'gu');
const WHOLE_WORD = new RegExp(SINGLE, 'u');

const anyOf = (parts: Condition[]): Condition => ({ type: 'any', parts });

const inAnyCase = (text: string): string =>
  escapeSymbols(text).replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);

function termCondition({ text, prefix }: Term, fields: SearchFields, loose: boolean): Condition {
  const words = text.toLowerCase().match(WORD) ?? [];
  const last = words.at(-1);
  const inField = ({ field, weight }: SearchFields['text'][number]): Condition => {
    const phrase = (text: string): Condition => ({ type: 'phrase', field, text, weight });
    const start = (words: string[]): Condition => ({ type: 'prefix', field, words, weight });
    if (!prefix || last === undefined || WHOLE_WORD.test(last)) return phrase(text);
    if (!loose || words.length === 1) return start(words);
    return { type: 'all', parts: [phrase(words.slice(0, -1).join(' ')), start([last])] };
  };
  return anyOf(fields.text.map(inField));
}

function filterCondition({ name, value }: Filter, fields: SearchFields, lacks: (field: string) => never): Condition {
  const matching = (field: string, ...patterns: string[]): Condition => {
    const pattern = patterns.find(({ length }) => length <= MAX_PATTERN_LENGTH);
    return pattern === undefined ? anyOf([]) : { type: 'pattern', field, pattern };
  };
  if (name === 'subcollection') {
    const named = fields.subcollections.filter((one) => one.name.toLowerCase() === value.toLowerCase());
    // The field is declared with the first page that has it.
    return anyOf(named.flatMap(({ name, field }) => (field ? { type: 'value', field, value: name } : [])));
  }
  if (name === 'type') {
    const types = mediaTypesOf(value).map(escapeSymbols).join('|');
    return matching(fields.type ?? lacks('type'), `${types}|.*\\/${escapeSymbols(value.toLowerCase())}`);
  }
  const site = siteOf(value);
  if (!site) return anyOf([]);
  const host = `([^\\/]*\\.)?${escapeSymbols(site.host)}`;
  // There are far fewer hosts than URLs for the server to go through.
  if (site.segments.length === 0 && fields.host) return matching(fields.host, host);
  const path = site.segments.map((segment) => `/${segment}`).join('');
  const urlWith = (path: string): string => `https?\\:\\/\\/${host}(\\:[0-9]+)?${path}([\\/\\?].*)?`;
  return matching(fields.id ?? lacks('id'), urlWith(inAnyCase(path)), urlWith(escapeSymbols(path)));
}

export interface PlanOptions {
  /** The cut word at the end of a phrase may be anywhere in the field. */
  loose: boolean;
  /** Called when the query needs a field that the server lacks. */
  lacks(field: string): never;
}

export function planSearch(query: Query, fields: SearchFields, { loose, lacks }: PlanOptions): SearchPlan {
  const ofTerm = (term: Term): Condition =>
    fields.text.length > 0 ? termCondition(term, fields, loose) : lacks('content');
  const ofFilter = (filter: Filter): Condition => filterCondition(filter, fields, lacks);
  const { terms } = query;
  const mayBePhrase = terms.length > 1 && !terms.some(({ prefix }) => prefix);
  return {
    required: terms.map(ofTerm),
    preferred: mayBePhrase ? [ofTerm({ text: terms.map(({ text }) => text).join(' '), prefix: false })] : [],
    filters: filtersByName(query).map((filters) => anyOf(filters.map(ofFilter))),
    excluded: [...query.excludedTerms.map(ofTerm), ...query.excludedFilters.map(ofFilter)],
  };
}
