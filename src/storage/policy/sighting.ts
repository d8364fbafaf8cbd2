// What a sighting does to a URL, new or known. Pure, so every store shares it.

import { chooseRepr } from '../../formats/url/representative.js';
import type { Discovery } from '../../model/batch.js';
import type { Notes, UrlRecord } from '../../model/records.js';
import type { StatePolicy } from '../store/crawl-store.js';
import { ACTION } from './action-guard.js';
import { bandOf } from './band.js';
import { isOnlyChecked } from './link-checks.js';
import { dueByOpenDate, notesOf, queued, type UrlHistory } from './next-state.js';

/** How the pattern of a trap starts whose URLs are filters of one list. */
export const FILTER_TRAP = 'filter combinations';

const isRedirectStatus = (status: number | null = null): boolean =>
  status !== null && status > 300 && status < 400 && status !== 304;

function admitted(record: UrlRecord, discovery: Discovery, policy: StatePolicy): UrlRecord {
  const waitsForRound = policy.rounds && discovery.via !== 'redirect';
  if (waitsForRound) Object.assign(record, { wait: 'round', dueAt: 0 });
  else record.band = bandOf(record, policy.order);
  return record;
}

export function firstSighting(discovery: Discovery, id: number, hostId: number, policy: StatePolicy): UrlRecord {
  const { skip } = discovery;
  const record: UrlRecord = {
    id,
    hostId,
    url: discovery.url,
    fingerprint: discovery.fingerprint,
    kind: discovery.kind,
    state: skip ? 'skipped' : 'queued',
    reason: skip ? skip.reason : null,
    detail: skip ? skip.detail : null,
    depth: discovery.depth,
    score: discovery.share ?? 0,
    band: null,
    wait: null,
    dueAt: null,
    attempts: 0,
    referrerId: discovery.referrerId,
    via: discovery.via,
    guess: discovery.guess ? 1 : 0,
    seed: discovery.seed ? 1 : 0,
    inSitemap: discovery.inSitemap ? 1 : 0,
    counted: 0,
    representative: discovery.representative ?? null,
    notes: discovery.notes ? JSON.stringify(discovery.notes) : null,
  };
  return skip ? record : admitted(record, discovery, policy);
}

/** It was skipped for something about one link to it, or under other rules, and this sighting has no such fault. */
function revives(record: UrlRecord, discovery: Discovery): boolean {
  if (record.state !== 'skipped') return false;
  if (record.reason === 'guess-budget' || record.reason === ACTION) return !discovery.guess;
  // Where filters are cut depends on what else a thread has seen, so each run would go a little further.
  if (discovery.isOldStep && record.reason === 'trap' && record.detail?.startsWith(FILTER_TRAP)) return false;
  return record.wait === null || isOnlyChecked(record);
}

function callsForRevisit({ record, visit }: UrlHistory, discovery: Discovery): boolean {
  if (record.wait !== 'schedule' && record.wait !== 'recheck') return false;
  // A cookie check sends the visitor back to a page that redirected before the cookie was set.
  if (isRedirectStatus(visit?.status) || record.state === 'redirected') return discovery.notes?.cookieSet === true;
  if (record.wait === 'recheck') return false;
  if (discovery.inSitemap === false) return record.state === 'fetched';
  return discovery.modifiedAt !== undefined && visit !== null && discovery.modifiedAt > visit.triedAt;
}

/** A date without a time may cover an edit that came after the last try. */
function afterOpenDate({ record, visit }: UrlHistory, { notes }: Discovery, policy: StatePolicy): UrlRecord {
  const openDate = notes?.openDate;
  if (!openDate) return record;
  const earlier = notesOf(record).openDate;
  if (earlier && earlier.sitemap !== openDate.sitemap && earlier.endsAt >= openDate.endsAt) return record;
  const noted = { ...record, notes: JSON.stringify({ ...notesOf(record), openDate }) };
  if (record.wait !== 'schedule' || record.dueAt === null || visit === null) return noted;
  // When a page is first found in a sitemap, it has as a rule just been fetched through a link.
  if (record.inSitemap || earlier) return queued(noted, policy);
  return { ...noted, dueAt: Math.min(record.dueAt, dueByOpenDate({ openDate }, visit.triedAt)) };
}

