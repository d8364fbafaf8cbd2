import { expect, test } from 'vitest';
import { emptyBatch } from '../../../src/model/batch.js';
import { LOCK_MS } from '../../../src/storage/cluster/roster.js';
import { ClusterStore } from '../../../src/storage/cluster/store.js';
import { packBatch } from '../../../src/storage/store/crawl-store.js';
import { describeWith } from '../../support/services.js';
import { postgresStorage } from '../postgres/databases.js';
import { link, POLICY } from '../store/kit.js';

async function twoWorkers(maxPages?: number) {
  const { database, reader } = await postgresStorage();
  const [first, second] = [new ClusterStore(database), new ClusterStore(database)];
  for (const [i, store] of [first, second].entries()) {
    await store.joinRun(POLICY);
    await store.enlist(`worker${i}`, maxPages);
  }
  return { database, reader, first, second };
}

const batchWith = (path: string) => [packBatch({ ...emptyBatch(path, 0), discoveries: [link(path)] })];

describeWith('postgres', "a worker's store", () => {
  test('refuses every write once a lease has gone to another, who is told to wait for the lock to end', async () => {
    const { first, second, reader } = await twoWorkers();
    expect(await first.acquire([7, 8])).toMatchObject([{ epoch: 1, quietMs: null }, { epoch: 1 }]);
    await first.commit(batchWith('before'));
    const [lease] = await second.acquire([7]);
    expect(lease?.epoch).toBe(2);
    expect(lease?.quietMs).toBeLessThan(0);
    expect(lease?.quietMs).toBeGreaterThanOrEqual(-LOCK_MS);
    await expect(first.commit(batchWith('after'))).rejects.toMatchObject({ name: 'FencedError' });
    await expect(first.openSegment()).rejects.toMatchObject({ name: 'FencedError' });
    await first.leave();
    await second.commit(batchWith('successor'));
    expect((await reader.counters()).queued).toBe(2);
  });

  test('hands a released lease over at once', async () => {
    const { first, second } = await twoWorkers();
    await first.acquire([7]);
    await first.release([7]);
    expect((await second.acquire([7]))[0]?.quietMs).toBeGreaterThanOrEqual(0);
    await first.commit(batchWith('still welcome'));
  });

  test("gives a dead worker's segments up only after fencing it", async () => {
    const { first, second, database } = await twoWorkers();
    await first.acquire([7]);
    const segment = await first.openSegment();
    expect(await second.retireOthers([])).toEqual([]);
    await database.all("UPDATE worker SET reported_at = 0 WHERE name = 'worker0'");
    expect(await second.retireOthers([])).toEqual([segment]);
    await expect(first.commit(batchWith('late'))).rejects.toMatchObject({ name: 'FencedError' });
  });

  test('never grants more pages than the limit', async () => {
    const { first, second } = await twoWorkers(10);
    expect([await first.claimQuota(7), await second.claimQuota(7)]).toEqual([7, 3]);
    expect([await first.claimQuota(4), await second.claimQuota(7)]).toEqual([4, 6]);
  });
});
