// Takes URLs out of a crawl, and keeps them out.

import { fingerprintRange, hostNameOf } from '../../formats/url/fingerprint.js';
import type { Discovery } from '../../model/batch.js';
import type { Capture, UrlRecord } from '../../model/records.js';
import type { Database, Reads, Statements } from '../database.js';
import { asRemoved, queued } from '../policy/next-state.js';
import { placeKey, REMOVED, type Removal, Removals } from '../policy/removal.js';
import { sideCaptures } from '../queries/captures.js';
import { slices } from '../slices.js';
import { dropCaptures } from '../store/capture-upkeep.js';
import type { StatePolicy } from '../store/crawl-store.js';
import { readMetas, writeMetas } from '../store/meta.js';
import { dropSeeds } from '../store/seeds.js';
import { nextId, WorkingSet } from '../store/working-set.js';
import { appendToOutbox, settleIndex } from './index-membership.js';
import { readChains } from './representatives.js';

/** The name in `meta` of the mark that tells `compact` to clear the databases' free space too. */
export const UNERASED = 'unerased';

const siteOf = ({ url }: { url: string }): string => hostNameOf(`http://${placeKey(url)}`);

export function readRemovals(database: Reads): Promise<Removal[]> {
  return database.all('SELECT url, reach FROM removal ORDER BY id');
}

/** The sightings of removed URLs become skips. Every URL enters the crawl this way, seeds and imported ones too. */
export async function skippingRemoved(statements: Statements, discoveries: Discovery[]): Promise<Discovery[]> {
  if (discoveries.length === 0 || (await nextId(statements, 'removal', 'id', 1)) === 1) return discoveries;
  const sites = [...new Set(discoveries.map(siteOf))];
  const removals = new Removals(await statements.all('SELECT url, reach FROM removal WHERE site IN ?', [sites]));
  return discoveries.map(({ seed, ...rest }) =>
    removals.has(rest.url) ? { ...rest, skip: REMOVED } : { ...rest, ...(seed && { seed }) },
  );
}

/** The known URLs that these removals reach. */
export async function* urlsReached(database: Reads, rows: readonly Removal[]): AsyncGenerator<UrlRecord[]> {
  const removals = new Removals(rows);
  const hosts = new Set(rows.map(siteOf));
  const names = [...hosts].flatMap((host) => [host, `www.${host}`]);
  const sql = 'SELECT * FROM url WHERE fingerprint BETWEEN ? AND ? ORDER BY fingerprint';
  for (const [first, end] of new Map(names.map(fingerprintRange))) {
    for await (const records of slices<UrlRecord>(database, sql, (last) => [last ? last.fingerprint + 1 : first, end]))
      yield records.filter(({ url }) => removals.has(url));
  }
}

/** After a temporary redirect, a page that is stored elsewhere may be listed under one of these URLs. */
export async function listedUnder(database: Reads, rows: readonly Removal[]): Promise<Removal[]> {
  const removals = new Removals(rows);
  const urls = new Set<string>();
  for await (const slice of urlsReached(database, rows)) {
    const starts = slice.filter(({ state }) => state === 'redirected').map(({ url }) => url);
    for (const { record } of [...(await readChains(database, starts)).values()].flat())
      if (record.representative && removals.has(record.representative) && !removals.has(record.url))
        urls.add(record.url);
  }
  return Array.from(urls, (url) => ({ url, reach: 'page' }));
}

export async function removeUrls(
  statements: Statements,
  records: readonly UrlRecord[],
  policy: StatePolicy,
): Promise<void> {
  const ids = records.map(({ id }) => id);
  const seeds = records.filter(({ seed }) => seed).map(({ url }) => url);
  if (seeds.length > 0) await dropSeeds(statements, seeds);
  const set = new WorkingSet(statements);
  await set.loadIds(ids);
  await set.loadVisits(set.byId.values());
  for (const entry of set.byId.values()) Object.assign(entry, asRemoved(entry, policy));
  await settleIndex(set);
  await set.save();
  // Also for a page that was not indexed, since that is what withdraws the text of its links.
  const linking = await statements.all<{ urlId: number }>('SELECT url_id FROM outlinks WHERE url_id IN ?', [ids]);
  await appendToOutbox(
    statements,
    linking.map(({ urlId }) => ({ urlId, captureId: null })),
  );
  for (const table of ['pending', 'outlinks', 'link_rank', 'refusal'])
    await statements.run(`DELETE FROM ${table} WHERE url_id IN ?`, [ids]);
  await dropCaptures(statements, await statements.all<Capture>('SELECT * FROM capture WHERE url_id IN ?', [ids]));
}

async function dropSideCaptures(database: Database, removals: Removals): Promise<void> {
  for await (const captures of sideCaptures(database)) {
    const reached = captures.filter(({ url }) => removals.has(url));
    if (reached.length > 0) await database.write((statements) => dropCaptures(statements, reached));
  }
}

/** After a kill, the same call does the rest. */
export async function remove(database: Database, rows: readonly Removal[], policy: StatePolicy): Promise<void> {
  await database.write(async (statements) => {
    await statements.run('DELETE FROM removal WHERE url IN ?', [rows.map(({ url }) => url)]);
    const first = await nextId(statements, 'removal', 'id', 1);
    await statements.insert(
      'removal',
      rows.map(({ url, reach }, i) => ({ id: first + i, site: siteOf({ url }), url, reach })),
    );
    await writeMetas(statements, { [UNERASED]: true });
  });
  for await (const records of urlsReached(database, rows)) {
    if (records.length > 0) await database.write((statements) => removeUrls(statements, records, policy));
  }
  await dropSideCaptures(database, new Removals(rows));
}

/** Lets these URLs in again, except where another removal reaches them. The next run judges them by its rules. */
export async function undoRemovals(database: Database, rows: readonly Removal[], policy: StatePolicy): Promise<void> {
  const urls = rows.map(({ url }) => url);
  const others = new Removals((await readRemovals(database)).filter(({ url }) => !urls.includes(url)));
  for await (const records of urlsReached(database, rows)) {
    const ids = records.filter(({ url, reason }) => reason === REMOVED.reason && !others.has(url)).map(({ id }) => id);
    await database.write(async (statements) => {
      const { rules } = await readMetas<{ rules: object }>(statements, ['rules']);
      if (rules) await writeMetas(statements, { rules: { ...rules, filters: '' } });
      const set = new WorkingSet(statements);
      await set.loadIds(ids);
      for (const entry of set.byId.values())
        entry.record = queued({ ...entry.record, state: 'queued', reason: null, detail: null }, policy);
      await set.save();
    });
  }
  await database.write((statements) => statements.run('DELETE FROM removal WHERE url IN ?', [urls]));
}
