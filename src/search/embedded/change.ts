// What a batch changes in the stored shards.
import { randomInt } from 'node:crypto';
import type { ShardBytes, ShardShape } from './shard/format.js';
import { dueForMerge, mergeShards } from './shard/merge.js';
import type { Shard, ShardCache } from './shard/shard.js';
import { ChunkWriter, chunksOf } from './store/chunks.js';
import type { Chunk, ShardChange, ShardRow } from './store/shard-store.js';

interface Planned extends ShardRow {
  liveCount: number;
  isChanged: boolean;
  /** Those that are not stored yet. */
  chunks: Chunk[];
}

const newId = (): number => randomInt(1, 2 ** 47);

function fresh(id: number, bytes: number, { headerAt, pageCount }: ShardShape, chunks: Chunk[]): Planned {
  return { id, bytes, headerAt, pageCount, deleted: null, liveCount: pageCount, isChanged: true, chunks };
}

function without({ row, header, liveCount }: Shard, urlIds: ReadonlySet<number>, least: number): Planned {
  const shard = { ...row, liveCount, isChanged: false, chunks: [] };
  for (let page = 0; page < row.pageCount; page++) {
    const urlId = header.urlIds[page] as number;
    if (urlId < least || !urlIds.has(urlId) || row.deleted?.[page]) continue;
    if (!shard.isChanged) shard.deleted = row.deleted ? Buffer.from(row.deleted) : Buffer.alloc(row.pageCount);
    (shard.deleted as Uint8Array)[page] = 1;
    shard.isChanged = true;
    shard.liveCount--;
  }
  return shard;
}

/**
 * Deletes the pages with these ids from `shards`, adds a shard, and merges what is then due. A merged shard's
 * first chunks go to `storeAhead`.
 */
export async function planChange(
  shards: readonly Shard[],
  urlIds: readonly number[],
  added: ShardBytes | undefined,
  cache: ShardCache,
  storeAhead: (chunks: Chunk[]) => Promise<void>,
): Promise<Pick<ShardChange, 'removed' | 'rows' | 'chunks'>> {
  const [outdated, least] = [new Set(urlIds), urlIds.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY)];
  let kept = shards.map((shard) => without(shard, outdated, least)).filter(({ liveCount }) => liveCount > 0);
  const addedId = newId();
  if (added) kept.push(fresh(addedId, added.bytes.length, added, chunksOf(addedId, added.bytes)));
  // One merge a batch keeps up, since it does away with many shards and a batch adds one.
  const group = dueForMerge(kept);
  if (group.length > 0) {
    const inputs = group.map((shard) => ({
      ...shard,
      read: async (start: number, target: Buffer) =>
        shard.id === addedId ? added?.bytes.copy(target, 0, start) : cache.copy(shard.id, start, target),
    }));
    const merged = new ChunkWriter(newId(), storeAhead);
    const shape = await mergeShards(inputs, (piece) => merged.write(piece));
    kept = kept.filter((shard) => !group.includes(shard));
    kept.push(fresh(merged.shardId, merged.length, shape, merged.rest()));
  }
  const keptIds = new Set(kept.map(({ id }) => id));
  const changed = kept.filter(({ isChanged }) => isChanged);
  return {
    removed: shards.map(({ row }) => row.id).filter((id) => !keptIds.has(id)),
    rows: changed.map(({ id, bytes, headerAt, pageCount, deleted }) => ({ id, bytes, headerAt, pageCount, deleted })),
    chunks: changed.flatMap(({ chunks }) => chunks),
  };
}
