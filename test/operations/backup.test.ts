import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { backUpCrawl } from '../../src/operations/backup.js';
import { segmentName } from '../../src/storage/segments/segment-store.js';
import { crawlName } from '../storage/postgres/databases.js';
import { crawl, dragline, scratch, start } from '../support/cli.js';
import { describeWith, serviceUrl } from '../support/services.js';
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

describeWith('postgres', 'a cluster', () => {
  test('is backed up while it crawls, and restored into an empty place only', async () => {
    let last = Number.POSITIVE_INFINITY;
    const chain = ({ path }) => ({
      delayMs: 5,
      body: page(path, anchors(`/${Math.min(Number(path.slice(1)) + 1, last)}`)),
    });
    const site = await serveSite({ '*': chain });
    const placed = (segments: string) => [
      '--store',
      serviceUrl('postgres'),
      '--name',
      crawlName(),
      '--segments',
      segments,
    ];
    const [source, copy] = [placed(scratch()), folder(scratch())];
    const running = start(['crawl', `${site.origin}/1`, '--fast', '--no-traps', '--no-robots', ...source]);
    await vi.waitUntil(() => site.log.length > 10, { timeout: 60_000 });
    expect([(await dragline('backup', copy.dir, ...source)).code, running.child.exitCode]).toEqual([0, null]);
    running.child.kill('SIGKILL');
    await running.done;

    const inPlace = await dragline('import', copy.dir, ...placed(join(copy.dir, 'segments')));
    expect(inPlace).toMatchObject({ code: 1, stderr: expect.stringContaining('is in the way') });
    await copy.expectSound();
    const place = scratch();
    const restored = placed(place);
    expect((await dragline('import', copy.dir, ...restored)).code).toBe(0);
    const unknown = join(place, segmentName(Number.parseInt(basename(copy.files().at(-1)), 10) + 1));
    writeFileSync(unknown, 'newer than the database');
    last = site.log.length + 3;
    expect(JSON.parse((await dragline('crawl', '--json', ...restored)).stdout)).toMatchObject({
      complete: true,
      pages: last,
    });
    expect(readFileSync(unknown, 'utf8')).toBe('newer than the database');
  });
});
