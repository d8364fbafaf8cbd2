// Pages are split into words here, not by PostgreSQL's parser, so that a query finds the same pages on either store.
import { setImmediate } from 'node:timers/promises';
import type { SqlParameter, Statements } from '../../storage/database.js';
import { encodeArray } from '../../storage/postgres/arrays.js';
import type { PostgresDatabase } from '../../storage/postgres/database.js';
import { type Filter, filtersByName, type Query } from '../query.js';
import type { Matches, SearchBatch, SearchIndex, SearchPage } from '../search-index.js';
import { EVERY_PAGE, facetsOf, filterPhrases } from './facets.js';
import { foldToPairs } from './fold.js';
import { type Phrase, phraseOfTerm } from './fts-expression.js';
import { encodeTsvector, storedWord, wordLines } from './tsvector.js';

/** The server stores these while the next are being encoded. */
const PAGES_AT_ONCE = 16;
/** Of more matches than this, those nearest the seeds and those with the terms in the title are ranked. */
const MAX_RANKED = 10_000;
const RANK = "ts_rank('{0.08, 0, 0.33, 1}', words, ?::tsquery, 1)";

/** Folded words hold no quote or backslash. */
const lexeme = (word: string): string => `'${storedWord(word)}'`;

/** Those of the facets, the title, the headings and the body. */
const WEIGHTS = ['C', 'A', 'B', 'D'] as const;

function linesOf({ url, mediaType, subcollections, title, headings, body }: SearchPage): Buffer {
  const texts = [facetsOf(url, mediaType, subcollections), ...[title, headings, body].map(foldToPairs)];
  return wordLines(texts.map((text) => Buffer.from(text)));
}

async function insertPages(statements: Statements, pages: readonly SearchPage[]): Promise<void> {
  const folded = pages.map(linesOf);
  const vectors = folded.map((lines) => encodeTsvector(lines, WEIGHTS));
  await statements.run('INSERT INTO search_page SELECT * FROM unnest(?::int8[], ?::tsvector[], ?::text[])', [
    pages.map(({ urlId }) => urlId),
    encodeArray('tsvector', vectors),
    encodeArray('text', folded),
  ]);
}

function tsquery({ words, prefix }: Phrase, operator: string, weight = ''): string {
  const marks = (i: number): string => (prefix && i === words.length - 1 ? '*' : '') + weight;
  return words.map((word, i) => lexeme(word) + (marks(i) && `:${marks(i)}`)).join(operator);
}

/** PostgreSQL forgets positions past the 16,383rd word, so the order of a phrase's words is checked in the text. */
function conditionOf(query: Query): { sql: string; parameters: SqlParameter[] } {
  const parameters: SqlParameter[] = [];
  const has = (phrase: Phrase): string => {
    parameters.push(tsquery(phrase, '&'));
    if (phrase.words.length === 1) return 'words @@ ?::tsquery';
    parameters.push(` ${phrase.words.join(' ')}${phrase.prefix ? '' : ' '}`);
    return '(words @@ ?::tsquery AND strpos(folded, ?) > 0)';
  };
  const hasWords = (words: string[]): string => has({ words, prefix: false });
  const passes = (filter: Filter): string => `(${filterPhrases(filter).map(hasWords).join(' AND ')})`;
  const parts = [
    ...(query.terms.length > 0 ? query.terms.map(phraseOfTerm).map(has) : [hasWords([EVERY_PAGE])]),
    ...filtersByName(query).map((filters) => `(${filters.map(passes).join(' OR ')})`),
    ...query.excludedTerms.map((term) => `NOT ${has(phraseOfTerm(term))}`),
    ...query.excludedFilters.map((filter) => `NOT ${passes(filter)}`),
  ];
  return { sql: parts.join(' AND '), parameters };
}

async function positionOf(statements: Pick<Statements, 'all'>, stamp: string): Promise<number> {
  const sql = 'SELECT position FROM search_progress WHERE stamp = ?';
  return (await statements.all<{ position: number }>(sql, [stamp]))[0]?.position ?? 0;
}

/** The built-in search of a crawl on PostgreSQL: a GIN index that every machine shares. */
export class PostgresIndex implements SearchIndex {
  constructor(private readonly database: PostgresDatabase) {}

  position(stamp: string): Promise<number> {
    return positionOf(this.database, stamp);
  }

  async write({ stamp, from, to, upserts, deletes }: SearchBatch): Promise<void> {
    const ids = upserts.map(({ urlId }) => urlId);
    await this.database.transaction('search', async (statements) => {
      if ((await positionOf(statements, stamp)) !== from) return;
      // Enough to merge the index's list of pending entries in one pass.
      await statements.run("SET LOCAL work_mem = '64MB'");
      if (from === 0) await statements.run('DELETE FROM search_page');
      await statements.run('DELETE FROM search_page WHERE url_id IN ?', [[...deletes, ...ids]]);
      for (let start = 0; start < upserts.length; start += PAGES_AT_ONCE) {
        await insertPages(statements, upserts.slice(start, start + PAGES_AT_ONCE));
        await setImmediate();
      }
      await statements.run('DELETE FROM search_progress');
      await statements.insert('search_progress', [{ stamp, position: to }]);
    });
  }

  async find(query: Query, limit: number): Promise<Matches> {
    const { sql, parameters } = conditionOf(query);
    const phrases = query.terms.map(phraseOfTerm);
    const anyTerm = phrases.map((phrase) => tsquery(phrase, '|')).join('|') || lexeme(EVERY_PAGE);
    const inTitle = phrases.map((phrase) => tsquery(phrase, '&', 'A')).join('&') || lexeme(EVERY_PAGE);
    const rows = await this.database.all<Matches['best'][number] & { total: number }>(
      `SELECT url_id, count(*) OVER () AS total, CASE
          WHEN row_number() OVER (ORDER BY url_id) <= ${MAX_RANKED} OR words @@ ?::tsquery THEN ${RANK} ELSE 0 END AS score
        FROM (SELECT url_id, words FROM search_page WHERE ${sql} OFFSET 0) matched ORDER BY score DESC, url_id LIMIT ?`,
      [inTitle, anyTerm, ...parameters, Math.max(1, limit)],
    );
    return { total: rows[0]?.total ?? 0, best: rows.slice(0, limit).map(({ urlId, score }) => ({ urlId, score })) };
  }

  clear(): Promise<void> {
    return this.database.transaction('search', (statements) => statements.run('TRUNCATE search_page, search_progress'));
  }

  /** The connections are the crawl's. */
  async close(): Promise<void> {}
}
