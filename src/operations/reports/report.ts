import { setImmediate } from 'node:timers/promises';
import { UsageError } from '../../model/errors.js';
import { linkGraph } from '../../storage/graph/open-graph.js';
import { latestOutlinks } from '../../storage/graph/outlinks.js';
import type { Storage } from '../../storage/storage.js';
import { brokenLinks } from './broken.js';
import { duplicates } from './duplicates.js';
import { REPORT_KINDS, type ReportKind, type ReportRows } from './kinds.js';
import { changes, redirects, skipped, traps } from './listings.js';
import { orphans } from './orphans.js';
import type { ReportSource, SliceReader } from './source.js';

export { REPORT_KINDS, type ReportKind };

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

const READERS: { [Kind in ReportKind]: SliceReader<ReportRows[Kind]> } = {
  broken: brokenLinks,
  redirects,
  duplicates,
  skipped,
  traps,
  orphans,
  changes,
};

/** Finding orphans looks at every page in a sitemap, so the first `MAX_ROWS` are kept until the crawl changes. */
const keptOrphans = new WeakMap<Storage, { version: string; page: Promise<ReportPage<'orphans'>> }>();

export function reportSource(storage: Storage): ReportSource {
  const { database, reader, segments } = storage;
  let updated: Promise<void> | undefined;
  const graph: ReportSource['graph'] = async () => {
    updated ??= linkGraph(storage).update();
    await updated;
    return linkGraph(storage);
  };
  return { database, reader, segments, graph };
}

function readerOf<Kind extends ReportKind>(kind: Kind): SliceReader<ReportRows[Kind]> {
  if (REPORT_KINDS.includes(kind)) return READERS[kind];
  throw new UsageError(`there is no report ${JSON.stringify(kind)}; choose from ${REPORT_KINDS.join(', ')}.`);
}

/** One page of a report, in order of discovery. Call `closeGraph` before closing the storage. */
export async function reportRows<Kind extends ReportKind>(
  storage: Storage,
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
    const first = await firstOrphans(storage);
    const rows = first.rows.filter(({ id }) => id > after);
    if (first.next === null || rows.length > limit) return pageOf(rows, limit) as ReportPage<Kind>;
  }
  return collect(reportSource(storage), read, { after, limit, reason });
}

async function firstOrphans(storage: Storage): Promise<ReportPage<'orphans'>> {
  const version = JSON.stringify([await latestOutlinks(storage.database), await storage.reader.counters()]);
  const kept = keptOrphans.get(storage);
  if (kept?.version === version) return kept.page;
  const page = collect<'orphans'>(reportSource(storage), orphans, { after: -1, limit: MAX_ROWS });
  keptOrphans.set(storage, { version, page });
  page.catch(() => keptOrphans.delete(storage));
  return page;
}

/** One row more than is wanted tells whether there is a next page. */
function pageOf<Kind extends ReportKind>(rows: ReportRow<Kind>[], limit: number): ReportPage<Kind> {
  return { rows: rows.slice(0, limit), next: rows.length > limit ? (rows[limit - 1]?.id ?? null) : null };
}

async function collect<Kind extends ReportKind>(
  source: ReportSource,
  read: SliceReader<ReportRows[Kind]>,
  { after, limit, reason }: ReportOptions & { after: number; limit: number },
): Promise<ReportPage<Kind>> {
  const rows: ReportRow<Kind>[] = [];
  for (let afterId: number | null = after; afterId !== null && rows.length <= limit; await setImmediate()) {
    const slice = await read(source, { ...BRIEF, afterId, limit: limit + 1, reason });
    rows.push(...slice.rows);
    afterId = slice.lastId;
  }
  return pageOf(rows, limit);
}

/** A whole report, a slice at a time. */
export async function* streamReport<Kind extends ReportKind>(
  storage: Storage,
  kind: Kind,
  { reason }: Pick<ReportOptions, 'reason'> = {},
): AsyncGenerator<ReportRow<Kind>[]> {
  const read = readerOf(kind);
  const source = reportSource(storage);
  for (let afterId: number | null = -1; afterId !== null; ) {
    const slice = await read(source, { ...FULL, afterId, reason });
    if (slice.rows.length > 0) yield slice.rows;
    afterId = slice.lastId;
  }
}
