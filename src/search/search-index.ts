import type { OutlineEntry } from '../model/document.js';
import type { Query } from './query.js';

/** What the built-in search keeps of a page. */
export interface SearchPage {
  urlId: number;
  url: string;
  mediaType: string;
  subcollections: string[];
  title: string;
  /** A BCP 47 tag, or ''. */
  language: string;
  /** From 0 to 1: how much of the content is links to other pages. */
  linkShare: number;
  /** Whether a heading after its first is a link to another page. */
  hasTeasers: boolean;
  /** Of its URL, and of those that redirect to it. */
  fingerprints: number[];
  /** The fingerprints of the URLs that it links to. */
  links: Float64Array;
  /** The texts of links to it, if it is a file. */
  linkTexts: string[];
}

/** The bulk of a page's text. */
export interface PageBody {
  /** Whatever else describes the page, such as its keywords. */
  descriptions: string[];
  content: string;
  outline: OutlineEntry[];
}

/** The pages of one batch, which an index takes in as they are read. */
export interface Draft {
  /** The page's links, fingerprints and link texts may be filled in later. */
  add(page: SearchPage, body: PageBody): void;
  /** Atomic. It does nothing unless the position is still `from`, and empties the index first when that is 0. */
  write(batch: SearchBatch): Promise<void>;
}

/** The changes between two outbox positions. */
export interface SearchBatch {
  /** Names the crawl and the settings that the index is built from. */
  stamp: string;
  from: number;
  to: number;
  deletes: number[];
}

export interface Matches {
  /** Exact. */
  total: number;
  /** Best first. Scores are not negative. A `partial` match lacks some of the words, and follows all the others. */
  best: { urlId: number; score: number; partial?: boolean }[];
  /** What was looked for in place of each misspelt word. The keys are in lower case. */
  corrections?: ReadonlyMap<string, string>;
  /** The prefixes that stood for their commonest words only. */
  narrowed?: string[];
  /** The scores take titles and links into account already. */
  isRanked?: boolean;
}

/** What answers queries: the built-in index, or a server. */
export interface Finder {
  /** The order must not depend on `limit`, so that pages of results fit together. */
  find(query: Query, limit: number, signal?: AbortSignal): Promise<Matches>;
  /** Whole queries that complete the last word of `query.text` and have hits, the likeliest first. */
  suggest?(query: Query, limit: number, signal?: AbortSignal): Promise<string[]>;
}

/** A full-text index that is fed from the outbox, and stores its position with its data. */
export interface SearchIndex extends Finder {
  /** 0 when it is empty, or was built under another stamp. */
  position(stamp: string): Promise<number>;
  draft(): Draft;
  /** The indexed pages that link to each of these URLs, in order of id. */
  sourcesOf(fingerprints: readonly number[]): Promise<Map<number, number[]>>;
  /** The ids of the indexed files among these URLs, by fingerprint. */
  filesAmong(fingerprints: readonly Float64Array[]): Promise<Map<number, number>>;
  clear(): Promise<void>;
  close(): Promise<void>;
}
