// Searching a crawl, and how its indexes stand.
import type { Settings } from '../config/schema.js';
import { UsageError } from '../model/errors.js';
import { withRebuild } from '../storage/sqlite/cache-file.js';
import type { Storage } from '../storage/storage.js';
import { Outbox, type SinkRecord } from '../storage/store/outbox.js';
import { openSearchIndex } from './embedded/open-index.js';
import { EMBEDDED, SearchFeed } from './feed/search-feed.js';
import { findHits, type SearchResult } from './hits.js';
import { isEmptyQuery, parseQuery } from './query.js';
import type { SearchIndex } from './search-index.js';
import { searchedServer, serverSearchOf } from './servers/search-server.js';
import { REMOTE_SINKS } from './servers/server.js';

export interface SearchOptions {
  /** 10 by default, and 1,000 at most. */
  limit?: number | undefined;
  offset?: number | undefined;
  /** A host or domain, with a path if wanted. */
  site?: string | undefined;
  /** A media type, or a short name such as `pdf`. */
  type?: string | undefined;
  subcollection?: string | undefined;
}

export interface SinkBacklog {
  name: string;
  /** Changes that it has yet to receive. */
  backlog: number;
  refused: number;
  /** Why the latest try to reach it failed. */
  error: string | null;
}

export interface SinkState {
  name: string;
  /** `absent`: the page is not meant to be there, and is not. `pending` may be a deletion. */
  state: 'taken' | 'pending' | 'refused' | 'absent';
  reason: string | null;
}

const MAX_HITS = 1000;

interface OpenIndex {
  index: Promise<SearchIndex>;
  /** Searches that arrive together share one catch-up. */
  catchingUp?: Promise<void> | undefined;
}

const openIndexes = new WeakMap<Storage, OpenIndex>();

function openIndexOf(storage: Storage): OpenIndex {
  const open = openIndexes.get(storage) ?? { index: openSearchIndex(storage) };
  openIndexes.set(storage, open);
  return open;
}

async function feedOf(storage: Storage, settings: Settings): Promise<SearchFeed> {
  return new SearchFeed(storage, await openIndexOf(storage).index, settings.index);
}

/** False when the crawl has nothing to search. */
async function catchUp(storage: Storage, settings: Settings): Promise<boolean> {
  const feed = await feedOf(storage, settings);
  const [position, head] = [await feed.position(), await new Outbox(storage.database).head()];
  const isBeingFilled = async (): Promise<boolean> => position > 0 && settings.index.embedded && storage.isRunning();
  if (position === head || (await isBeingFilled())) return head > 0;
  const open = openIndexOf(storage);
  open.catchingUp ??= feed.catchUp({ final: true }).finally(() => {
    open.catchingUp = undefined;
  });
  await open.catchingUp;
  return head > 0;
}

export async function searchCrawl(
  storage: Storage,
  settings: Settings,
  text: string,
  { limit = 10, offset = 0, ...filters }: SearchOptions = {},
): Promise<SearchResult> {
  if (!Number.isInteger(limit) || limit < 0 || limit > MAX_HITS) {
    throw new UsageError(`the limit must be a whole number from 0 to ${MAX_HITS}.`);
  }
  if (!Number.isSafeInteger(offset) || offset < 0) throw new UsageError('the offset must be a whole number.');
  const query = parseQuery(text, filters);
  if (isEmptyQuery(query)) return { total: 0, hits: [] };
  const server = serverSearchOf(storage, settings);
  return withRebuild(async () => {
    const hasPages = server ? (await new Outbox(storage.database).head()) > 0 : await catchUp(storage, settings);
    if (!hasPages) return { total: 0, hits: [] };
    return findHits(storage, server ?? (await openIndexOf(storage).index), query, { limit, offset });
  });
}

/** Closes the index that the functions here keep open. Call it before closing the storage. */
export async function closeSearch(storage: Storage): Promise<void> {
  const open = openIndexes.get(storage);
  openIndexes.delete(storage);
  await open?.catchingUp?.catch(() => undefined);
  await (await open?.index)?.close();
}

/** The embedded index unless a server stands in for it, the remote ones in the settings, and those of plugins that have run. */
async function sinksOf(storage: Storage, settings: Settings): Promise<SinkRecord[]> {
  const stored = new Map((await new Outbox(storage.database).sinks()).map((sink) => [sink.name, sink]));
  const builtIn = new Set([EMBEDDED, ...REMOTE_SINKS]);
  const ofPlugins = settings.plugins.length > 0 ? [...stored.keys()].filter((name) => !builtIn.has(name)) : [];
  const others = [...REMOTE_SINKS.filter((name) => settings[name]), ...ofPlugins].map(
    (name) => stored.get(name) ?? { name, position: 0, error: null },
  );
  if (searchedServer(settings)) return others;
  const position = await (await feedOf(storage, settings)).position();
  return [{ name: EMBEDDED, position, error: stored.get(EMBEDDED)?.error ?? null }, ...others];
}

export async function sinkBacklogs(storage: Storage, settings: Settings): Promise<SinkBacklog[]> {
  const outbox = new Outbox(storage.database);
  const backlogs = (await sinksOf(storage, settings)).map(async ({ name, position, error }) => ({
    name,
    backlog: await outbox.backlog(position),
    refused: await outbox.refusalCount(name),
    error,
  }));
  return Promise.all(backlogs);
}

/** What each index has made of one URL. */
export async function sinkStates(storage: Storage, settings: Settings, urlId: number): Promise<SinkState[]> {
  const outbox = new Outbox(storage.database);
  const [row] = await outbox.ofUrls([urlId]);
  const states = (await sinksOf(storage, settings)).map(async ({ name, position, error }): Promise<SinkState> => {
    if (row && row.position > position) return { name, state: 'pending', reason: error };
    const [refusal] = await outbox.refusals(name, urlId - 1, 1);
    if (refusal?.urlId === urlId) return { name, state: 'refused', reason: refusal.reason };
    return { name, state: row?.captureId == null ? 'absent' : 'taken', reason: null };
  });
  return Promise.all(states);
}
