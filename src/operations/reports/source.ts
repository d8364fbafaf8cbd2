// What every report reads, and how it is paged.

import type { UrlRecord } from '../../model/records.js';
import type { Database, SqlParameter } from '../../storage/database.js';
import type { LinkGraph } from '../../storage/graph/link-graph.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { CrawlReader } from '../../storage/store/reader.js';

export interface ReportSource {
  database: Database;
  reader: CrawlReader;
  segments: SegmentStore;
  /** Up to date. Only some reports need it, and the first call may have to build it. */
  graph(): Promise<LinkGraph>;
}

export interface SliceQuery {
  /** The number of the last URL that was looked at, or -1. */
  afterId: number;
  limit: number;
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

export function selectUrls(
  { database }: ReportSource,
  condition: string,
  { afterId, limit }: Pick<SliceQuery, 'afterId' | 'limit'>,
  parameters: readonly SqlParameter[] = [],
): Promise<UrlRecord[]> {
  const sql = `SELECT * FROM url WHERE id > ? AND ${condition} ORDER BY id LIMIT ?`;
  return database.all(sql, [afterId, ...parameters, limit]);
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}
