// Finds the canonical links that many unlike pages share, which can be told only once those have been fetched.

import type { Flag } from '../../model/records.js';
import type { Database } from '../database.js';
import { isMisusedCanonical, LEAST_UNLIKE_PAGES, type NamingPage } from '../policy/canonical.js';
import { WorkingSet } from '../store/working-set.js';
import { settleIndex } from './index-membership.js';

const SAMPLE = 200;
const SLICE = 2000;

const SHARED = `SELECT canonical, min(canonical_ignored) AS least, max(canonical_ignored) AS most FROM visit
  WHERE canonical IS NOT NULL AND exclusion IS NULL GROUP BY canonical
  HAVING count(DISTINCT signature) >= ${LEAST_UNLIKE_PAGES} OR max(canonical_ignored) = 1`;
const NAMING = `SELECT v.canonical, u.url, v.title, v.signature FROM visit v JOIN url u ON u.id = v.url_id
  WHERE v.canonical = ? AND v.exclusion IS NULL ORDER BY u.fingerprint LIMIT ${SAMPLE}`;

function mark(database: Database, canonicals: readonly string[], canonicalIgnored: Flag): Promise<number> {
  return database.write(async (statements) => {
    const set = new WorkingSet(statements);
    const condition = `canonical IN ? AND canonical_ignored <> ? LIMIT ${SLICE}`;
    const entries = await set.loadVisited(condition, [canonicals, canonicalIgnored]);
    for (const entry of entries) entry.visit &&= { ...entry.visit, canonicalIgnored };
    await settleIndex(set);
    await set.save();
    return entries.length;
  });
}

export async function reviewCanonicals(database: Database): Promise<void> {
  const shared = await database.all<{ canonical: string; least: Flag; most: Flag }>(SHARED);
  for (let start = 0; start < shared.length; start += SAMPLE) {
    const slice = shared.slice(start, start + SAMPLE);
    const naming = new Map(slice.map(({ canonical }): [string, NamingPage[]] => [canonical, []]));
    const parameters = slice.map(({ canonical }) => [canonical]);
    for (const page of await database.allEach<NamingPage & { canonical: string }>(NAMING, parameters))
      naming.get(page.canonical)?.push(page);
    for (const flag of [0, 1] as const) {
      const outdated = slice
        .filter(({ least, most }) => least !== flag || most !== flag)
        .map(({ canonical }) => canonical)
        .filter((canonical) => Number(isMisusedCanonical(canonical, naming.get(canonical) ?? [])) === flag);
      if (outdated.length > 0) while ((await mark(database, outdated, flag)) === SLICE);
    }
  }
}
