import { CacheFile } from '../../storage/sqlite/cache-file.js';
import type { Connection } from '../../storage/sqlite/driver.js';
import type { Query } from '../query.js';
import type { Matches, SearchBatch, SearchIndex } from '../search-index.js';
import { facetsOf } from './facets.js';
import { foldToPairs } from './fold.js';
import { ftsExpression } from './fts-expression.js';

const LAYOUT = {
  version: 1,
  // A batch fits the hash table, so it becomes one segment. Merging 16 at a time rewrites each entry less often.
  schema: `CREATE VIRTUAL TABLE page USING fts5(title, headings, body, facets,
      content = '', contentless_delete = 1, tokenize = 'ascii');
    INSERT INTO page (page, rank) VALUES ('hashsize', 33554432), ('automerge', 16), ('crisismerge', 48),
      ('pgsz', 16300)`,
};
const SCORED = 'SELECT rowid AS urlId, -bm25(page, 12, 4, 1, 0) AS score FROM page WHERE page MATCH ?';
const BEST_FIRST = 'ORDER BY score DESC, rowid LIMIT ?';
/** BM25 takes microseconds a page, so of more matches than this only the likeliest are scored. */
const MAX_SCORED = 10_000;
const CANDIDATES_EACH = 1000;

/** The pages that have the terms in their title or headings, and those nearest the seeds. */
function likeliest(connection: Connection, query: Query): number[] {
  const first = connection.prepare<[string], number>(`SELECT rowid FROM page(?) LIMIT ${CANDIDATES_EACH}`).pluck();
  const prominent = first.all(ftsExpression(query, { columns: 'title headings' }));
  const titled = prominent.length < CANDIDATES_EACH ? [] : first.all(ftsExpression(query, { columns: 'title' }));
  return [...new Set([...titled, ...prominent, ...first.all(ftsExpression(query))])];
}

function find(connection: Connection, query: Query, limit: number): Matches {
  const select = (sql: string, ...parameters: unknown[]): Matches['best'] =>
    connection.prepare<unknown[], Matches['best'][number]>(sql).all(...parameters);
  const expression = ftsExpression(query);
  const total = connection.prepare('SELECT count(*) FROM page(?)').pluck().get(expression) as number;
  if (total <= MAX_SCORED) {
    return { total, best: select(`${SCORED} ${BEST_FIRST}`, ftsExpression(query, { withPhrase: true }), limit) };
  }
  const candidates = likeliest(connection, query);
  const list = JSON.stringify(candidates);
  // The plus keeps this one scan. A look-up for each row would work out every term's frequency again.
  const among = 'AND rowid <= ? AND +rowid IN (SELECT value FROM json_each(?))';
  const best = select(`${SCORED} ${among} ${BEST_FIRST}`, expression, BigInt(Math.max(...candidates)), list, limit);
  if (best.length === limit) return { total, best };
  const others = 'SELECT rowid AS urlId, 0 AS score FROM page(?) WHERE +rowid NOT IN (SELECT value FROM json_each(?))';
  return { total, best: best.concat(select(`${others} LIMIT ?`, expression, list, limit - best.length)) };
}

function apply(connection: Connection, { from, upserts, deletes }: SearchBatch): void {
  if (from === 0) connection.exec("INSERT INTO page (page) VALUES ('delete-all')");
  const remove = connection.prepare('DELETE FROM page WHERE rowid = ?');
  const put = connection.prepare('REPLACE INTO page (rowid, title, headings, body, facets) VALUES (?, ?, ?, ?, ?)');
  // FTS5 writes out a segment whenever a row id is lower than the one before. A plain number would be bound as a float.
  for (const urlId of deletes.toSorted((a, b) => a - b)) remove.run(BigInt(urlId));
  for (const page of upserts.toSorted((a, b) => a.urlId - b.urlId)) {
    const facets = facetsOf(page.url, page.mediaType, page.subcollections);
    put.run(BigInt(page.urlId), foldToPairs(page.title), foldToPairs(page.headings), foldToPairs(page.body), facets);
  }
}

/** The embedded index: SQLite's FTS5, without a copy of the text, in a file of its own. */
export class FtsIndex implements SearchIndex {
  private readonly file: CacheFile;

  constructor(path: string) {
    this.file = new CacheFile(path, LAYOUT);
  }

  async position(stamp: string): Promise<number> {
    return this.file.position('outbox', stamp);
  }

  async write(batch: SearchBatch): Promise<void> {
    const from = { stamp: batch.stamp, position: batch.from };
    this.file.advance('outbox', from, batch.to, (connection) => apply(connection, batch));
  }

  async find(query: Query, limit: number): Promise<Matches> {
    return this.file.read((connection) => find(connection, query, limit));
  }

  async clear(): Promise<void> {
    this.file.remove();
  }

  async close(): Promise<void> {
    this.file.close();
  }
}
