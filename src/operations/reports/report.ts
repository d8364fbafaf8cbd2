import { setImmediate } from 'node:timers/promises';
import { UsageError } from '../../model/errors.js';
import type { LinkGraph } from '../../storage/graph/link-graph.js';
import { latestOutlinks } from '../../storage/graph/outlinks.js';
import type { Storage } from '../../storage/storage.js';
import type { FragmentChecker } from './fragments.js';
import { REPORT_KINDS, type ReportKind } from './kind-names.js';
import { REPORTS, type ReportRows } from './kinds.js';
import { orphans } from './orphans.js';
import type { ReportSource, SliceQuery, SliceReader } from './source.js';

/** `id` is the URL's number. */
export type ReportRow<Kind extends ReportKind = ReportKind> = ReportRows[Kind] & { id: number };

export interface ReportOptions {
  /** The `next` of the page before. */
  after?: number | undefined;
  /** 50 by default, and 1,000 at most. */
  limit?: number | undefined;
  /** For `skipped`: only URLs with this reason. */
  reason?: string | undefined;
}

export interface ReportPage<Kind extends ReportKind = ReportKind> {
  rows: ReportRow<Kind>[];
  /** Null on the last page. */
  next: number | null;
}

const MAX_ROWS = 1000;
/** Each anchor costs the reading of a stored page, so a page of rows has few. */
const BRIEF = { maxReferrers: 20, maxAnchors: 3 };
const FULL = { maxReferrers: 1000, maxAnchors: 1000, limit: 200 };

function readerOf<Kind extends ReportKind>(kind: Kind): SliceReader<ReportRows[Kind]> {
  if (REPORT_KINDS.includes(kind)) return REPORTS[kind].read;
  throw new UsageError(`there is no report ${JSON.stringify(kind)}; choose from ${REPORT_KINDS.join(', ')}.`);
}

/** One row more than is wanted tells whether there is a next page. */
function pageOf<Kind extends ReportKind>(rows: ReportRow<Kind>[], limit: number): ReportPage<Kind> {
  return { rows: rows.slice(0, limit), next: rows.length > limit ? (rows[limit - 1]?.id ?? null) : null };
}

async function* slicesOf<Row>(source: ReportSource, read: SliceReader<Row>, query: SliceQuery) {
  for (let afterId: number | null = query.afterId; afterId !== null; await setImmediate()) {
    const slice = await read(source, { ...query, afterId });
    if (slice.rows.length > 0) yield slice.rows;
    afterId = slice.lastId;
  }
}

async function collect<Kind extends ReportKind>(
  source: ReportSource,
  read: SliceReader<ReportRows[Kind]>,
  { after, limit, reason }: ReportOptions & { after: number; limit: number },
): Promise<ReportPage<Kind>> {
  const rows: ReportRow<Kind>[] = [];
  for await (const slice of slicesOf(source, read, { ...BRIEF, afterId: after, limit: limit + 1, reason }))
    if (rows.push(...slice) > limit) break;
  return pageOf(rows, limit);
}

export class Reports {
  /** Finding orphans looks at every page in a sitemap, so the first `MAX_ROWS` are kept until the crawl changes. */
  private keptOrphans: { version: string; page: Promise<ReportPage<'orphans'>> } | undefined;
  private fragments: Promise<FragmentChecker> | undefined;

  constructor(
    private readonly storage: Storage,
    private readonly graph: LinkGraph,
  ) {}

  /** One page of a report, in order of discovery. */
  async page<Kind extends ReportKind>(
    kind: Kind,
    { after = -1, limit = 50, reason }: ReportOptions = {},
  ): Promise<ReportPage<Kind>> {
    const read = readerOf(kind);
    if (!Number.isInteger(limit) || limit < 1 || limit > MAX_ROWS) {
      throw new UsageError(`the limit must be a whole number from 1 to ${MAX_ROWS}.`);
    }
    if (!Number.isSafeInteger(after)) throw new UsageError('"after" must be the "next" of an earlier page.');
    if (reason !== undefined && kind !== 'skipped') throw new UsageError('"reason" is for the report "skipped".');
    if (kind === 'orphans') {
      const first = await this.firstOrphans();
      const rows = first.rows.filter(({ id }) => id > after);
      if (first.next === null || rows.length > limit) return pageOf(rows, limit) as ReportPage<Kind>;
    }
    return collect(this.source(), read, { after, limit, reason });
  }

  /** A whole report, a slice at a time. */
  stream<Kind extends ReportKind>(kind: Kind, reason?: string, afterId = -1): AsyncGenerator<ReportRow<Kind>[]> {
    return slicesOf(this.source(), readerOf(kind), { ...FULL, afterId, reason });
  }

  source(): ReportSource {
    const { database, reader, segments } = this.storage;
    let updated: Promise<LinkGraph> | undefined;
    const graph = () => (updated ??= this.graph.update().then(() => this.graph));
    const fragments = () =>
      (this.fragments ??= import('./fragments.js').then(({ FragmentChecker }) => new FragmentChecker(this.storage)));
    return { database, reader, segments, graph, fragments };
  }

  private async firstOrphans(): Promise<ReportPage<'orphans'>> {
    const { database, reader } = this.storage;
    const version = JSON.stringify([await latestOutlinks(database), await reader.counters()]);
    if (this.keptOrphans?.version === version) return this.keptOrphans.page;
    const page = collect<'orphans'>(this.source(), orphans, { after: -1, limit: MAX_ROWS });
    this.keptOrphans = { version, page };
    page.catch(() => (this.keptOrphans = undefined));
    return page;
  }
}
