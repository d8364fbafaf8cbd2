import { createReadStream, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WARCParser } from 'warcio';
import { connect } from '../../../src/storage/sqlite/driver.js';
import { crawl, dragline, jsonLines, scratch, start } from '../../support/cli.js';
import { randomOf } from '../../support/random.js';
import { anchors, page, serveSite } from '../../support/site.js';

const wideSite = (size, delayMs = 0) =>
  serveSite({
    '*': ({ path }) => {
      const n = path === '/' ? 0 : Number(/^\/p(\d+)$/.exec(path)?.[1]);
      const children = [1, 2, 3, 4, 5].map((i) => `/p${(5 * n + i) % size || 1}`);
      return n < size
        ? { delayMs, body: page(`Page ${n}`, `common word${n.toString(26)} ${anchors(...children)}`) }
        : undefined;
    },
  });
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 2 });
const segmentsOf = (dir) => readdirSync(join(dir, 'segments')).map((name) => join(dir, 'segments', name));
const exported = async (dir) => jsonLines((await dragline('export', '--dir', dir)).stdout);
const essence = (rows) => rows.map(({ url, digest, text }) => `${url} ${digest} ${text}`).sort();

async function storedPages(dir) {
  const urls = [];
  for (const path of segmentsOf(dir)) {
    expect(statSync(path).size).toBeGreaterThan(0);
    for await (const record of new WARCParser(createReadStream(path))) {
      await record.readFully();
      if (record.warcType === 'response' && record.httpHeaders.statusCode === 200) urls.push(record.warcTargetURI);
    }
  }
  return urls;
}

test('kill -9 at random moments ends with the pages of an unbroken run, each stored and indexed once', async () => {
  const size = 3500;
  const site = await wideSite(size);
  const unbroken = await (await crawl(site.origin, '--fast')).pages();
  expect(unbroken).toHaveLength(size);

  const dir = scratch();
  const command = ['crawl', site.origin, '--dir', dir, '--fast'];
  const random = randomOf(7);
  let committed = 0;
  for (let kill = 0; kill < 9; kill++) {
    const before = site.log.length;
    // On two cores the default is one worker, with a thread that compresses for it.
    const { child, done } = start(kill % 2 === 0 ? [...command, '--threads', 2] : command);
    const requests = 1 + random(500);
    // Every third kill comes during start-up or recovery.
    if (kill % 3 === 0) await sleep(random(500));
    else await until(() => site.log.length - before >= requests || child.exitCode !== null);
    child.kill('SIGKILL');
    await done;
    const { pages = 0 } = JSON.parse((await dragline('status', '--dir', dir, '--json')).stdout || '{}');
    expect(pages).toBeGreaterThanOrEqual(committed);
    committed = pages;
  }
  expect(committed).toBeGreaterThan(0);
  expect(committed).toBeLessThan(size);
  const asked = site.paths().length;
  expect((await dragline(...command)).code).toBe(0);
  expect(site.paths().length - asked).toBe(size - committed);

  expect(essence(await exported(dir))).toEqual(essence(unbroken));
  expect((await storedPages(dir)).sort()).toEqual(unbroken.map(({ url }) => url).sort());
  expect(JSON.parse((await dragline('search', 'common', '--dir', dir, '--json')).stdout).total).toBe(size);
}, 300_000);

test('a kill costs at most 1,000 pages, however long the commits have been stuck', async () => {
  const dir = scratch();
  let lock: ReturnType<typeof connect>;
  onTestFinished(() => void lock?.close());
  const routes = {
    // By now every host has its tickets in memory, so the crawl could fetch them all without the store.
    '*': ({ path }) => {
      if (!path.startsWith('/p')) return undefined;
      lock ??= connect(join(dir, 'crawl.db')).exec('BEGIN IMMEDIATE');
      return page(path);
    },
  };
  const sites = await Promise.all(Array.from({ length: 50 }, (_, n) => serveSite(routes, `127.0.9.${n + 1}`)));
  const urls = sites.flatMap(({ origin }) => Array.from({ length: 30 }, (_, n) => `${origin}/p${n}`));
  const seeds = join(scratch(), 'seeds');
  writeFileSync(seeds, urls.join('\n'));
  const requests = () => sites.reduce((sum, site) => sum + site.paths().length, 0);

  const command = ['crawl', '--seeds', seeds, '--dir', dir, '--fast', '--no-sitemaps', '--no-index'];
  const { child, done } = start(command);
  await until(() => requests() >= 900);
  await sleep(1000);
  child.kill('SIGKILL');
  await done;
  lock.close();
  expect((await dragline(...command)).code).toBe(0);
  expect((await storedPages(dir)).sort()).toEqual(urls.sort());
  expect(requests() - urls.length).toBeGreaterThanOrEqual(900);
  expect(requests() - urls.length).toBeLessThanOrEqual(1000);
});

