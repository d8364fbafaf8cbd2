import { CacheFile } from '../../../storage/sqlite/cache-file.js';
import type { Connection } from '../../../storage/sqlite/driver.js';
import { type Chunk, type ShardChange, type ShardRow, type ShardStore, versionOf } from './shard-store.js';

const LAYOUT = {
  version: 2,
  schema: `CREATE TABLE shard (id INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, header_at INTEGER NOT NULL,
      page_count INTEGER NOT NULL, deleted BLOB);
    CREATE TABLE chunk (shard_id INTEGER, number INTEGER, checksum INTEGER NOT NULL, data BLOB NOT NULL,
      PRIMARY KEY (shard_id, number))`,
};
const SHARDS = 'SELECT id, bytes, header_at AS headerAt, page_count AS pageCount, deleted FROM shard ORDER BY id';
const CHUNKS = 'SELECT checksum, data FROM chunk WHERE shard_id = ? AND number BETWEEN ? AND ? ORDER BY number';
/** The inner query reads only the index. */
const SWEEP = 'DELETE FROM chunk WHERE rowid IN (SELECT rowid FROM chunk WHERE shard_id NOT IN (SELECT id FROM shard))';
/** A writer reads each chunk once at most. */
const WRITER_CACHE_KIB = 1024;

const idsIn = (connection: Connection): number[] =>
  connection.prepare<[], number>('SELECT id FROM shard ORDER BY id').pluck().all();

function write(connection: Connection, { removed, rows, chunks, abandoned }: ShardChange): void {
  connection.pragma(`cache_size = -${WRITER_CACHE_KIB}`);
  for (const id of removed) connection.prepare('DELETE FROM shard WHERE id = ?').run(id);
  const putRow = connection.prepare('REPLACE INTO shard VALUES (:id, :bytes, :headerAt, :pageCount, :deleted)');
  for (const row of rows) putRow.run(row);
  // This goes first, so that the room is used again.
  if (removed.length > 0) connection.prepare(SWEEP).run();
  if (abandoned) connection.prepare('DELETE FROM chunk WHERE shard_id = ?').run(abandoned);
  const putChunk = connection.prepare('INSERT INTO chunk VALUES (:shardId, :number, :checksum, :data)');
  for (const chunk of chunks) putChunk.run(chunk);
}

/** A file of its own, which may be deleted at any time. */
export class SqliteShardStore implements ShardStore {
  private readonly file: CacheFile;

  constructor(path: string) {
    this.file = new CacheFile(path, LAYOUT);
  }

  async position(stamp: string): Promise<number> {
    return this.file.position('outbox', stamp);
  }

  async version(): Promise<string> {
    return this.file.read((connection) => {
      const position = connection.prepare<[], number>('SELECT position FROM progress').pluck().get();
      return versionOf(position ?? 0, idsIn(connection));
    });
  }

  async shards(): Promise<ShardRow[]> {
    return this.file.read((connection) => connection.prepare<[], ShardRow>(SHARDS).all());
  }

  async chunks(shardId: number, first: number, last: number): Promise<Chunk[]> {
    return this.file.read((connection) => connection.prepare<number[], Chunk>(CHUNKS).all(shardId, first, last));
  }

  async apply(change: ShardChange): Promise<void> {
    const from = { stamp: change.stamp, position: change.from };
    this.file.advance('outbox', from, change.to, (connection) => {
      if (idsIn(connection).join() !== change.known.join()) return false;
      write(connection, change);
      return true;
    });
  }

  async clear(): Promise<void> {
    this.file.remove();
  }

  async close(): Promise<void> {
    this.file.close();
  }
}
