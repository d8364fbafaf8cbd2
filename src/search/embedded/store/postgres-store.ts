import type { Reads } from '../../../storage/database.js';
import type { PostgresDatabase } from '../../../storage/postgres/database.js';
import { type Chunk, type ShardChange, type ShardRow, type ShardStore, versionOf } from './shard-store.js';

const CHUNKS_AT_ONCE = 64;

async function positionOf(statements: Reads, stamp: string): Promise<number> {
  const sql = 'SELECT position FROM search_progress WHERE stamp = ?';
  return (await statements.all<{ position: number }>(sql, [stamp]))[0]?.position ?? 0;
}

async function idsIn(statements: Reads): Promise<number[]> {
  return (await statements.all<{ id: number }>('SELECT id FROM search_shard ORDER BY id')).map(({ id }) => id);
}

/** Tables beside the crawl's, which every machine shares. */
export class PostgresShardStore implements ShardStore {
  constructor(private readonly database: PostgresDatabase) {}

  position(stamp: string): Promise<number> {
    return positionOf(this.database, stamp);
  }

  async version(): Promise<string> {
    const sql = 'SELECT id, position FROM search_shard CROSS JOIN search_progress ORDER BY id';
    const rows = await this.database.all<{ id: number; position: number }>(sql);
    return versionOf(
      rows[0]?.position ?? 0,
      rows.map(({ id }) => id),
    );
  }

  shards(): Promise<ShardRow[]> {
    return this.database.all('SELECT * FROM search_shard ORDER BY id');
  }

  chunks(shardId: number, first: number, last: number): Promise<Chunk[]> {
    const sql = 'SELECT checksum, data FROM search_chunk WHERE shard_id = ? AND number BETWEEN ? AND ? ORDER BY number';
    return this.database.all(sql, [shardId, first, last]);
  }

  apply({ stamp, from, to, known, removed, rows, chunks, abandoned }: ShardChange): Promise<void> {
    return this.database.transaction('search', async (statements) => {
      if ((await positionOf(statements, stamp)) !== from || (await idsIn(statements)).join() !== known.join()) return;
      await statements.insert('search_shard', rows, 'id');
      if (removed.length > 0) {
        await statements.run('DELETE FROM search_shard WHERE id IN ?', [removed]);
        await statements.run('DELETE FROM search_chunk WHERE shard_id NOT IN (SELECT id FROM search_shard)');
      }
      if (abandoned) await statements.run('DELETE FROM search_chunk WHERE shard_id = ?', [abandoned]);
      // Chunks that come ahead of their row come again if the connection was lost during the commit.
      const [first] = chunks;
      if (first && rows.length === 0)
        await statements.run('DELETE FROM search_chunk WHERE shard_id = ? AND number >= ?', [
          first.shardId,
          first.number,
        ]);
      for (let start = 0; start < chunks.length; start += CHUNKS_AT_ONCE)
        await statements.insert('search_chunk', chunks.slice(start, start + CHUNKS_AT_ONCE));
      await statements.run('DELETE FROM search_progress');
      await statements.insert('search_progress', [{ stamp, position: to }]);
    });
  }

  clear(): Promise<void> {
    const sql = 'TRUNCATE search_shard, search_chunk, search_progress';
    return this.database.transaction('search', (statements) => statements.run(sql));
  }

  /** The connections are the crawl's. */
  async close(): Promise<void> {}
}
