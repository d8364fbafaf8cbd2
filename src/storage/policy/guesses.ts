// What becomes of a URL that was only guessed, and of one that a link then confirms.

import type { Discovery, Result, Ticket } from '../../model/batch.js';
import type { UrlRecord } from '../../model/records.js';
import type { StatePolicy } from '../store/crawl-store.js';
import { notesOf, queued, type UrlHistory } from './next-state.js';
import { laterSighting } from './sighting.js';

/** The budget's answer to a guess: it is skipped, or waits in a later band. */
export type GuessRefusal = Extract<Result, { type: 'barred' }> & { laterBand?: number };

/** Whether its answer counts for or against the host's budget. A retry has been counted. */
export const isNewGuess = ({ guess, kind, prior, attempts }: Ticket): boolean =>
  guess && kind !== 'sitemap' && !prior && attempts === 0;

/** Whether the budget may hold it back. A redirect's target was named by the site. */
export const needsBudget = (ticket: Ticket): boolean => isNewGuess(ticket) && !ticket.notes.hops;

/** No link, redirect or sitemap has named it. */
export const isOnlyGuessed = (record: UrlRecord): boolean => record.guess === 1 && !notesOf(record).hops;

const isOverBudget = ({ state, reason }: UrlRecord): boolean => state === 'skipped' && reason === 'guess-budget';

/** The record once the site itself has named a guessed URL; the same record if this sighting does no such thing. */
function confirmed(record: UrlRecord, discovery: Discovery, policy: StatePolicy): UrlRecord {
  const { guess, skip, via, kind, notes, depth, referrerId, inSitemap } = discovery;
  const isUntried = record.state === 'queued' || record.state === 'deferred' || isOverBudget(record);
  if (!isUntried) return guess ? record : { ...record, guess: 0 };
  // A link that is not to be followed must not be the reason for a request.
  if (skip && skip.reason !== 'depth') return record;
  // The target of a guess's redirect is requested, but if it is missing, that is still no broken link.
  if (guess && (via !== 'redirect' || !isOnlyGuessed(record))) return record;
  const named: UrlRecord = {
    ...record,
    guess: guess ? 1 : 0,
    kind: record.kind === 'sitemap' || kind === 'asset' ? record.kind : kind,
    notes: notes ? JSON.stringify({ ...notesOf(record), ...notes }) : record.notes,
    ...(!guess && depth <= record.depth && inSitemap === undefined && { via, referrerId }),
  };
  if (isOverBudget(record)) return queued({ ...named, state: 'queued', reason: null, detail: null }, policy);
  return record.band === null ? named : queued(named, policy);
}

/** A sighting of a known URL, which first of all may confirm a guess. */
export function sightedAgain(prior: UrlHistory, discovery: Discovery, policy: StatePolicy): UrlRecord {
  if (!prior.record.guess && !isOverBudget(prior.record)) return laterSighting(prior, discovery, policy);
  const record = confirmed(prior.record, discovery, policy);
  return laterSighting({ ...prior, record }, record.guess ? { ...discovery, guess: true } : discovery, policy);
}

/** The record of a refused guess that stays in the queue. Null for any other outcome. */
export function stillQueued(record: UrlRecord, result: Result, policy: StatePolicy): UrlRecord | null {
  if (result.type !== 'barred' || result.cause.reason !== 'guess-budget') return null;
  // A link to it has come in since its ticket was read. The new record also wakes its host.
  if (!isOnlyGuessed(record)) return queued(record, policy);
  const { laterBand }: GuessRefusal = result;
  return laterBand === undefined ? null : { ...record, band: laterBand, wait: null, dueAt: null };
}
