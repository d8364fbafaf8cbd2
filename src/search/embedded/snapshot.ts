// The shards of an index at one moment, as one dictionary.
import { linkKey } from './facets.js';
import { type List, Shard, type ShardCache } from './shard/shard.js';
import type { ShardRow } from './store/shard-store.js';

/** Sorts after every key that starts with what stands before it. */
export const LAST = '\uffff';

export class Snapshot {
  readonly pageCount: number = 0;
  readonly positionCount: number = 0;
  /** The codes of the pages' stemmers, the commonest first. */
  readonly languages: string[];
  private readonly pagesIn = new Map<string, number>();

  /** The largest first. */
  private constructor(readonly shards: Shard[]) {
    for (const shard of shards) {
      this.pageCount += shard.liveCount;
      this.positionCount += shard.positionCount;
      for (const [i, code] of shard.header.languages.entries()) {
        const count = shard.languageCounts[i] as number;
        if (count > 0) this.pagesIn.set(code, (this.pagesIn.get(code) ?? 0) + count);
      }
    }
    this.languages = [...this.pagesIn.keys()].sort((a, b) => this.shareOf(b) - this.shareOf(a));
  }

  static async open(rows: readonly ShardRow[], cache: ShardCache, former?: Snapshot): Promise<Snapshot> {
    const known = new Map(former?.shards.map((shard) => [shard.row.id, shard]));
    cache.keepOnly(new Set(rows.map(({ id }) => id)));
    const shards = rows.map((row) => {
      const shard = known.get(row.id);
      return shard && !row.deleted ? shard : Shard.open(row, cache, shard);
    });
    return new Snapshot((await Promise.all(shards)).sort((a, b) => b.row.bytes - a.row.bytes));
  }

  shareOf(language: string): number {
    return (this.pagesIn.get(language) ?? 0) / this.pageCount;
  }

  async lists(from: string, to: string, accepts?: (key: string) => boolean): Promise<List[]> {
    return (await Promise.all(this.shards.map((shard) => shard.lists(from, to, accepts)))).flat();
  }

  listsOf(key: string): Promise<List[]> {
    return this.lists(key, `${key}\0`);
  }

  /** Like `lists`, but it leaves out the smaller shards once it has gone through `most` keys. */
  async sample(from: string, to: string, most: number, accepts?: (key: string) => boolean) {
    let left = most;
    const shards = this.shards.filter((shard) => {
      const hasRoom = left > 0;
      left -= shard.keysBetween(from, to);
      return hasRoom;
    });
    const lists = (await Promise.all(shards.map((shard) => shard.lists(from, to, accepts)))).flat();
    return { lists, isWhole: shards.length === this.shards.length };
  }

  /** How often live pages stand in these lists. */
  async liveCount(lists: readonly List[]): Promise<number> {
    let count = 0;
    for (const list of lists) count += await list.shard.liveCountOf(list);
    return count;
  }

  async urlIdsOf(lists: readonly List[]): Promise<number[]> {
    const ids = lists.map(async (list) =>
      (await list.shard.pagesOf(list)).map((page) => list.shard.header.urlIds[page] as number),
    );
    return (await Promise.all(ids)).flat().sort((a, b) => a - b);
  }

  /** For each fingerprint, how many live pages link to it. */
  async linkCounts(fingerprints: readonly number[]): Promise<Map<number, number>> {
    const keys = fingerprints.map(linkKey);
    const inShards = await Promise.all(this.shards.map((shard) => shard.liveCounts(keys)));
    return new Map(
      fingerprints.map((target, i) => [target, inShards.reduce((sum, counts) => sum + (counts[i] ?? 0), 0)]),
    );
  }

  linksTo(fingerprint: number): Promise<List[]> {
    return this.listsOf(linkKey(fingerprint));
  }
}
