// Takes out the URLs that spell out a secret. Unlike `remove`, it leaves no rule behind, which would hold the secret.
import { fingerprintOf, originOf } from '../../formats/url/fingerprint.js';
import { PLACEHOLDER } from '../../formats/url/query-secrets.js';
import type { UrlRecord } from '../../model/records.js';
import type { Database } from '../database.js';
import { queued } from '../policy/next-state.js';
import { REMOVED } from '../policy/removal.js';
import { scan } from '../slices.js';
import type { StatePolicy } from '../store/crawl-store.js';
import { writeMetas } from '../store/meta.js';
import { WorkingSet } from '../store/working-set.js';
import { removeUrls, UNERASED } from './removals.js';

const SHOWED_SECRET = "it showed a seed's secret";

/** The other pages of these origins may quote the secret, so they are fetched in full again. */
async function refetch(
  database: Database,
  origins: ReadonlySet<string>,
  shows: (url: string) => boolean,
  policy: StatePolicy,
): Promise<void> {
  for await (const records of scan<UrlRecord>(database, 'url', "state IN ('fetched', 'redirected')")) {
    const ids = records.filter(({ url }) => origins.has(originOf(url))).map(({ id }) => id);
    if (ids.length === 0) continue;
    await database.write(async (statements) => {
      const set = new WorkingSet(statements);
      for (const entry of await set.loadVisited('url_id IN ?', [ids])) {
        const { record, visit } = entry;
        const representative = record.representative && shows(record.representative) ? null : record.representative;
        entry.record = queued({ ...record, representative }, policy);
        entry.visit = visit && { ...visit, etag: null, lastModified: null };
      }
      await set.save();
    });
  }
}

/** Returns whether there were any. */
export async function removeSecretUrls(
  database: Database,
  shows: (url: string) => boolean,
  policy: StatePolicy,
): Promise<boolean> {
  const origins = new Set<string>();
  for await (const slice of scan<UrlRecord>(database, 'url', "url LIKE '%=%'")) {
    const records = slice.filter(({ url }) => shows(url));
    if (records.length === 0) continue;
    for (const { url } of records) origins.add(originOf(url));
    const ids = records.map(({ id }) => id);
    await database.write(async (statements) => {
      await removeUrls(statements, records, policy);
      await statements.run('UPDATE url SET detail = ?, notes = NULL WHERE id IN ?', [SHOWED_SECRET, ids]);
      await writeMetas(statements, { [UNERASED]: true });
    });
  }
  if (origins.size > 0) await refetch(database, origins, shows, policy);
  return origins.size > 0;
}

/** Call it once the indexes have caught up, since they delete by URL. */
export async function eraseSecretUrls(database: Database): Promise<void> {
  const condition = "state = 'skipped' AND reason = ? AND detail = ?";
  for await (const records of scan<UrlRecord>(database, 'url', condition, [REMOVED.reason, SHOWED_SECRET])) {
    const renamed = records.map((record) => {
      const url = `${originOf(record.url)}/?${PLACEHOLDER}-${record.id}`;
      return { ...record, url, fingerprint: fingerprintOf(url) };
    });
    await database.write((statements) => statements.update('url', renamed, 'id', ['url', 'fingerprint']));
  }
}
