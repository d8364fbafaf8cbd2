import type { UrlRecord, UrlState } from '../../model/records.js';
import { withAliases } from './redirect-chains.js';
import { lastIdOf, type ReportSource, type Slice, type SliceQuery } from './source.js';

export interface OrphanRow {
  url: string;
  state: UrlState;
  status: number | null;
  title: string | null;
}

type Target = Pick<UrlRecord, 'id' | 'fingerprint'>;

/** Most listed pages are linked, so many are looked at for each row. */
const CANDIDATES = 2000;
/** The first few sources settle it for nearly every page. */
const FIRST_SOURCES = 2;

/** Those that no page links to. Sitemaps do not count, nor do pages that have gone or moved. */
async function unlinked<Row extends Target>(source: ReportSource, targets: readonly Row[]): Promise<Row[]> {
  const graph = await source.graph();
  const sql = "SELECT id FROM url WHERE id IN ? AND kind <> 'sitemap' AND state NOT IN ('gone', 'redirected')";
  let open = [...targets];
  for (const limitEach of [FIRST_SOURCES, Number.POSITIVE_INFINITY]) {
    const fingerprints = open.map((target) => target.fingerprint);
    const sources = await graph.sourcesOf(fingerprints, limitEach);
    const rows = await source.database.all<{ id: number }>(sql, [[...new Set([...sources.values()].flat())]]);
    const pages = new Set(rows.map((row) => row.id));
    open = open.filter(({ fingerprint }) => !sources.get(fingerprint)?.some((id) => pages.has(id)));
  }
  return open;
}

export async function orphans(source: ReportSource, { afterId, limit }: SliceQuery): Promise<Slice<OrphanRow>> {
  const listed = await source.database.all<Target>(
    `SELECT id, fingerprint FROM url WHERE id > ? AND in_sitemap = 1 AND seed = 0 AND state <> 'skipped'
      ORDER BY id LIMIT ${CANDIDATES}`,
    [afterId],
  );
  if (listed.length === 0) return { rows: [], lastId: null };
  const suspects = (await unlinked(source, listed)).slice(0, limit);
  const groups = await withAliases(source, await source.reader.records(suspects.map(({ id }) => id)));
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
