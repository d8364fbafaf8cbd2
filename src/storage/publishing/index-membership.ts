// Decides which pages belong in the indexes, and tells the outbox. Canonical links and duplicates fold into one page.

import type { Visit } from '../../model/records.js';
import type { Statements } from '../database.js';
import { type Entry, nextId, type WorkingSet } from '../store/working-set.js';

export interface OutboxEntry {
  urlId: number;
  /** Null asks for a deletion. */
  captureId: number | null;
}

/** The outbox holds one row for each URL, at the position of its latest change, so it never outgrows the crawl. */
export async function appendToOutbox(statements: Statements, entries: readonly OutboxEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const first = await nextId(statements, 'outbox', 'position', 1);
  const earlier = await statements.all<{ urlId: number; firstPosition: number }>(
    'SELECT url_id, first_position FROM outbox WHERE url_id IN ?',
    [entries.map(({ urlId }) => urlId)],
  );
  const firsts = new Map(earlier.map(({ urlId, firstPosition }) => [urlId, firstPosition]));
  const rows = entries.map(({ urlId, captureId }, i) => {
    const position = first + i;
    return { position, urlId, captureId, firstPosition: firsts.get(urlId) ?? position };
  });
  await statements.insert('outbox', rows, 'urlId');
}

const isIndexable = (visit: Visit | null | undefined): visit is Visit => visit != null && visit.exclusion === null;

const canonicalOf = (visit: Visit): string | null => (visit.canonicalIgnored ? null : visit.canonical);

/** Among duplicates the shortest URL stands, so the choice does not depend on the order of fetching. */
function isPreferred(url: string, other: string): boolean {
  return url.length === other.length ? url < other : url.length < other.length;
}

/** A page yields only to a canonical page that is there and names no other in turn, so no loop can hide them all. */
function isCandidate(set: WorkingSet, { visit }: Entry): boolean {
  if (!isIndexable(visit)) return false;
  const target = set.byUrl.get(canonicalOf(visit) ?? '')?.visit;
  return !(isIndexable(target) && canonicalOf(target) === null);
}

async function loadCanonicalTargets(set: WorkingSet, entries: readonly Entry[]): Promise<void> {
  const urls = entries.flatMap(({ visit }) => visit?.canonical ?? []);
  await set.loadUrls(urls.map((url) => ({ url })));
  await set.loadVisits(urls.map((url) => set.byUrl.get(url)));
}

function bearsOnIndex({ record, storedRecord, visit, storedVisit }: Entry): boolean {
  if (!visit) return false;
  return (
    visit.exclusion !== storedVisit?.exclusion ||
    canonicalOf(visit) !== canonicalOf(storedVisit) ||
    visit.signature !== storedVisit.signature ||
    visit.changedAt !== storedVisit.changedAt ||
    record.representative !== storedRecord?.representative
  );
}

/** The changed pages, and every page whose place they can take or leave open. */
async function loadRivals(set: WorkingSet, changed: readonly Entry[]): Promise<Set<Entry>> {
  const affected = [
    ...changed,
    ...(await set.loadVisited('canonical IN ?', [changed.map(({ record }) => record.url)])),
  ];
  await loadCanonicalTargets(set, affected);
  const vacated: string[] = [];
  for (const entry of affected) {
    const held = entry.storedVisit?.indexState === 'in' ? entry.storedVisit.signature : null;
    if (held !== null && (held !== entry.visit?.signature || !isCandidate(set, entry))) vacated.push(held);
  }
  const signatures = affected.flatMap(({ visit }) => visit?.signature ?? []);
  const holders = await set.loadVisited("signature IN ? AND index_state = 'in'", [signatures]);
  const heirs = vacated.length === 0 ? [] : await set.loadVisited('signature IN ? AND exclusion IS NULL', [vacated]);
  await loadCanonicalTargets(set, [...holders, ...heirs]);
  return new Set([...affected, ...holders, ...heirs]);
}

export async function settleIndex(set: WorkingSet): Promise<void> {
  const changed = new Set([...set.byId.values()].filter(bearsOnIndex));
  if (changed.size === 0) return;
  const rivals = await loadRivals(set, [...changed]);
  const winners = new Map<string | null | undefined, Entry>();
  for (const entry of rivals) {
    const best = winners.get(entry.visit?.signature);
    if (isCandidate(set, entry) && (!best || isPreferred(entry.record.url, best.record.url))) {
      winners.set(entry.visit?.signature, entry);
    }
  }
  const outbox: OutboxEntry[] = [];
  for (const entry of rivals) {
    const { visit } = entry;
    if (!visit) continue;
    if (winners.get(visit.signature) === entry) {
      if (visit.indexState === 'in' && !changed.has(entry)) continue;
      entry.visit = { ...visit, indexState: 'in' };
      outbox.push({ urlId: visit.urlId, captureId: visit.captureId });
    } else if (visit.indexState === 'in') {
      entry.visit = { ...visit, indexState: 'out' };
      outbox.push({ urlId: visit.urlId, captureId: null });
    }
  }
  await appendToOutbox(set.statements, outbox);
}
