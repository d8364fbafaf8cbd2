// Searching a crawl in the server that it was sent to.
import type { Settings } from '../../config/schema.js';
import { fingerprintOf } from '../../formats/url/fingerprint.js';
import { DraglineError } from '../../model/errors.js';
import type { Outbox } from '../../storage/store/outbox.js';
import type { Query } from '../query.js';
import type { Matches } from '../search-index.js';
import type { FieldMapper } from './field-mapping.js';
import { planSearch, type SearchFields } from './search-plan.js';
import type { Searcher, SearchPlan, ServerLayout } from './searcher.js';
import { ServerError } from './server.js';

const WEIGHTS = { title: 3, 'metatag.description': 1.5, 'metatag.keywords': 1.5, content: 1 };
const MAX_REQUEST_SIZE = 2000;
/** A shared index may hold any number of matches from other sources. */
const MAX_FOREIGN = 10_000;
const TOO_MANY_WORDS = /too.?many.*clauses|maxClauseCount/i;

export class ServerSearch {
  constructor(
    private readonly searcher: Searcher,
    private readonly map: FieldMapper,
    private readonly settings: Settings['index'],
    private readonly outbox: Outbox,
  ) {}

  async find(query: Query, limit: number): Promise<Matches> {
    const fields = this.fieldsIn(await this.searcher.layout());
    const lacks = (field: string): never => {
      const cause = 'Either "dragline index" has yet to fill it, or the mapping leaves that field out.';
      throw new DraglineError(`${this.searcher.url} has no "${field}" field to search. ${cause}`);
    };
    const run = (loose: boolean): Promise<Matches> =>
      this.collect(planSearch(query, fields, { loose, lacks }), fields.id, limit);
    return run(false).catch((error: unknown) => {
      // A cut word in a phrase becomes a list of all that it may be, and the server limits that list.
      if (error instanceof ServerError && TOO_MANY_WORDS.test(error.reason)) return run(true);
      throw error;
    });
  }

  private fieldsIn({ typeOf, key }: ServerLayout): SearchFields {
    const find = (source: string, type: 'text' | 'exact'): string | undefined =>
      [...this.map({ urlId: 0, id: '', fields: { [source]: '' } }).keys()].find((name) => typeOf(name) === type);
    return {
      text: Object.entries(WEIGHTS).flatMap(([source, weight]) => {
        const field = find(source, 'text');
        return field ? { field, weight } : [];
      }),
      id: key ?? find('id', 'exact'),
      host: find('host', 'exact'),
      type: find('type', 'exact'),
      subcollections: this.settings.subcollections.map(({ name, field }) => ({
        name,
        field: find(field, 'exact') ?? find(field, 'text'),
      })),
    };
  }

  /** Passes over the documents that are not, or no longer, pages of this crawl. */
  private async collect(plan: SearchPlan, idField: string | undefined, limit: number): Promise<Matches> {
    const best: Matches['best'] = [];
    let foreign = 0;
    for (let cursor: unknown; ; ) {
      const size = Math.min(MAX_REQUEST_SIZE, limit - best.length + foreign);
      const { total, matches, cursor: next } = await this.searcher.search({ plan, idField, size, cursor });
      const rows = await this.outbox.ofFingerprints(matches.map(({ url }) => fingerprintOf(url)));
      const ids = new Map(rows.filter((row) => row.captureId !== null).map(({ url, urlId }) => [url, urlId]));
      for (const { url, score } of matches) {
        const urlId = ids.get(url);
        if (urlId === undefined) foreign++;
        else best.push({ urlId, score });
      }
      const isDone = matches.length < size || best.length >= limit || foreign >= MAX_FOREIGN;
      if (isDone) return { total: Math.max(best.length, total - foreign), best: best.slice(0, limit) };
      cursor = next;
    }
  }
}
