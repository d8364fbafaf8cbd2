// What workers are given, and what they hand back for one atomic commit.
import type { CaptureFacts, CapturePosition, Cause, Notes, RobotsRecord, Symptom, UrlKind } from './records.js';

/** The right to fetch one URL, with all that a worker needs to know of its past. */
export interface Ticket {
  id: number;
  url: string;
  kind: UrlKind;
  depth: number;
  band: number;
  score: number;
  attempts: number;
  guess: boolean;
  seed: boolean;
  inSitemap: boolean;
  /** Requesting it uses up one page of the limit. */
  counts: boolean;
  referrer: string | null;
  representative: string | null;
  notes: Notes;
  /** The stored document, on a revisit. */
  prior: PriorDocument | null;
}

export interface PriorDocument {
  etag: string | null;
  lastModified: string | null;
  digest: string;
  fetchedAt: number;
  exclusion: string | null;
  /** The reason for the latest fault with this URL, if it still stands. */
  problem: string | null;
  position: CapturePosition;
  /** Its host's repeated blocks, as JSON. */
  repeated: string | null;
}

/** One sighting of a URL. */
export interface Discovery {
  url: string;
  fingerprint: number;
  kind: UrlKind;
  depth: number;
  referrerId: number | null;
  via: string;
  /** Why it is not to be fetched, if so. */
  skip: Cause | null;
  guess?: true;
  seed?: true;
  /** A step of a chain, on a page that had it before and has not changed. */
  isOldStep?: true;
  /** OPIC score to add. */
  share?: number;
  representative?: string;
  notes?: Notes;
  /** A sitemap lists it (true), or has stopped listing it (false). */
  inSitemap?: boolean;
  /** The sitemap's date for it. */
  modifiedAt?: number;
  /** When postponed: the host whose queue it waits for, if not its own. */
  waitsFor?: string;
}

export interface DocumentFacts {
  kind: UrlKind;
  contentType: string;
  title: string;
  digest: string;
  signature: string;
  canonical: string | null;
  exclusion: string | null;
  /** False when it differs from the stored document in nothing but its frame, clocks and markup; null if not compared. */
  changed: boolean | null;
  /** It has not changed, but its Markdown may have. */
  isRestyled?: true;
  /** Fingerprints of the distinct link targets. */
  outlinks: Float64Array;
  /** What went wrong with a document that is kept all the same, such as a failed parse. */
  problem: Cause | null;
  /** A plugin's own time to the next visit. */
  intervalSeconds: number | null;
}

/** How a changed document stands to the published one. */
export interface Revision {
  symptom: Extract<Symptom, 'edited' | 'rewritten' | 'empty' | 'challenge'>;
  /** Sketches of the words of both and of those that are new, and how many are. */
  before: Uint8Array;
  after: Uint8Array;
  gained: Uint8Array;
  words: number;
  /** It has lost over half of its words. */
  hasShrunk: boolean;
  /** What changed is a header that is indexed. */
  isInHeaders?: boolean;
}

interface Validators {
  etag: string | null;
  lastModified: string | null;
}

/** What asking for a link showed. `unchecked`: the site would not tell, or was not to be asked. */
export interface LinkCheck {
  verdict: 'ok' | 'broken' | 'unchecked';
  status: number | null;
  reason: string | null;
  detail: string | null;
}

export type Result =
  | ({ type: 'document'; status: number; revision?: Revision | undefined } & DocumentFacts & Validators)
  | ({ type: 'unchanged'; status: number } & Validators)
  | { type: 'redirect'; status: number; target: string; permanent: boolean; withCredentials?: boolean }
  | { type: 'gone'; status: number }
  /** `retryInMs` is null once this run has given up; a `lasting` failure is not tried again by the next run either. */
  | {
      type: 'failure';
      status: number | null;
      cause: Cause;
      retryInMs: number | null;
      lasting: boolean;
      symptom?: Extract<Symptom, 'refused' | 'denied' | 'challenge'>;
    }
  /** Not requested, since its host is out of reach for now. */
  | { type: 'deferred'; cause: Cause; until: number }
  /** Not requested, because of robots.txt or a guard. It is looked at again when due. */
  | { type: 'barred'; cause: Cause }
  /** The user's rules now skip it (a cause) or admit it (null). */
  | { type: 'ruling'; cause: Cause | null }
  /** The user's rules now keep its stored document out of the index, or let it in (null). */
  | { type: 'exclusion'; exclusion: string | null }
  | { type: 'checked'; check: LinkCheck }
  | { type: 'validated' };

/** How one ticket ended. */
export interface Outcome {
  urlId: number;
  at: number;
  result: Result;
  /** Index into the batch's captures. */
  capture: number | null;
}

export interface CommitBatch {
  /** Batches of one writer count up, so that committing one twice changes nothing. */
  writer: string;
  sequence: number;
  outcomes: Outcome[];
  discoveries: Discovery[];
  /** Held back until their host's queue is empty, so that a site's own links give its URLs their numbers. */
  postponed: Discovery[];
  captures: (CaptureFacts & CapturePosition)[];
  /** Durable lengths of the segments that hold the captures. */
  segments: { id: number; committedBytes: number; sealed: boolean }[];
  robots: RobotsRecord[];
  pauses: { host: string; notBefore: number }[];
}

export function emptyBatch(writer: string, sequence: number): CommitBatch {
  return {
    writer,
    sequence,
    outcomes: [],
    discoveries: [],
    postponed: [],
    captures: [],
    segments: [],
    robots: [],
    pauses: [],
  };
}
