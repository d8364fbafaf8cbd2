import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { builtFile } from '../../../src/model/product.js';
import { ThreadPool } from '../../../src/model/threads/pool.js';
import { Thread } from '../../../src/model/threads/thread.js';

const CODE = `
  import { parentPort, threadId } from 'node:worker_threads';
  import { Channel } from '${builtFile('model/threads/channel.js')}';
  new Channel(parentPort, {
    id: () => threadId,
    spin() { for (;;); },
    crash: () => new Promise(() => setImmediate(() => { throw new Error('out of order'); })),
  });`;

function openPool() {
  const lost = [];
  const start = () => new Thread(new Worker(new URL(`data:text/javascript,${encodeURIComponent(CODE)}`)));
  const pool = new ThreadPool(start, (thread) => lost.push(thread));
  onTestFinished(() => pool.close());
  return { pool, lost };
}

test('starts a thread only when all are busy, and shares calls evenly among the most it may have', async () => {
  const { pool } = openPool();
  const ask = () => pool.pick(2).channel.remote.id();
  const first = await ask();
  expect(await ask()).toBe(first);
  expect(pool.threads).toHaveLength(1);
  const ids = await Promise.all(Array.from({ length: 6 }, ask));
  expect(pool.threads).toHaveLength(2);
  expect(ids.filter((id) => id === first)).toHaveLength(3);
});

test('fails the calls of a thread that crashes or is terminated, and goes on with another', async () => {
  const { pool, lost } = openPool();
  await expect(pool.pick(1).channel.remote.crash()).rejects.toThrow('out of order');
  const spinning = pool.pick(1);
  await spinning.channel.remote.id();
  await Promise.all([expect(spinning.channel.remote.spin()).rejects.toThrow('cut short'), spinning.terminate()]);
  expect(await pool.pick(1).channel.remote.id()).toBeGreaterThan(0);
  expect(lost).toHaveLength(2);
});

test('ends its threads even if winding down fails, and starts no more', async () => {
  const { pool, lost } = openPool();
  pool.growTo(2);
  await pool.close((thread) => thread.channel.remote.noSuchMethod());
  pool.growTo(3);
  expect(pool.threads.map(({ isGone }) => isGone)).toEqual([true, true]);
  expect(lost).toEqual([]);
  await expect(pool.pick(3).channel.remote.id()).rejects.toThrow('cut short');
});
