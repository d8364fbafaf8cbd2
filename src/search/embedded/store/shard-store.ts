/** A shard is stored in chunks of this size, so that a query reads only what it needs. */
export const CHUNK_BYTES = 1 << 15;

export interface ShardRow {
  /** Never used again, also after a rebuild, so what was read of a shard stays true. */
  id: number;
  bytes: number;
  headerAt: number;
  pageCount: number;
  /** A byte for each page, which is 1 if it was replaced or removed since. Null if none was. */
  deleted: Uint8Array | null;
}

export interface Chunk {
  shardId: number;
  number: number;
  /** CRC-32. */
  checksum: number;
  data: Buffer;
}

/** It differs between any two states of an index. */
export const versionOf = (position: number, ids: readonly number[]): string => [position, ...ids].join();

export interface ShardChange {
  stamp: string;
  from: number;
  to: number;
  /** The shards that the change was worked out from, in order of id. */
  known: number[];
  removed: number[];
  /** New shards, and those with new deletions. */
  rows: ShardRow[];
  /**
   * They may come ahead of their shard's row, in changes that do nothing else. If the row never comes, they go when a
   * shard is next removed, after which no change that was worked out earlier can be applied.
   */
  chunks: Chunk[];
  /** A shard whose row will not come, and whose chunks go at once. */
  abandoned?: number;
}

/** Where the shards of an index are kept. This is all that differs between SQLite and PostgreSQL. */
export interface ShardStore {
  /** 0 when it is empty, or was built under another stamp. */
  position(stamp: string): Promise<number>;
  /** See `versionOf`. */
  version(): Promise<string>;
  /** In order of id. */
  shards(): Promise<ShardRow[]>;
  chunks(shardId: number, first: number, last: number): Promise<Pick<Chunk, 'checksum' | 'data'>[]>;
  /** Atomic. It does nothing unless the position is still `from` and the shards are still those `known`. */
  apply(change: ShardChange): Promise<void>;
  clear(): Promise<void>;
  close(): Promise<void>;
}
