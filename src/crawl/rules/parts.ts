import { randomUUID } from 'node:crypto';
import type { Settings } from '../../config/schema.js';
import { type CommitBatch, emptyBatch } from '../../model/batch.js';
import type { Storage } from '../../storage/storage.js';
import { type CrawlStore, packBatch } from '../../storage/store/crawl-store.js';
import type { UrlFilter } from '../pipeline/url-filter.js';

export interface RuleParts {
  storage: Pick<Storage, 'database' | 'reader' | 'segments'>;
  store: Pick<CrawlStore, 'commit'>;
  settings: Settings;
  urlFilter: UrlFilter;
  warn(message: string): void;
}

export type Changes = Partial<Pick<CommitBatch, 'discoveries' | 'outcomes'>>;

/** For changes that come from the rules, with no request behind them. Await each commit before the next. */
export function openWriter(store: RuleParts['store']): (changes: Changes) => Promise<void> {
  const writer = randomUUID();
  let sequence = 0;
  return async (changes) => {
    if (changes.discoveries?.length || changes.outcomes?.length)
      await store.commit([packBatch({ ...emptyBatch(writer, sequence++), ...changes })]);
  };
}
