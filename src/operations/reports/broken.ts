import type { UrlRecord } from '../../model/records.js';
import { soft404s } from '../../storage/queries/soft-404s.js';
import { followRedirects, REDIRECTED, withAliases } from './redirect-chains.js';
import { findReferrers, type Referrers } from './referrers.js';
import { lastIdOf, type ReportSource, type Slice, type SliceQuery, selectUrls } from './source.js';

export interface BrokenRow extends Referrers {
  url: string;
  /** Null when there was no answer. */
  status: number | null;
  reason: string;
  detail: string | null;
}

/** These say nothing about the link: the fault is on our side, or we were told to stay away. */
const NO_EVIDENCE = ['proxy', 'descriptors', 'plugin', 'worker', 'throttled', 'robots-unreachable', 'private-address'];
const BROKEN_SKIPS = ['redirect-limit', 'cannot-open'];
const LOOP = { reason: 'redirect-loop', detail: 'its redirects lead back to it' };
const SOFT_404 = { reason: 'soft-404', detail: 'it reads as a "not found" page' };

/** Redirects to a URL that redirects in turn. */
const LONG_REDIRECTS = `SELECT u.* FROM ${REDIRECTED} AND v.url_id > ? AND u.guess = 0
  AND v.redirect_to IN (SELECT u.url FROM ${REDIRECTED}) ORDER BY v.url_id LIMIT ?`;

/** One query for each way to be broken, so that each can use its own index. */
async function candidates(source: ReportSource, query: SliceQuery): Promise<UrlRecord[]> {
  const counters = await source.reader.counters();
  const select = (condition: string, reasons: string[]): Promise<UrlRecord[]> =>
    selectUrls(source, `${condition} AND guess = 0`, query, [reasons]);
  const lists = await Promise.all([
    select("state IN ('gone', 'failed') AND reason NOT IN ?", NO_EVIDENCE),
    counters['state:deferred']
      ? select("wait = 'next-run' AND state = 'deferred' AND reason NOT IN ?", NO_EVIDENCE)
      : [],
    BROKEN_SKIPS.some((reason) => counters[`skip:${reason}`])
      ? select("state = 'skipped' AND reason IN ?", BROKEN_SKIPS)
      : [],
    source.database.all<UrlRecord>(LONG_REDIRECTS, [query.afterId, query.limit]),
    soft404s(source.database, query).then((records) => records.map((record) => ({ ...record, ...SOFT_404 }))),
  ]);
  return lists
    .flat()
    .sort((a, b) => a.id - b.id)
    .slice(0, query.limit);
}

/** A loop is named once, by the member that the crawl met first. */
async function loopHeads(source: ReportSource, records: readonly UrlRecord[]): Promise<UrlRecord[]> {
  const chains = await followRedirects(
    source,
    records.map((record) => record.url),
  );
  const heads: UrlRecord[] = [];
  for (const [i, record] of records.entries()) {
    const chain = chains[i];
    if (!chain?.loop || chain.hops.at(-1)?.url !== record.url) continue;
    const members = await source.reader.lookUp(chain.hops.map((hop) => hop.url));
    if (members.every((member) => member.guess || member.id >= record.id)) heads.push({ ...record, ...LOOP });
  }
  return heads;
}

export async function brokenLinks(source: ReportSource, query: SliceQuery): Promise<Slice<BrokenRow>> {
  const all = await candidates(source, query);
  const redirected = all.filter(({ state }) => state === 'redirected');
  const records = [...all.filter(({ state }) => state !== 'redirected'), ...(await loopHeads(source, redirected))];
  records.sort((a, b) => a.id - b.id);
  const groups = await withAliases(source, records);
  const referrers = await findReferrers(source, groups, query);
  const rows = (await source.reader.describe(records)).flatMap(({ record, visit }, i) => {
    const { id, url, reason, detail } = record;
    const linking = referrers[i];
    // Once the last link to it has been mended, it is no broken link.
    const isWanted = linking?.referrers.length || groups[i]?.some((alias) => alias.referrerId === null);
    if (!linking || !isWanted) return [];
    return { id, url, status: visit?.status ?? null, reason: reason ?? record.state, detail, ...linking };
  });
  return { rows, lastId: lastIdOf(all, query.limit) };
}
