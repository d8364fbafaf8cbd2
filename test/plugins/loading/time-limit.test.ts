import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveSettings } from '../../../src/config/resolve.js';
import { checkedContext, checkedPlugin } from '../../../src/plugins/loading/checked-plugin.js';

const wait = (seconds: number) => new Promise((done) => setTimeout(done, seconds * 1000));

test("a call's own requests stop its clock, and those of other calls do not", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const context = checkedContext({ settings: resolveSettings({ parseTimeout: 10 }), request: () => wait(100) });
  const ask = () => context.request('https://example.com/');
  const work = {
    asks: () => wait(4).then(() => Promise.all([ask(), wait(50).then(ask)]).then(() => wait(4))),
    hangs: () => new Promise(() => {}),
    dawdles: () => wait(6).then(() => ask().then(() => wait(6))),
  };
  const plugin = checkedPlugin({ name: 'mine', beforeRequest: ({ method }) => work[method]() }, context);
  const ends: string[] = [];
  const began = Date.now();
  for (const method of Object.keys(work)) {
    const end = (how: string) => ends.push(`${method} ${(Date.now() - began) / 1000}: ${how}`);
    plugin.beforeRequest({ url: 'https://example.com/', method, headers: [], secretHeaders: [] }).then(
      () => end('done'),
      ({ message }) => end(message),
    );
  }
  await vi.runAllTimersAsync();
  expect(ends).toEqual(['hangs 10: no answer in 10 s', 'dawdles 110: no answer in 10 s', 'asks 158: done']);
});
