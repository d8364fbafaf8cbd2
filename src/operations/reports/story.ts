// The facts about one URL. docs/reports.md describes each field.

import type { RobotsVerdict } from '../../formats/robots/robots.js';
import type { Cause, Change, UrlKind, UrlRecord, UrlState, Wait } from '../../model/records.js';
import { notesOf } from '../../storage/policy/next-state.js';
import { heldPage } from '../../storage/publishing/held.js';
import { type Original, originalsOf } from './duplicates.js';
import { describeHold, type Held } from './holds.js';
import { followRedirects, type RedirectHop } from './redirect-chains.js';
import { isoTime, type ReportSource } from './source.js';

export interface LinkHop {
  url: string;
  /** The element or extractor that found it on the page before. */
  via: string;
}

export interface Fetch {
  at: string;
  status: number;
  contentType: string | null;
  bytes: number;
  /** The content was that of an earlier fetch. */
  unchanged: boolean;
}

export interface StoryFacts {
  /** Normalised. */
  url: string;
  /** `unknown`: the crawl has never seen it. */
  state: UrlState | 'unknown';
  /** What stopped it or went wrong; for an unknown URL, what would. */
  reason: string | null;
  detail: string | null;
  /** The URLs from a seed to it. */
  path: string[];
  hops: LinkHop[];
  id: number | null;
  /** Its spellings before normalising: as it was asked about, and as it was linked. */
  normalizedFrom: string[];
  kind: UrlKind;
  depth: number | null;
  guess: boolean;
  inSitemap: boolean;
  status: number | null;
  title: string | null;
  /** What today's scope and filters have against it. */
  rule: Cause | null;
  /** Null when robots.txt is not obeyed, or has not been read. */
  robots: RobotsVerdict | null;
  /** The latest ones, oldest first. */
  fetches: Fetch[];
  triedAt: string | null;
  /** Failed tries in a row. */
  attempts: number;
  /** The chain that starts here, if it redirects. */
  redirects: RedirectHop[];
  canonical: string | null;
  /** Many unlike pages name it. */
  canonicalIgnored: boolean;
  /** Why its latest answer is not published. */
  held: Held | null;
  duplicateOf: Original | null;
  representative: string | null;
  /** Why its document may not be indexed. */
  exclusion: string | null;
  indexes: { name: string; state: 'taken' | 'pending' | 'refused' | 'absent'; reason: string | null }[];
  change: { type: Change; at: string } | null;
  wait: Wait | null;
  dueAt: string | null;
  /** For an unknown URL: known ones that differ only in scheme, `www`, a closing slash or the query. */
  similar: string[];
}

const MAX_FETCHES = 20;
const MAX_PATH = 1000;

export function unknownFacts(url: string): StoryFacts {
  return {
    ...{ url, state: 'unknown', reason: null, detail: null, path: [], hops: [], id: null, normalizedFrom: [] },
    ...{ kind: 'page', depth: null, guess: false, inSitemap: false, status: null, title: null, rule: null },
    ...{ robots: null, fetches: [], triedAt: null, attempts: 0, redirects: [], canonical: null, duplicateOf: null },
    ...{ canonicalIgnored: false, held: null },
    ...{ representative: null, exclusion: null, indexes: [], change: null, wait: null, dueAt: null, similar: [] },
  };
}

/** Referrers can form a ring after a change of rules, so the walk is bounded and ends at the first repeat. */
async function hopsTo({ database }: ReportSource, id: number): Promise<LinkHop[]> {
  const rows = await database.all<LinkHop>(
    `WITH RECURSIVE way (id, referrer_id, step) AS (SELECT id, referrer_id, 0 FROM url WHERE id = ?
        UNION ALL SELECT u.id, u.referrer_id, w.step + 1 FROM way w JOIN url u ON u.id = w.referrer_id
          WHERE w.step < ${MAX_PATH})
      SELECT u.url, u.via FROM way w JOIN url u ON u.id = w.id ORDER BY w.step`,
    [id],
  );
  return [...new Map(rows.map((hop) => [hop.url, hop])).values()].reverse();
}

async function fetchesOf({ database }: ReportSource, id: number): Promise<Fetch[]> {
  const rows = await database.all<Omit<Fetch, 'at' | 'unchanged'> & { fetchedAt: number; revisit: number }>(
    `SELECT fetched_at, status, content_type, payload_bytes AS bytes, revisit FROM capture WHERE url_id = ?
      ORDER BY id DESC LIMIT ${MAX_FETCHES}`,
    [id],
  );
  return rows
    .reverse()
    .map(({ fetchedAt, revisit, ...rest }) => ({ at: isoTime(fetchedAt), ...rest, unchanged: revisit === 1 }));
}

/** All that the tables hold. The rules and the indexes are for the caller to ask. */
export async function storedFacts(source: ReportSource, record: UrlRecord): Promise<StoryFacts> {
  const { id, url, state, reason, detail, kind, depth, attempts, representative, wait, dueAt } = record;
  const visit = (await source.reader.describe([record]))[0]?.visit;
  const hops = await hopsTo(source, id);
  const isFolded = visit && visit.exclusion === null && visit.indexState !== 'in';
  const held = await heldPage(source.database, id);
  const { written } = notesOf(record);
  return {
    ...unknownFacts(url),
    ...{ id, state, reason, detail, kind, depth, attempts, representative, wait, hops },
    path: hops.map((hop) => hop.url),
    normalizedFrom: written === undefined ? [] : [written],
    guess: record.guess === 1,
    inSitemap: record.inSitemap === 1,
    status: visit?.status ?? null,
    title: visit?.title ?? null,
    fetches: await fetchesOf(source, id),
    triedAt: visit ? isoTime(visit.triedAt) : null,
    redirects: (state === 'redirected' && (await followRedirects(source, [url]))[0]?.hops) || [],
    canonical: visit?.canonical ?? null,
    canonicalIgnored: visit?.canonicalIgnored === 1,
    held: held ? describeHold(held) : null,
    duplicateOf: (isFolded && (await originalsOf(source, [visit]))[0]) || null,
    exclusion: visit?.captureId == null ? null : visit.exclusion,
    change: visit?.change ? { type: visit.change, at: isoTime(visit.changedAt ?? visit.triedAt) } : null,
    dueAt: dueAt ? isoTime(dueAt) : null,
  };
}
