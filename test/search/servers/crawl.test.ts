// Whatever happens to the site, the server or the crawler, the index ends equal to the site's last known state.
import { expect, test, vi } from 'vitest';
import { dragline, scratch, start } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';
import { describeWithEachServer, proxyTo } from './servers.js';

const pathsUpTo = (count: number) => Array.from({ length: count }, (_, i) => `/p${i}`);

describeWithEachServer('a crawl into a search server', (name, newIndex) => {
  async function setUp(pageCount: number, delayMs = 0) {
    const paths = pathsUpTo(pageCount);
    const site = await serveSite({
      '/': page('Front', anchors(...paths)),
      ...Object.fromEntries(paths.map((path) => [path, { body: page(`Title ${path}`, `Text of ${path}`), delayMs }])),
    });
    const index = await newIndex();
    const proxy = await proxyTo(index.url);
    const dir = scratch();
    const args = ['crawl', `${site.origin}/`, '--fast', '--retries', 0, `--${name}`, proxy.url, '--dir', dir];
    return {
      site,
      index,
      proxy,
      args,
      run: (...more) => dragline(...more, '--dir', dir),
      crawl: (...more) => dragline(...args, ...more),
      expected: { '/': 'Front', ...Object.fromEntries(paths.map((path) => [path, `Title ${path}`])) },
      titles: async () =>
        Object.fromEntries((await index.find()).map(({ id, title }) => [new URL(id).pathname, title])),
    };
  }

  test('follows added, changed and removed pages, and is sent only those', async () => {
    const { site, index, proxy, crawl, expected, titles } = await setUp(6);
    expect((await crawl()).code).toBe(0);
    expect(await titles()).toEqual(expected);
    proxy.writes.length = 0;
    Object.assign(site.routes, {
      '/p0': page('Changed', '<a href="/new">Look here</a>'),
      '/new': page('Added', 'New text'),
      '/p1': { status: 410 },
      '/p2': page('Hidden', 'Text', '<meta name="robots" content="noindex">'),
      '/p3': { status: 500 },
    });
    await crawl('--refresh');
    expect(await titles()).toEqual({
      ...expected,
      '/p0': 'Changed',
      '/new': 'Added',
      '/p1': undefined,
      '/p2': undefined,
    });
    expect(await index.find('title:added')).toMatchObject([{ anchor: ['Look here'] }]);
    expect(proxy.writes.join()).not.toMatch(/\/p[345]"/);
  });

  test('keeps everything while the site is down, and holds a mass deletion until it is accepted', async () => {
    const { site, crawl, run, expected, titles } = await setUp(30);
    await crawl();
    site.close();
    await crawl('--refresh');
    expect(await titles()).toEqual(expected);
    await site.reopen();
    for (const path of pathsUpTo(25)) site.routes[path] = undefined;
    await crawl('--refresh');
    expect((await run('index')).stdout).toMatch(/25 changes are held:\n.*\/p0 +gone/);
    expect(await titles()).toEqual(expected);
    expect((await run('index', '--accept-deletions')).stdout).not.toContain('held');
    expect(await titles()).toEqual(Object.fromEntries(Object.entries(expected).filter(([path]) => site.routes[path])));
    expect(JSON.parse((await run('search', 'text', '--json')).stdout).total).toBe(5);
  });

  test('crawls on while the server is cut off, and catches up later', async () => {
    const { proxy, crawl, run, expected, titles } = await setUp(20);
    proxy.fault = () => 'cut';
    const { code, stderr } = await crawl();
    expect([code, stderr]).toEqual([3, expect.stringContaining('out of reach')]);
    const behind = await run('index', '--json');
    expect([behind.code, JSON.parse(behind.stdout).sinks[1].backlog]).toEqual([1, 21]);
    proxy.fault = () => undefined;
    expect((await run('index')).code).toBe(0);
    expect(await titles()).toEqual(expected);
  });

  test('recovers within the run from a lost answer and a busy server', async () => {
    const { proxy, crawl, expected, titles } = await setUp(100, 200);
    const faults = ['lose answer', 503];
    proxy.fault = ({ isWrite }) => (isWrite ? faults.shift() : undefined);
    await crawl();
    expect([faults, await titles()]).toEqual([[], expected]);
  });

  test('survives kill -9 of the crawler while a batch is on its way', async () => {
    const { proxy, args, crawl, expected, titles } = await setUp(200, 200);
    for (let kills = 0; kills < 2; kills++) {
      const { child, done } = start(args);
      proxy.fault = ({ isWrite }) => void (isWrite && child.kill('SIGKILL'));
      expect((await done).code).toBe(null);
    }
    proxy.fault = () => undefined;
    await crawl();
    expect(await titles()).toEqual(expected);
  });

  test('refills an index that is made anew in the middle of a crawl', async () => {
    const { site, index, proxy, args, expected, titles } = await setUp(10);
    let release: () => void;
    site.routes['/p9'] = { write: (response) => (release = () => response.end(page('Title /p9', 'Last'))) };
    const { done } = start(args);
    await vi.waitFor(() => expect(release && proxy.writes.join()).toContain('Text of /p8'), 60_000);
    // A write that is still under way would reach the new index ahead of its fields.
    await vi.waitFor(async () => expect(await index.find()).toHaveLength(10), { timeout: 60_000, interval: 200 });
    await index.recreate();
    release();
    await done;
    expect(await titles()).toEqual(expected);
  });
});
