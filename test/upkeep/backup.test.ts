import { existsSync, readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { backUpCrawl } from '../../src/runtime/backup.js';
import { crawl, scratch, start } from '../support/cli.js';
import { anchors, page, serveSite } from '../support/site.js';
import { folder, orchard } from './crawl-folder.js';

test('a backup of a running crawl is sound, and can be resumed', async () => {
  let last = Number.POSITIVE_INFINITY;
  const chain = ({ path }) => {
    const number = Number(path.slice(1));
    return { delayMs: 5, body: page(`Page ${number}`, anchors(`/${Math.min(number + 1, last)}`)) };
  };
  const site = await serveSite({ '*': chain });
  const [store, copy] = [folder(scratch()), folder(join(scratch(), 'nightly', 'monday'))];
  const running = start(['crawl', `${site.origin}/1`, '--fast', '--no-traps', '--no-robots', '--dir', store.dir]);
  await vi.waitUntil(() => site.log.length > 10, { timeout: 60_000 });
  const { code, captures } = await store.json('backup', copy.dir);
  expect([code, running.child.exitCode]).toEqual([0, null]);
  running.child.kill('SIGKILL');
  await running.done;

  expect(readdirSync(copy.dir).sort()).toEqual(['crawl.db', 'segments']);
  expect(captures).toBeGreaterThan(5);
  expect(await copy.json('verify')).toMatchObject({ ok: true, captures });
  last = site.log.length + 3;
  expect(await copy.json('crawl')).toMatchObject({ code: 0, complete: true, pages: last });
  expect(await store.run('backup', copy.dir)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('replaces nothing'),
  });
});

test('a backup follows a compaction, and leaves nothing when it fails', async () => {
  const site = await serveSite(orchard());
  const store = folder((await crawl(site.origin, '--threads', 1)).dir);
  site.routes['/apple'] = page('Apple', 'russet tree');
  await store.run('crawl', '--refresh');
  const [first] = store.files();
  const copy = folder(scratch());
  await store.open(async (storage) => {
    const read = storage.segments.read.bind(storage.segments);
    let compaction: Promise<unknown> | undefined;
    storage.segments.read = async (...values) => {
      compaction ??= store.run('compact');
      await compaction;
      return read(...values);
    };
    await backUpCrawl(storage, copy.dir);
  });
  expect(existsSync(first)).toBe(false);
  await copy.expectSound();
  expect(await copy.hits('russet')).toEqual(['/apple']);

  const parent = scratch();
  const stopped = store.open((storage) => backUpCrawl(storage, join(parent, 'copy'), { signal: AbortSignal.abort() }));
  await expect(stopped).rejects.toThrow('aborted');
  truncateSync(store.files()[0], 100);
  expect(await store.run('backup', join(parent, 'copy'))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cut short'),
  });
  expect(readdirSync(parent)).toEqual([]);
});
