/** A URL that a crawl starts from. */
export interface Seed {
  url: string;
  /** Kept with the URL, for use as index fields. */
  metadata?: Record<string, string>;
  /** The score it starts with, in place of the default. */
  score?: number;
  /** The time between visits, in place of the default. */
  intervalSeconds?: number;
  /** The adaptive schedule leaves the interval alone. */
  fixedInterval?: boolean;
}
