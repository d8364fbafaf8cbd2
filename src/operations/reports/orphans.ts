import type { UrlRecord } from '../../model/records.js';
import { withAliases } from '../../storage/queries/redirects.js';
import { lastIdOf, livePageIds, sitemapUrls } from '../../storage/queries/reports.js';
import type { ReportSource, SliceQuery } from './source.js';

type Target = Pick<UrlRecord, 'id' | 'fingerprint'>;

/** Most listed pages are linked, so many are looked at for each row. */
const CANDIDATES = 2000;
/** The first few sources settle it for nearly every page. */
const FIRST_SOURCES = 2;

/** Those that no page links to. Sitemaps do not count, nor do pages that have gone or moved. */
async function unlinked<Row extends Target>(source: ReportSource, targets: readonly Row[]): Promise<Row[]> {
  const graph = await source.graph();
  let open = [...targets];
  for (const limitEach of [FIRST_SOURCES, Number.POSITIVE_INFINITY]) {
    const fingerprints = open.map((target) => target.fingerprint);
    const sources = await graph.sourcesOf(fingerprints, limitEach);
    const pages = await livePageIds(source.database, [...new Set([...sources.values()].flat())]);
    open = open.filter(({ fingerprint }) => !sources.get(fingerprint)?.some((id) => pages.has(id)));
  }
  return open;
}

export async function orphans(source: ReportSource, { afterId, limit }: SliceQuery) {
  const listed = await sitemapUrls(source.database, { afterId, limit: CANDIDATES });
  if (listed.length === 0) return { rows: [], lastId: null };
  const suspects = (await unlinked(source, listed)).slice(0, limit);
  const groups = await withAliases(source.database, await source.reader.records(suspects.map(({ id }) => id)));
  const lonely = new Set(await unlinked(source, groups.flat()));
  const records = groups.flatMap((group) => (group.every((alias) => lonely.has(alias)) && group[0]) || []);
  const rows = (await source.reader.describe(records)).map(({ record: { id, url, state }, visit }) => ({
    id,
    url,
    state,
    status: visit?.status ?? null,
    title: visit?.title ?? null,
  }));
  return { rows, lastId: lastIdOf(suspects, limit) ?? lastIdOf(listed, CANDIDATES) };
}
