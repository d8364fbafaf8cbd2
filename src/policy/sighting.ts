// What a sighting does to a URL, new or known. Pure, so every store shares it.
import type { StatePolicy } from '../contracts/crawl-store.js';
import type { Discovery } from '../model/batch.js';
import type { UrlRecord } from '../model/records.js';
import { ACTION } from './action-guard.js';
import { bandOf } from './band.js';
import { dueByOpenDate, notesOf, queued, type UrlHistory } from './next-state.js';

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
  return record.wait === null;
}

function callsForRevisit({ record, visit }: UrlHistory, discovery: Discovery): boolean {
  if (record.wait !== 'schedule') return false;
  // A cookie check sends the visitor back to a page that redirected before the cookie was set.
  if (record.state === 'redirected') return discovery.notes?.cookieSet === true;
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
  if (discovery.representative && known.representative === null) changes.representative = discovery.representative;

  if (callsForRevisit(prior, discovery)) {
    // The hop count bounds a cookie check that never ends.
    const hops = discovery.notes?.hops;
    if (hops) changes.notes = JSON.stringify({ ...notesOf(known), hops });
    return queued({ ...known, ...changes }, policy);
  }
  if (Object.keys(changes).length === 0) return known;
  const record = { ...known, ...changes };
  return record.band === null ? record : queued(record, policy);
}
