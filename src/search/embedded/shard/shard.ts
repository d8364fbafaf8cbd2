// Reads a stored shard piece by piece.
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { CHUNK_BYTES, type ShardRow, type ShardStore } from '../store/shard-store.js';
import { ByteReader } from './bytes.js';
import {
  BLOCK_KEYS,
  type Block,
  decodeBlock,
  decodeHeader,
  decodeRecord,
  type Header,
  type PageRecord,
} from './format.js';

/** A key's list in one shard. */
export interface List {
  shard: Shard;
  key: string;
  /** Deleted pages included. */
  pageCount: number;
  postingsAt: number;
  positionsAt: number;
  end: number;
}

/** A chunk is not as it was written: a merge has replaced its shard, or the index is damaged. */
export class ShardLostError extends Error {
  override name = 'ShardLostError';

  constructor(readonly id: number) {
    super('a part of the search index is missing or damaged');
  }
}

const MAX_CACHED_BYTES = 64 << 20;
const MAX_CACHED_BLOCKS = 12_000;
const LONG_LIST = 1000;

/** What has been read of the shards of one index. */
export class ShardCache {
  readonly blocks = new LRUCache<number, Block>({ maxSize: MAX_CACHED_BLOCKS, sizeCalculation: () => 1 });
  private readonly chunks = new LRUCache<string, Buffer>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: () => CHUNK_BYTES,
  });
  private blockCount = 0;

  constructor(private readonly store: ShardStore) {}

  /** The first of `count` numbers for `blocks`. */
  reserveBlocks(count: number): number {
    this.blockCount += count;
    return this.blockCount - count;
  }

  /** Lets go of the chunks of shards that are gone. */
  keepOnly(ids: ReadonlySet<number>): void {
    for (const key of [...this.chunks.keys()]) if (!ids.has(Number.parseInt(key, 10))) this.chunks.delete(key);
  }

  async read(id: number, start: number, end: number): Promise<Buffer> {
    if (end <= start) return Buffer.alloc(0);
    const [first, last] = [Math.floor(start / CHUNK_BYTES), Math.floor((end - 1) / CHUNK_BYTES)];
    const chunks = Array.from({ length: last - first + 1 }, (_, i) => this.chunks.get(`${id} ${first + i}`));
    const missing = chunks.indexOf(undefined);
    if (missing >= 0) {
      const read = await this.readChunks(id, first + missing, first + chunks.lastIndexOf(undefined));
      for (const [i, chunk] of read.entries()) {
        chunks[missing + i] = chunk;
        this.chunks.set(`${id} ${first + missing + i}`, chunk);
      }
    }
    const bytes = first === last ? (chunks[0] as Buffer) : Buffer.concat(chunks as Buffer[]);
    return bytes.subarray(start - first * CHUNK_BYTES, end - first * CHUNK_BYTES);
  }

  /** Fills `target` with the bytes from `start` on. Nothing of them is kept. */
  async copy(id: number, start: number, target: Buffer): Promise<void> {
    if (target.length === 0) return;
    const [first, last] = [Math.floor(start / CHUNK_BYTES), Math.floor((start + target.length - 1) / CHUNK_BYTES)];
    let filled = 0;
    for (const chunk of await this.readChunks(id, first, last))
      filled += chunk.copy(target, filled, filled === 0 ? start % CHUNK_BYTES : 0);
  }

  private async readChunks(id: number, first: number, last: number): Promise<Buffer[]> {
    const rows = await this.store.chunks(id, first, last);
    const isWhole = rows.every(({ data, checksum }) => data instanceof Uint8Array && crc32(data) === checksum);
    if (rows.length !== last - first + 1 || !isWhole) throw new ShardLostError(id);
    return rows.map(({ data }) => data);
  }
}

