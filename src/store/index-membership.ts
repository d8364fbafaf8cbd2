// Decides which pages belong in the indexes, and tells the outbox. Canonical links and duplicates fold into one page.
import type { Statements } from '../contracts/database.js';
import type { Visit } from '../model/records.js';
import { type Entry, nextId, type WorkingSet } from './working-set.js';

/** More deletions than both of these, in one run, look like an outage or a mistake. */
const HELD_ABOVE_PAGES = 20;
const HELD_ABOVE_SHARE = 1 / 5;
const RELEASE_SLICE = 5000;

export interface OutboxEntry {
  urlId: number;
  /** Null asks for a deletion. */
  captureId: number | null;
}

/** The outbox holds one row for each URL, at the position of its latest change, so it never outgrows the crawl. */
export async function appendToOutbox(statements: Statements, entries: readonly OutboxEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const first = await nextId(statements, 'outbox', 'position', 1);
  const rows = entries.map((entry, i) => ({ position: first + i, ...entry }));
  await statements.insert('outbox', rows, 'urlId');
}

const isIndexable = (visit: Visit | null | undefined): visit is Visit => visit != null && visit.exclusion === null;

/** Among duplicates the shortest URL stands, so the choice does not depend on the order of fetching. */
function isPreferred(url: string, other: string): boolean {
  return url.length === other.length ? url < other : url.length < other.length;
}

/** A page yields only to a canonical page that is there and names no other in turn, so no loop can hide them all. */
function isCandidate(set: WorkingSet, { visit }: Entry): boolean {
  if (!isIndexable(visit)) return false;
  const target = visit.canonical === null ? null : set.byUrl.get(visit.canonical)?.visit;
  return !(isIndexable(target) && target.canonical === null);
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
    visit.canonical !== storedVisit.canonical ||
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

export async function settleIndex(set: WorkingSet, run: number): Promise<void> {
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
      entry.visit = { ...visit, indexState: 'in', indexedRun: visit.indexedRun ?? run };
      outbox.push({ urlId: visit.urlId, captureId: visit.captureId });
    } else if (visit.indexState === 'in' && visit.indexedRun === run) {
      entry.visit = { ...visit, indexState: 'out', indexedRun: null };
      outbox.push({ urlId: visit.urlId, captureId: null });
    } else if (visit.indexState === 'in') {
      entry.visit = { ...visit, indexState: 'leaving' };
    }
  }
  await appendToOutbox(set.statements, outbox);
}

/** `indexed` counts the pages that were in the index before this run, the leaving ones among them. */
export function areTooManyDeletions(leaving: number, indexed: number): boolean {
  return leaving > HELD_ABOVE_PAGES && leaving > indexed * HELD_ABOVE_SHARE;
}

/** Turns a slice of the pending deletions into real ones, and returns how many. */
export async function releaseDeletions(set: WorkingSet): Promise<number> {
  const leaving = await set.loadVisited("index_state = 'leaving' LIMIT ?", [RELEASE_SLICE]);
  for (const entry of leaving) entry.visit &&= { ...entry.visit, indexState: 'out', indexedRun: null };
  const deletions = leaving.map(({ record }) => ({ urlId: record.id, captureId: null }));
  await appendToOutbox(set.statements, deletions);
  return leaving.length;
}
