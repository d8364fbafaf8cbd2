// The reports that are little more than one query.
import type { Change, UrlState } from '../../model/records.js';
import { followRedirects, REDIRECTED, type RedirectChain } from './redirect-chains.js';
import { isoTime, lastIdOf, type ReportSource, type Slice, type SliceQuery, selectUrls } from './source.js';

export interface RedirectRow extends RedirectChain {
  url: string;
  status: number | null;
  /** Where the chain ends, and what became of that. */
  target: string;
  targetState: UrlState;
  targetStatus: number | null;
}

export interface SkippedRow {
  url: string;
  reason: string;
  detail: string | null;
  referrer: string | null;
}

export interface TrapRow {
  pattern: string;
  /** URLs that were cut off. */
  count: number;
  /** The first of them. */
  url: string;
}

export interface ChangeRow {
  url: string;
  change: Change;
  title: string | null;
  changedAt: string;
}

export async function redirects(source: ReportSource, { afterId, limit }: SliceQuery): Promise<Slice<RedirectRow>> {
  const starts = await source.database.all<{ id: number; url: string; status: number | null }>(
    `SELECT u.id, u.url, v.status FROM ${REDIRECTED} AND v.url_id > ? AND u.guess = 0 ORDER BY v.url_id LIMIT ?`,
    [afterId, limit],
  );
  const urls = starts.map((start) => start.url);
  const chains = await followRedirects(source, urls);
  const rows = starts.flatMap((start, i) => {
    const [chain, end] = [chains[i], chains[i]?.hops.at(-1)];
    return chain && end
      ? { ...start, target: end.url, targetState: end.state, targetStatus: end.status, ...chain }
      : [];
  });
  return { rows, lastId: lastIdOf(starts, limit) };
}

export async function skipped(source: ReportSource, query: SliceQuery): Promise<Slice<SkippedRow>> {
  const records = await (query.reason === undefined
    ? selectUrls(source, "state = 'skipped'", query)
    : selectUrls(source, "state = 'skipped' AND reason = ?", query, [query.reason]));
  const rows = (await source.reader.describe(records)).map(({ record: { id, url, reason, detail }, referrer }) => ({
    id,
    url,
    reason: reason ?? '',
    detail,
    referrer,
  }));
  return { rows, lastId: lastIdOf(records, query.limit) };
}

/** A group's number is that of its first URL. */
export async function traps(source: ReportSource, { afterId, limit }: SliceQuery): Promise<Slice<TrapRow>> {
  if (!(await source.reader.counters())['skip:trap']) return { rows: [], lastId: null };
  const rows = await source.database.all<TrapRow & { id: number }>(
    `SELECT t.id, coalesce(t.detail, '') AS pattern, t.count, u.url
      FROM (SELECT min(id) AS id, detail, count(*) AS count FROM url
        WHERE state = 'skipped' AND reason = 'trap' GROUP BY detail) t
      JOIN url u ON u.id = t.id WHERE t.id > ? ORDER BY t.id LIMIT ?`,
    [afterId, limit],
  );
  return { rows, lastId: lastIdOf(rows, limit) };
}

export async function changes(source: ReportSource, { afterId, limit }: SliceQuery): Promise<Slice<ChangeRow>> {
  const run = await source.reader.latestRun();
  const rows = await source.database.all<Omit<ChangeRow, 'changedAt'> & { id: number; changedAt: number }>(
    `SELECT u.id, u.url, v.change, v.title, v.changed_at FROM visit v JOIN url u ON u.id = v.url_id
      WHERE v.url_id > ? AND v.change_run = ? AND u.kind NOT IN ('script', 'sitemap') ORDER BY v.url_id LIMIT ?`,
    [afterId, run?.id ?? -1, limit],
  );
  return { rows: rows.map((row) => ({ ...row, changedAt: isoTime(row.changedAt) })), lastId: lastIdOf(rows, limit) };
}
