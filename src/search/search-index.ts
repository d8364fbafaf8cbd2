import type { Query } from './query.js';

/** What the built-in search keeps of a page. */
export interface SearchPage {
  urlId: number;
  url: string;
  mediaType: string;
  subcollections: string[];
  title: string;
  /** Headings, and whatever else describes the page, such as its keywords. */
  headings: string;
  body: string;
}

/** The changes between two outbox positions. */
export interface SearchBatch {
  /** Names the crawl and the settings that the index is built from. */
  stamp: string;
  from: number;
  to: number;
  upserts: SearchPage[];
  deletes: number[];
}

export interface Matches {
  /** Exact. */
  total: number;
  /** Best first. Scores are not negative. */
  best: { urlId: number; score: number }[];
}

/** A full-text index that is fed from the outbox, and stores its position with its data. */
export interface SearchIndex {
  /** 0 when it is empty, or was built under another stamp. */
  position(stamp: string): Promise<number>;
  /** Atomic. It does nothing unless the position is still `from`, and empties the index first when that is 0. */
  write(batch: SearchBatch): Promise<void>;
  /** The order must not depend on `limit`, so that pages of results fit together. */
  find(query: Query, limit: number): Promise<Matches>;
  clear(): Promise<void>;
  close(): Promise<void>;
}
