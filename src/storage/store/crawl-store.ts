import { deserialize, serialize } from 'node:v8';
import type { Settings } from '../../config/schema.js';
import type { CommitBatch, Ticket } from '../../model/batch.js';
import type { Counters, HostRecord, RobotsRecord, RunRecord, SegmentRecord, UrlRecord } from '../../model/records.js';

/** A `CommitBatch` as bytes, which the coordinator passes from a worker to the store unopened. */
export type PackedBatch = Uint8Array;

export function packBatch(batch: CommitBatch): PackedBatch {
  return serialize(batch);
}

export function unpackBatch(packed: PackedBatch): CommitBatch {
  return deserialize(packed);
}

/** The settings that decide a URL's next state. */
export interface StatePolicy extends Pick<Settings, 'order' | 'schedule' | 'maxDepth'> {
  /** New links wait for the next round. */
  rounds: boolean;
  /** Left out by a run that makes no requests. */
  learnShapes?: boolean;
}

export interface RunContext {
  policy: StatePolicy;
  run: number;
}

export interface RefillRequest {
  host: string;
  limit: number;
  /** Tickets that the coordinator has already. "In flight" is known only there. */
  held: readonly number[];
}

export interface Refill {
  tickets: Ticket[];
  /** The stored robots.txt of the tickets' origins. */
  robots: RobotsRecord[];
}

/** The state of the crawl after a write. */
export interface Receipt {
  counters: Counters;
  /** The hosts that the write touched and that have URLs in their queue. */
  hosts: HostRecord[];
  /** When the earliest retry is due. A run does not end before it. */
  nextRetryAt: number | null;
  /** In a cluster with a page limit, how many of the pages this worker has committed. */
  ownPages?: number;
}

/** What the engine needs of a store. Every call is a batch, and every write is atomic and durable. */
export interface CrawlStore {
  /** Starts a run, or carries on the one that was cut short. With `refresh`, every known page becomes due. */
  beginRun(policy: StatePolicy, now: number, refresh: boolean, isLaterPass?: boolean): Promise<RunRecord>;
  /** Takes part in the latest run, for a writer that did not begin it. */
  joinRun(policy: StatePolicy): Promise<RunRecord>;
  /** Publishes or holds the changes that the run has found. Returns how many requests it queued to be surer of some. */
  review(now: number): Promise<number>;
  /** Ends the run, after a review that can ask nothing. With `acceptHeld`, all that is held is published. */
  endRun(now: number, acceptHeld: boolean): Promise<Receipt>;
  /** Queues the `top` best URLs that wait for a round. */
  beginRound(top: number | null): Promise<Receipt>;
  /** Hosts with queued URLs, in order of id. */
  dueHosts(afterId: number, limit: number): Promise<HostRecord[]>;
  /** The heads of these hosts' queues. With `revisitsOnly`, only URLs that have been requested before. */
  refill(requests: readonly RefillRequest[], revisitsOnly: boolean): Promise<Refill>;
  /** The batches cannot be read afterwards. */
  commit(batches: readonly PackedBatch[]): Promise<Receipt>;
  /** Queues up to `limit` URLs whose time has come. Scheduled revisits count only if due before `horizon`. */
  advance(now: number, horizon: number, limit: number): Promise<Receipt & { moved: number }>;
  /** Registers a segment before its first byte is written. */
  openSegment(): Promise<number>;
  unsealedSegments(): Promise<SegmentRecord[]>;
  /** Marks segments as finished. Those with no committed bytes are forgotten. */
  sealSegments(ids: readonly number[]): Promise<void>;
  lookUp(urls: readonly string[]): Promise<UrlRecord[]>;
  robots(origin: string): Promise<RobotsRecord | null>;
  close(): Promise<void>;
}