export const isLinked = (record: UrlRecord): boolean =>
  (record.via !== 'redirect' && !record.guess) || notesOf(record).linked === true;

const noting = (record: UrlRecord, notes: Notes): string => JSON.stringify({ ...notesOf(record), ...notes });

/** After a temporary redirect, a page that is also linked directly keeps its own URL. */
function listingOf(
  known: UrlRecord,
  sighting: Pick<Discovery, 'via' | 'guess' | 'representative' | 'notes'>,
): Partial<UrlRecord> {
  const { via, guess, representative, notes } = sighting;
  if (via !== 'redirect') {
    if (known.via !== 'redirect' || guess || isLinked(known)) return {};
    return { notes: noting(known, { linked: true }), ...(!notesOf(known).moved && { representative: null }) };
  }
  const isFree = representative !== undefined && known.representative === null;
  if (isFree && notes?.moved) return { representative, notes: noting(known, { moved: true }) };
  // The redirect may take the link's place as what found it.
  if (isLinked(known)) return notesOf(known).linked ? {} : { notes: noting(known, { linked: true }) };
  return isFree ? { representative } : {};
}

/** For the page at the end of the redirects from `source`, which answered with this status. */
export function representedBy(record: UrlRecord, source: string, status: number): UrlRecord {
  const isPermanent = status === 301 || status === 308;
  const representative = chooseRepr(source, record.url, !isPermanent);
  if (representative === record.url) return record;
  const notes: Notes = isPermanent ? { moved: true } : {};
  return { ...record, ...listingOf(record, { via: 'redirect', representative, notes }) };
}

/** Returns the same record when the sighting adds nothing, which is the usual case. */
export function laterSighting(prior: UrlHistory, discovery: Discovery, policy: StatePolicy): UrlRecord {
  const known = discovery.skip ? prior.record : afterOpenDate(prior, discovery, policy);
  const changes: Partial<UrlRecord> = {};
  if (discovery.inSitemap !== undefined && discovery.inSitemap !== Boolean(known.inSitemap)) {
    changes.inSitemap = discovery.inSitemap ? 1 : 0;
  }
  if (known.guess && !discovery.guess) changes.guess = 0;
  if (discovery.skip) return Object.keys(changes).length === 0 ? known : { ...known, ...changes };

  if (revives(known, discovery)) {
    const fresh = firstSighting(discovery, known.id, known.hostId, policy);
    return { ...fresh, counted: known.counted, inSitemap: changes.inSitemap ?? known.inSitemap };
  }
  // A sitemap lists everything, so it says nothing about depth.
  if (discovery.depth < known.depth && discovery.inSitemap === undefined) {
    Object.assign(changes, { depth: discovery.depth, referrerId: discovery.referrerId, via: discovery.via });
  }
  if (discovery.seed && !known.seed) changes.seed = 1;
  if (discovery.via === 'seed' && !known.seed) Object.assign(changes, { referrerId: null, via: 'seed' });
  if (discovery.share && !(discovery.via === 'seed' && known.seed)) changes.score = known.score + discovery.share;
  Object.assign(changes, listingOf(known, discovery));

  if (callsForRevisit(prior, discovery)) {
    // The hop count bounds a cookie check that never ends.
    const hops = discovery.notes?.hops;
    if (hops) changes.notes = JSON.stringify({ ...notesOf({ ...known, ...changes }), hops });
    return queued({ ...known, ...changes }, policy);
  }
  if (Object.keys(changes).length === 0) return known;
  const record = { ...known, ...changes };
  return record.band === null ? record : queued(record, policy);
}
