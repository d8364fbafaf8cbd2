// What every report reads, and how it is paged.

import type { Database } from '../../storage/database.js';
import type { LinkGraph } from '../../storage/graph/link-graph.js';
import type { UrlRange } from '../../storage/queries/reports.js';
import type { Storage } from '../../storage/storage.js';

export interface ReportSource extends Pick<Storage, 'database' | 'reader' | 'segments'> {
  /** Up to date. Only some reports need it, and the first call may have to build it. */
  graph(): Promise<LinkGraph>;
}

export interface SliceQuery extends UrlRange {
  /** For `skipped`. */
  reason?: string | undefined;
  /** For `broken`: referrers to name for each URL, and how many of them to read for their anchor text. */
  maxReferrers: number;
  maxAnchors: number;
}

/** It may have no rows and still not be the last. */
export interface Slice<Row> {
  rows: (Row & { id: number })[];
  /** Null at the end. */
  lastId: number | null;
}

export type SliceReader<Row> = (source: ReportSource, query: SliceQuery) => Promise<Slice<Row>>;

export function lastIdOf(candidates: readonly { id: number }[], limit: number): number | null {
  return candidates[limit - 1]?.id ?? null;
}

/** For a report that is one query. */
export function listing<Row>(
  select: (database: Database, query: SliceQuery) => Promise<Slice<Row>['rows']>,
): SliceReader<Row> {
  return async ({ database }, query) => {
    const rows = await select(database, query);
    return { rows, lastId: lastIdOf(rows, query.limit) };
  };
}