/** The place of the last of the sorted keys that does not come after `key`, or 0. */
function placeOf(keys: readonly string[], key: string): number {
  let [low, high] = [0, keys.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if ((keys[middle] as string) <= key) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class Shard {
  readonly pageCount: number;
  /** Not 0 for the pages that were replaced or removed since. Null if there are none. */
  readonly deleted: Uint8Array | null;
  readonly liveCount: number = 0;
  readonly positionCount: number = 0;
  /** The live pages in each of `header.languages`. */
  readonly languageCounts: number[];
  /** By `postingsAt`. The pages that all others link to are among the best of many queries. */
  private readonly countsOfLongLists = new Map<number, number>();

  private constructor(
    readonly row: ShardRow,
    readonly header: Header,
    private readonly cache: ShardCache,
    private readonly firstBlock: number,
  ) {
    this.pageCount = row.pageCount;
    this.deleted = row.deleted;
    this.languageCounts = header.languages.map(() => 0);
    for (let page = 0; page < row.pageCount; page++) {
      if (row.deleted?.[page]) continue;
      this.liveCount++;
      this.positionCount += header.lengths[page] as number;
      (this.languageCounts[header.languageOfPage[page] as number] as number)++;
    }
  }

  /** `former` is the same shard as it was last seen. */
  static async open(row: ShardRow, cache: ShardCache, former?: Shard): Promise<Shard> {
    if (former) return new Shard(row, former.header, cache, former.firstBlock);
    const header = decodeHeader(await cache.read(row.id, row.headerAt, row.bytes), row.pageCount);
    return new Shard(row, header, cache, cache.reserveBlocks(header.firstKeys.length));
  }

  read(start: number, end: number): Promise<Buffer> {
    return this.cache.read(this.row.id, start, end);
  }

  async record(page: number): Promise<PageRecord> {
    const { records } = this.header;
    return decodeRecord(await this.read(records[page] as number, records[page + 1] as number));
  }

  /** The lists of the keys from `from` up to, and without, `to`. */
  async lists(from: string, to: string, accepts?: (key: string) => boolean): Promise<List[]> {
    const { firstKeys, blocks } = this.header;
    const first = placeOf(firstKeys, from);
    const last = (firstKeys[first + 1] ?? to) >= to ? first : placeOf(firstKeys, to);
    const lists: List[] = [];
    let unread: { bytes: Buffer; at: number } | undefined;
    for (let number = first; number <= last; number++) {
      let block = this.cache.blocks.get(this.firstBlock + number);
      if (!block) {
        const at = blocks[number] as number;
        unread ??= { bytes: await this.read(at, blocks[last + 1] as number), at };
        block = this.decode(number, new ByteReader(unread.bytes, at - unread.at));
      }
      const { keys } = block;
      for (let i = number === first ? placeOf(keys, from) : 0; i < keys.length; i++) {
        const key = keys[i] as string;
        if (number === last && key >= to) break;
        if ((number === first && key < from) || (accepts && !accepts(key))) continue;
        lists.push(this.listAt(block, i));
      }
    }
    return lists;
  }

  /** For each of these keys, the live pages in its list. */
  async liveCounts(keys: readonly string[]): Promise<number[]> {
    const { firstKeys, blocks } = this.header;
    const counts: number[] = [];
    for (const key of firstKeys.length > 0 ? keys : []) {
      const number = placeOf(firstKeys, key);
      const block =
        this.cache.blocks.get(this.firstBlock + number) ??
        this.decode(number, new ByteReader(await this.read(blocks[number] as number, blocks[number + 1] as number)));
      const i = placeOf(block.keys, key);
      counts.push(block.keys[i] === key ? await this.liveCountOf(this.listAt(block, i)) : 0);
    }
    return counts;
  }

  async liveCountOf(list: List): Promise<number> {
    if (!this.deleted) return list.pageCount;
    const count = this.countsOfLongLists.get(list.postingsAt) ?? (await this.pagesOf(list)).length;
    if (list.pageCount >= LONG_LIST) this.countsOfLongLists.set(list.postingsAt, count);
    return count;
  }

  /** About how many keys `lists` would go through. */
  keysBetween(from: string, to: string): number {
    const { firstKeys } = this.header;
    return BLOCK_KEYS * (placeOf(firstKeys, to) - placeOf(firstKeys, from));
  }

  /** The pages of a list that are not deleted. */
  async pagesOf(list: List): Promise<number[]> {
    const reader = new ByteReader(await this.read(list.postingsAt, list.positionsAt));
    const pages: number[] = [];
    for (let left = list.pageCount, page = 0; left > 0; left--) {
      page += reader.number();
      if (reader.number() & 1) reader.number();
      if (!this.deleted?.[page]) pages.push(page);
    }
    return pages;
  }

  private decode(number: number, reader: ByteReader): Block {
    const block = decodeBlock(reader);
    this.cache.blocks.set(this.firstBlock + number, block);
    return block;
  }

  private listAt({ keys, numbers }: Block, i: number): List {
    return {
      shard: this,
      key: keys[i] as string,
      pageCount: numbers[3 * i] as number,
      postingsAt: numbers[3 * i + 1] as number,
      positionsAt: numbers[3 * i + 2] as number,
      end: numbers[3 * i + 4] as number,
    };
  }
}
