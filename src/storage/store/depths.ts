// A shorter path to a page that was read already also shortens the paths to all that it links to.

import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { Discovery } from '../../model/batch.js';
import { outlinksOf, unpackTargets } from '../graph/outlinks.js';
import { laterSighting } from '../policy/sighting.js';
import type { StatePolicy } from './crawl-store.js';
import type { Entry, WorkingSet } from './working-set.js';

/** Bounds the fingerprints in one statement. */
const SOURCE_SLICE = 100;

/** By fingerprint, the least depth at which these pages lead to a URL, and the page that does. */
async function targetsOf(set: WorkingSet, sources: Entry[]): Promise<Map<number, { depth: number; id: number }>> {
  await set.loadVisits(sources);
  const ids = sources.map(({ record }) => record.id);
  const linksOf = new Map(
    (await outlinksOf(set.statements, ids)).map((row) => [row.urlId, unpackTargets(row.targets)]),
  );
  const nearest = new Map<number, { depth: number; id: number }>();
  for (const { record, visit } of sources) {
    const redirect = visit?.redirectTo;
    const depth = redirect ? record.depth : record.depth + 1;
    for (const target of redirect ? [fingerprintOf(redirect)] : (linksOf.get(record.id) ?? [])) {
      if (depth < (nearest.get(target)?.depth ?? Infinity)) nearest.set(target, { depth, id: record.id });
    }
  }
  return nearest;
}

/** Returns the URLs that came nearer. */
async function bringNearer(set: WorkingSet, sources: Entry[], policy: StatePolicy): Promise<Entry[]> {
  const targets = await targetsOf(set, sources);
  await set.load('fingerprint IN ?', [[...targets.keys()]]);
  // The set also has the URLs that this very commit adds.
  return [...set.byId.values()].filter((entry) => {
    const { url, fingerprint, kind, via, state, reason, guess } = entry.record;
    const source = targets.get(fingerprint);
    if (!source || source.depth >= entry.record.depth || (state === 'skipped' && reason !== 'depth')) return false;
    const path = { depth: source.depth, referrerId: source.id };
    const sighting: Discovery = {
      url,
      fingerprint,
      kind,
      via,
      skip: null,
      ...path,
      ...(guess === 1 && { guess: true }),
    };
    const isInReach = source.depth <= (policy.maxDepth ?? Infinity);
    entry.record = isInReach ? laterSighting(entry, sighting, policy) : { ...entry.record, ...path };
    return true;
  });
}

/** The shorter path may come from a new seed, a retry or another host. Only under a depth limit does it cost pages. */
export async function spreadDepths(set: WorkingSet, discoveries: Discovery[], policy: StatePolicy): Promise<void> {
  if (policy.maxDepth === undefined) return;
  const nearer = new Set(
    [...set.byId.values()].filter(({ record, storedRecord }) => record.depth < (storedRecord?.depth ?? 0)),
  );
  // A page may have come nearer while its ticket was out.
  for (const { referrerId, depth } of discoveries) {
    const source = set.byId.get(referrerId ?? -1);
    if (source && source.record.depth + 1 < depth) nearer.add(source);
  }
  for (let queue = [...nearer]; queue.length > 0; ) {
    queue = queue.filter(({ record }) => record.kind !== 'sitemap' && record.state !== 'skipped');
    queue = queue.slice(SOURCE_SLICE).concat(await bringNearer(set, queue.slice(0, SOURCE_SLICE), policy));
  }
}
