import { statSync } from 'node:fs';
import { MessageChannel } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { Channel } from '../../../src/model/threads/channel.js';

test('a moved buffer leaves with the next call, and others are copied', async () => {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  const calls = { list: async (bytes: Uint8Array) => [...bytes] };
  new Channel(port2, calls);
  const channel = new Channel<typeof calls>(port1, {});
  const [moved, copied] = [Uint8Array.of(1, 2), Uint8Array.of(3)];
  channel.move(moved);
  expect(await channel.remote.list(moved)).toEqual([1, 2]);
  expect(await channel.remote.list(copied)).toEqual([3]);
  expect([moved.length, copied.length]).toEqual([0, 1]);
});

test('a system error keeps its code and its call, and no other error gains them', async () => {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  new Channel(port2, { stat: statSync });
  const { remote } = new Channel(port1, {});
  await expect(remote.stat('no such file')).rejects.toMatchObject({ code: 'ENOENT', syscall: 'stat' });
  await expect(remote.stat(null)).rejects.not.toHaveProperty('syscall');
});
