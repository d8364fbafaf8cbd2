// The built-in index. Its shards are the same bytes in SQLite and PostgreSQL, so a query gives the same hits on either.
import { CacheLostError } from '../../storage/sqlite/cache-file.js';
import type { Tokenizer } from '../language/tokenizer.js';
import type { Query } from '../query.js';
import type { Draft, Matches, SearchBatch, SearchIndex } from '../search-index.js';
import { planChange } from './change.js';
import { FILE, fileKey } from './facets.js';
import { ShardBuilder } from './shard/build.js';
import { ShardCache, ShardLostError } from './shard/shard.js';
import { LAST, Snapshot } from './snapshot.js';
import type { Chunk, ShardStore } from './store/shard-store.js';

/** One look-up takes as long as going through this many keys. */
const KEYS_FOR_A_LOOK_UP = 20;

export class EmbeddedIndex implements SearchIndex {
  private readonly cache: ShardCache;
  private readonly idleTokenizers: Tokenizer[] = [];
  private latest: { version: string; snapshot: Snapshot } | undefined;

  constructor(private readonly store: ShardStore) {
    this.cache = new ShardCache(store);
  }

  position(stamp: string): Promise<number> {
    return this.store.position(stamp);
  }

  draft(): Draft {
    const builder = new ShardBuilder(this.idleTokenizers);
    return { add: (page, body) => builder.add(page, body), write: (batch) => this.write(batch, builder) };
  }

  async find(query: Query, limit: number, signal?: AbortSignal): Promise<Matches> {
    const { find } = await import('./query/find.js');
    return this.read((snapshot) => find(snapshot, query, limit, signal));
  }

  async suggest(query: Query, limit: number, signal?: AbortSignal): Promise<string[]> {
    const { suggest } = await import('./query/suggest.js');
    return this.read((snapshot) => suggest(snapshot, query, limit, signal));
  }

  sourcesOf(fingerprints: readonly number[]): Promise<Map<number, number[]>> {
    return this.read(async (snapshot) => {
      const sources = new Map<number, number[]>();
      for (const target of fingerprints) sources.set(target, await snapshot.urlIdsOf(await snapshot.linksTo(target)));
      return sources;
    });
  }

  filesAmong(fingerprints: readonly Float64Array[]): Promise<Map<number, number>> {
    return this.read(async (snapshot) => {
      const files = new Map<number, number>();
      const shards = [];
      for (const shard of snapshot.shards) if ((await shard.lists(FILE, `${FILE}\0`)).length > 0) shards.push(shard);
      if (shards.length === 0) return files;
      const targets = new Set<number>();
      for (const list of fingerprints) for (const target of list) targets.add(target);
      const targetOf = (key: string): number => Number.parseInt(key.slice(FILE.length), 36);
      for (const shard of shards) {
        const isQuicker = targets.size * KEYS_FOR_A_LOOK_UP < shard.keysBetween(FILE, FILE + LAST);
        const lists = isQuicker
          ? await Promise.all([...targets].map(fileKey).map((key) => shard.lists(key, `${key}\0`)))
          : [await shard.lists(FILE, FILE + LAST, (key) => targets.has(targetOf(key)))];
        for (const list of lists.flat()) {
          for (const urlId of await snapshot.urlIdsOf([list])) files.set(targetOf(list.key), urlId);
        }
      }
      return files;
    });
  }

  clear(): Promise<void> {
    return this.store.clear();
  }

  close(): Promise<void> {
    return this.store.close();
  }

  private async write({ stamp, from, to, deletes }: SearchBatch, builder: ShardBuilder): Promise<void> {
    const added = builder.finish();
    const outdated = [...deletes, ...builder.pages.map(({ urlId }) => urlId)];
    await this.read(async ({ shards }) => {
      const known = shards.map(({ row }) => row.id).sort((a, b) => a - b);
      const unchanged = { stamp, from, to: from, known, removed: [], rows: [], chunks: [] };
      let aheadId: number | undefined;
      const storeAhead = (chunks: Chunk[]): Promise<void> => {
        aheadId = chunks[0]?.shardId;
        return this.store.apply({ ...unchanged, chunks });
      };
      try {
        const change = await planChange(from === 0 ? [] : shards, outdated, added, this.cache, storeAhead);
        await this.store.apply({ stamp, from, to, known, ...change, ...(from === 0 && { removed: known }) });
      } catch (error) {
        // Each try would leave more on a disk that may be full. If this fails too, the first fault is the one to tell.
        if (aheadId) await this.store.apply({ ...unchanged, abandoned: aheadId }).catch(() => undefined);
        throw error;
      }
    });
  }

  /** Readers take no lock. If a merge takes a shard away from under `work`, it starts again. */
  private async read<Value>(work: (snapshot: Snapshot) => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        const version = await this.store.version();
        if (this.latest?.version !== version) {
          const snapshot = await Snapshot.open(await this.store.shards(), this.cache, this.latest?.snapshot);
          this.latest = { version, snapshot };
        }
        return await work(this.latest.snapshot);
      } catch (error) {
        if (!(error instanceof ShardLostError)) throw error;
        if (!(await this.store.shards()).some(({ id }) => id === error.id)) continue;
        await this.store.clear();
        throw new CacheLostError('The search index was damaged, and has been removed.', { cause: error });
      }
    }
  }
}
