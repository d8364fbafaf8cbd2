import { expect, onTestFinished, test, vi } from 'vitest';
import { FeedLoop } from '../../../src/search/feed/feed-loop.js';

// Fake timers do not reach Node's own module.
vi.mock('node:timers/promises', () => ({
  setTimeout: (ms, _, { signal }) =>
    new Promise((resolve, reject) => {
      setTimeout(resolve, ms);
      signal.addEventListener('abort', reject);
    }),
}));

test('gathers pages between batches, longest at first, and keeps up closely only while it is hurried', async () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const batches = [];
  const feed = { name: 'mine', catchUp: async () => batches.push(Date.now()) };
  const loop = new FeedLoop(feed, { sinks: async () => [] }, expect.unreachable);
  const running = loop.run({});
  const commitUntil = async (end, command) => {
    while (Date.now() < end) {
      await vi.advanceTimersByTimeAsync(5);
      loop[command]();
      await vi.advanceTimersByTimeAsync(5);
    }
  };
  await commitUntil(2100, 'notify');
  expect(batches.splice(0)).toEqual([0, 1600, 2000]);
  await commitUntil(2210, 'hurry');
  expect(batches.splice(0)).toEqual([2105, 2155, 2205]);
  await commitUntil(2700, 'notify');
  expect(batches.splice(0)).toEqual([2255, 2655]);
  loop.finish();
  await running;
  expect(batches).toEqual([2700]);
});
