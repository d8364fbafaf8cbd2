import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { sharedRereader } from '../../../src/crawl/coordinator/shared-rereader.js';
import { builtFile } from '../../../src/model/product.js';
import { Thread } from '../../../src/model/threads/thread.js';

const CODE = `
  import { parentPort, workerData } from 'node:worker_threads';
  import { Channel } from '${builtFile('model/threads/channel.js')}';
  new Channel(parentPort, {
    sign(pages) {
      if (pages.includes('crash')) process.exit(1);
      if (pages.includes('away')) throw new Error('the store is away');
      return pages.map((page) => page + workerData);
    },
    learn: (samples, settings) => samples.map((sample) => [[sample.length, settings.version]]),
  });`;

function withWorkers(...names) {
  const code = new URL(`data:text/javascript,${encodeURIComponent(CODE)}`);
  const workers = names.map((workerData) => new Thread(new Worker(code, { workerData })));
  onTestFinished(() => Promise.all(workers.map((worker) => worker.terminate())));
  return sharedRereader(workers, { sign: async (pages) => pages.map((page) => `${page} here`) });
}

test('shares pages and samples out evenly, and keeps their order', async () => {
  const rereader = withWorkers(1, 2, 3);
  expect(await rereader.sign([...'abcdefg'])).toEqual(['a1', 'b1', 'c2', 'd2', 'e3', 'f3', 'g3']);
  expect(await rereader.sign(['a'])).toEqual(['a1']);
  expect(await rereader.sign([])).toEqual([]);
  expect(await rereader.learn([[], ['a']], { version: 7 })).toEqual([[[0, 7]], [[1, 7]]]);
});

test('does the share of a worker that dies, and all the work once none is left', async () => {
  const rereader = withWorkers(1, 2);
  expect(await rereader.sign(['a', 'crash'])).toEqual(['a1', 'crash here']);
  expect(await rereader.sign(['a', 'b'])).toEqual(['a1', 'b1']);
  expect(await rereader.sign(['crash'])).toEqual(['crash here']);
  expect(await rereader.sign(['a', 'b'])).toEqual(['a here', 'b here']);
});

test('passes on the error of a worker that lives', async () => {
  await expect(withWorkers(1, 2).sign(['a', 'away'])).rejects.toThrow('the store is away');
});