test('readers work during a crawl, a second crawl is refused, and Ctrl-C loses nothing', async () => {
  const site = await wideSite(400, 100);
  const dir = scratch();
  const { child, done } = start(['crawl', site.origin, '--dir', dir, '--delay', 0]);
  await until(() => site.log.length > 15);
  const [second, status, search, rows] = await Promise.all([
    dragline('crawl', site.origin, '--dir', dir),
    dragline('status', '--dir', dir, '--json'),
    dragline('search', 'common', '--dir', dir, '--json'),
    exported(dir),
  ]);
  expect(second).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^dragline: Another crawl is already running.*\n$/),
  });
  expect(JSON.parse(status.stdout)).toMatchObject({ running: true, complete: false });
  expect(JSON.parse(search.stdout).total).toBeGreaterThan(0);
  expect(rows.length).toBeGreaterThan(0);

  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, stdout: expect.stringContaining('same command resumes') });
  await dragline('crawl', '--dir', dir, '--fast');
  expect(await storedPages(dir)).toHaveLength(400);
  expect(site.paths().length).toBeLessThanOrEqual(402);
});

test('Ctrl-C and the time limit do not wait for a server that never answers', async () => {
  const site = await serveSite({ '/': page('Root', anchors('/stall')), '/stall': { write() {} } });
  const dir = scratch();
  const { child, done } = start(['crawl', site.origin, '--dir', dir, '--fast', '--timeout', 3600]);
  await until(() => site.counts.has('/stall'));
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
  expect(await dragline('crawl', '--dir', dir, '--max-time', 2)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('time limit'),
  });
});

test('an open segment that has lost committed bytes stops the crawl by name', async () => {
  const site = await wideSite(400, 20);
  const dir = scratch();
  const { child, done } = start(['crawl', site.origin, '--dir', dir, '--delay', 0]);
  await until(() => site.log.length > 40);
  child.kill('SIGKILL');
  await done;
  const [segment] = segmentsOf(dir);
  truncateSync(segment, 100);
  const { code, stderr } = await dragline('crawl', '--dir', dir);
  expect(code).toBe(1);
  expect(stderr).toContain(`${segment} is damaged`);
});

test('a write that the disk refuses stops the crawl clearly, and the same command finishes it', async () => {
  const noise = (n) => Array.from({ length: 4000 }, (_, i) => Math.imul(n + 1, i * i + 99_991).toString(36)).join(' ');
  const paths = Array.from({ length: 150 }, (_, n) => `/p${n}`);
  const site = await serveSite({
    '/': page('Root', anchors(...paths)),
    ...Object.fromEntries(paths.map((path, n) => [path, page(path, noise(n))])),
  });
  const dir = scratch();
  const command = ['crawl', site.origin, '--dir', dir, '--delay', 0, '--no-index'];
  const { code, stderr } = await start(command, { ulimit: '-f 2000' }).done;
  expect(code).toBe(1);
  expect(stderr).toMatch(/^dragline: Cannot (write|use) .*\n$/);
  expect((await dragline(...command)).code).toBe(0);
  expect(new Set(await storedPages(dir)).size).toBe(151);
  expect(await storedPages(dir)).toHaveLength(151);
});

test('with too few file descriptors the crawl uses fewer connections, and gets every page', async () => {
  const site = await wideSite(600, 30);
  const dir = scratch();
  const { code, stderr } = await start(
    ['crawl', site.origin, '--dir', dir, '--delay', 0, '--host-concurrency', 200, '--threads', 2],
    { ulimit: '-n 128' },
  ).done;
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(await exported(dir)).toHaveLength(600);
});

test('workers that die between pages are replaced, and nothing is lost or stored twice', async () => {
  const site = await wideSite(300, 10);
  const dir = scratch();
  const plugin = join(dir, 'mortal.mjs');
  writeFileSync(
    plugin,
    `export default () => { let pages = 0; return { name: 'mortal', document() { if (++pages === 120) setTimeout(() => process.exit(1), 3); } }; };`,
  );
  const { code, stderr } = await dragline(
    'crawl',
    site.origin,
    '--dir',
    dir,
    '--delay',
    0,
    '--host-concurrency',
    2,
    '--threads',
    1,
    '--plugin',
    plugin,
  );
  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringContaining('A worker was replaced') });
  expect(await storedPages(dir)).toHaveLength(300);
  expect((await exported(dir)).filter(({ title }) => title.startsWith('Page'))).toHaveLength(300);
});
