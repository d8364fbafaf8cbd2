import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, dragline, scratch } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

const gaps = (log) => log.slice(1).map(({ at }, i) => at - log[i].at);
const numbered = (count) => Array.from({ length: count }, (_, n) => `/p${n}`);

test('100 hosts are crawled side by side, each with its delay, through retries and redirects', async () => {
  const routes = {
    '/': page('Root', anchors('/moved', '/flaky')),
    '/moved': redirect(301, '/there'),
    '/there': page('There'),
    '/flaky': ({ count }) => (count === 1 ? { status: 502 } : page('Flaky')),
  };
  const sites = await Promise.all(Array.from({ length: 100 }, (_, i) => serveSite(routes, `127.0.9.${i + 1}`)));
  const dir = scratch();
  writeFileSync(join(dir, 'seeds'), sites.map(({ origin }) => origin).join('\n'));
  expect(
    (await dragline('crawl', '--seeds', join(dir, 'seeds'), '--dir', dir, '--delay', 0.3, '--threads', 3)).code,
  ).toBe(0);
  for (const { log } of sites) {
    expect(log).toHaveLength(8);
    expect(Math.min(...gaps(log))).toBeGreaterThanOrEqual(300);
  }
  // A host stays with its worker, and each worker that got one has a segment.
  expect(readdirSync(join(dir, 'segments'), { recursive: true }).filter((name) => /\.gz$/.test(name))).toHaveLength(3);
  // Every host has begun before any has finished.
  expect(Math.max(...sites.map(({ log }) => log[0].at))).toBeLessThan(Math.min(...sites.map(({ log }) => log[6].at)));
});

test('Crawl-delay holds with --fast and across two ports of a host, and the summary blames the delay', async () => {
  const routes = {
    '/robots.txt': typed('text/plain', 'User-agent: *\nCrawl-delay: 0.4'),
    '/': page('Root', anchors('/a')),
    '/a': page('A'),
  };
  const [one, two] = [await serveSite(routes), await serveSite(routes)];
  await crawl(one.origin, two.origin, '--host-concurrency', 16);
  const pages = [...one.log, ...two.log].filter(({ path }) => path !== '/robots.txt').sort((a, b) => a.at - b.at);
  expect(pages).toHaveLength(8);
  expect(Math.min(...gaps(pages))).toBeGreaterThanOrEqual(400);
  const slow = await serveSite({ '/': page('Root', anchors(...numbered(4))), '*': ({ path }) => page(path) });
  expect((await dragline('crawl', slow.origin, '--dir', scratch(), '--delay', 1)).stdout).toContain(
    'Politeness was the bottleneck',
  );
});

function counting(routes) {
  const open = { now: 0, most: 0 };
  const slow = {
    write(response) {
      open.most = Math.max(open.most, ++open.now);
      setTimeout(() => {
        open.now--;
        response.end(page('Page'));
      }, 40);
    },
  };
  return { open, routes: { ...routes, '*': ({ path }) => (path.startsWith('/p') ? slow : undefined) } };
}

test('a host gets no more connections than allowed, however many threads there are', async () => {
  const { open, routes } = counting({ '/': page('Root', anchors(...numbered(80))) });
  await crawl((await serveSite(routes)).origin, '--host-concurrency', 3, '--threads', 4);
  expect(open.most).toBe(3);
});

test('hosts that share an IP address share a limit', async () => {
  const { open, routes } = counting({ '/': page('Root', anchors(...numbered(6))) });
  const { origin, log } = await serveSite(routes);
  const [first, ...others] = Array.from({ length: 12 }, (_, i) => origin.replace('127.0.0.1', `site${i}.localhost`));
  await crawl(first, ...others);
  expect(log.filter(({ path }) => path.startsWith('/p'))).toHaveLength(72);
  expect(open.most).toBe(4);
});

test('Retry-After holds the whole host, and no other', async () => {
  const routes = { '/': page('Root', anchors(...numbered(3))), '*': ({ path }) => page(path) };
  const busy = await serveSite({
    ...routes,
    '/p0': ({ count }) => (count > 1 ? page('P') : { status: 429, headers: { 'retry-after': '3' } }),
  });
  const calm = await serveSite(routes, '127.0.0.2');
  await crawl(busy.origin, calm.origin);
  const refused = busy.log.findIndex(({ path }) => path === '/p0');
  expect(gaps(busy.log)[refused]).toBeGreaterThanOrEqual(3000);
  expect(calm.log.at(-1).at).toBeLessThan(busy.log[refused + 1].at);
});

test('a long Retry-After ends the run for that host, and outlives it', async () => {
  const site = await serveSite({
    '/': page('Root', anchors(...numbered(3))),
    '/p0': { status: 503, headers: { 'retry-after': '3600' } },
  });
  const { run, code } = await crawl(site.origin);
  expect(code).toBe(0);
  const asked = site.log.length;
  expect(site.log.at(-1).path).toBe('/p0');
  await run('crawl');
  expect(site.log).toHaveLength(asked);
  expect(JSON.parse((await run('status', '--json')).stdout)).toMatchObject({
    complete: false,
    problems: { throttled: 5 },
  });
});

test('quick 429s without a header make the crawl slower and slower', async () => {
  let refusals = 0;
  const site = await serveSite({
    '/': page('Root', anchors(...numbered(3))),
    '*': ({ path }) => (path.startsWith('/p') && refusals++ < 3 ? { status: 429 } : page(path)),
  });
  expect(await (await crawl(site.origin)).pages()).toHaveLength(4);
  const waits = gaps(site.log.filter(({ path }) => path.startsWith('/p')));
  for (const [i, least] of [500, 1000, 2000].entries()) expect(waits[i]).toBeGreaterThanOrEqual(least);
});

test('a host that stalls does not hold up the others', async () => {
  const stalled = await serveSite({
    '/': page('Root', anchors(...numbered(4))),
    '*': ({ path }) => (path.startsWith('/p') ? { write() {} } : undefined),
  });
  const quick = await serveSite(
    { '/': page('Root', anchors(...numbered(30))), '*': ({ path }) => page(path) },
    '127.0.0.2',
  );
  const { pages } = await crawl(stalled.origin, quick.origin, '--timeout', 2, '--retries', 0, '--concurrency', 2);
  expect(quick.log.at(-1).at).toBeLessThan(stalled.log.at(-1).at);
  expect((await pages('--all')).filter(({ reason }) => reason === 'timeout')).toHaveLength(4);
});

test('a host that dies mid-crawl is given up for the run, and finished by the next', async () => {
  const site = await serveSite({
    '/': page('Root', anchors(...numbered(200))),
    '*': ({ path, count }) => (path === '/p10' && count === 1 ? { write: () => site.close() } : page(path)),
  });
  const { run, pages, code, stderr } = await crawl(site.origin, '--retries', 1);
  expect(code).toBe(0);
  expect(stderr).toContain('were out of reach');
  await site.reopen();
  await run('crawl');
  expect(await pages()).toHaveLength(201);
});
