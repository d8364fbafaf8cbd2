import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, dragline, scratch } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

/** Page n links to 3n + 1, 3n + 2 and 3n + 3, and back to the root. */
const tree = (size) => ({
  '*': ({ path }) => {
    const n = path === '/' ? 0 : Number(/^\/p(\d+)$/.exec(path)?.[1]);
    const children = [1, 2, 3].map((i) => 3 * n + i).filter((child) => child < size);
    return n < size ? page(`Page ${n}`, anchors(...children.map((child) => `/p${child}`), '/')) : undefined;
  },
});
const pathsOf = (rows) => rows.map(({ url }) => new URL(url).pathname);
const firstPaths = (count) => Array.from({ length: count }, (_, n) => (n ? `/p${n}` : '/'));

test('URLs are numbered from 0 and fetched first in, first out', async () => {
  const site = await serveSite(tree(120));
  const rows = await (await crawl(site.origin)).pages();
  expect(site.paths()).toEqual(firstPaths(120));
  expect(pathsOf(rows)).toEqual(firstPaths(120));
  expect(rows.map(({ id }) => id)).toEqual(rows.map((_, i) => i));
  expect(rows[5]).toMatchObject({ depth: 2, referrer: `${site.origin}/p1`, title: 'Page 5', status: 200 });
});

test('the page limit is exact with many connections, holds over runs, and can be raised', async () => {
  const site = await serveSite(tree(400));
  const { run, pages, stdout } = await crawl(site.origin, '--fast', '--max-pages', 57);
  expect(site.paths()).toHaveLength(57);
  expect(stdout).toContain('page limit');
  expect((await run('crawl')).code).toBe(0);
  expect(site.paths()).toHaveLength(57);
  await run('crawl', '--max-pages', 100);
  expect(new Set(site.paths()).size).toBe(100);
  expect(await pages()).toHaveLength(100);
});

test('redirects, scripts, retries and barred pages do not use up the page limit', async () => {
  const site = await serveSite({
    '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /barred'),
    '/': redirect(302, '/home'),
    '/home': page('Home', `<script src="/a.js"></script>${anchors('/barred', '/flaky', '/b', '/c')}`),
    '/a.js': typed('text/javascript', 'let a;'),
    '/flaky': ({ count }) => (count === 1 ? { status: 500 } : page('Flaky')),
    '*': ({ path }) => page(path),
  });
  expect(pathsOf(await (await crawl(site.origin, '--max-pages', 3)).pages())).toEqual(['/home', '/flaky', '/b']);
  expect(site.counts.has('/c')).toBe(false);
});

test('a depth limit goes by the shortest path, even when that path is slow', async () => {
  const site = await serveSite({
    '/': page('Root', anchors('/slow', '/a')),
    '/slow': { delayMs: 700, body: page('Slow', anchors('/near')) },
    '/a': page('A', anchors('/b')),
    '/b': page('B', anchors('/near')),
    '/near': page('Near', anchors('/edge')),
    '/edge': page('Edge', anchors('/beyond')),
  });
  const rows = await (await crawl(site.origin, '--fast', '--max-depth', 3)).pages('--all');
  const at = (path) => rows.find(({ url }) => url === site.origin + path);
  expect(at('/edge')).toMatchObject({ state: 'fetched', depth: 3 });
  expect(at('/beyond')).toMatchObject({ state: 'skipped', reason: 'depth' });
});

test('title, keywords and description are the first of their kind, in any case', async () => {
  const metas =
    '<META NAME="Keywords" CONTENT="a, b"><meta name=keywords content=no><meta name="DESCRIPTION" content="About">';
  const site = await serveSite({ '/': page('Two\n  lines', 'text<title>Second</title>', metas) });
  expect(await (await crawl(site.origin)).pages()).toMatchObject([
    { title: 'Two lines', keywords: 'a, b', description: 'About' },
  ]);
});

test('every skipped link has a stored reason', async () => {
  const links = [
    'http://[bad',
    'mailto:a@example.com',
    'x.WAV',
    '../up',
    'barred',
    'old/x',
    'wav.html',
    `long?${'x'.repeat(9000)}`,
  ];
  const site = await serveSite({
    '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /docs/barred'),
    '/docs/': page('Docs', `${anchors(...links)}<a rel="nofollow" href="shy">x</a>`),
    '/docs/wav.html': page('Wav'),
  });
  const { pages, stdout } = await crawl(`${site.origin}/docs/`, '--exclude', '/old/');
  const reasons = (await pages('--all')).filter(({ state }) => state === 'skipped').map(({ reason }) => reason);
  expect(reasons).toEqual(['malformed', 'protocol', 'media', 'scope', 'robots', 'exclude', 'url-length', 'nofollow']);
  expect(site.paths()).toEqual(['/docs/', '/docs/wav.html']);
  expect(stdout).toMatch(/Skipped 8 URLs: .*1 out of scope/);
});

test('a link that one page marks nofollow is fetched when another follows it', async () => {
  const site = await serveSite({
    '/': page('Root', `<a rel="nofollow" href="/shy">x</a>${anchors('/a')}`),
    '/a': page('A', anchors('/shy')),
    '/shy': page('Shy'),
  });
  await crawl(site.origin);
  expect(site.paths()).toEqual(['/', '/a', '/shy']);
});

test('links are validated with HEAD, falling back to GET', async () => {
  const site = await serveSite({
    '/': page('Root', anchors('/good', '/dead', '/no-head')),
    '/good': page('Good'),
    '/no-head': ({ method }) => (method === 'HEAD' ? { status: 405 } : page('No HEAD')),
  });
  const rows = await (await crawl(site.origin, '--validate-links', '--max-pages', 3)).pages('--all');
  const methods = (path) => site.log.filter((asked) => asked.path === path).map(({ method }) => method);
  expect(methods('/good')).toEqual(['HEAD', 'GET']);
  expect(methods('/dead')).toEqual(['HEAD', 'GET']);
  expect(rows.slice(1, 4)).toMatchObject([
    { state: 'fetched' },
    { state: 'skipped', reason: 'cannot-open' },
    { state: 'fetched' },
  ]);
});

test('a redirect chain stores its representative URL', async () => {
  const site = await serveSite({
    '/': page('Root', anchors('/s', '/moved')),
    '/s': redirect(302, '/middle/one'),
    '/middle/one': redirect(307, '/a/long/way/down'),
    '/moved': redirect(301, '/new/place'),
    '*': ({ path }) => page(path),
  });
  const rows = await (await crawl(site.origin)).pages();
  expect(rows.find(({ title }) => title === '/a/long/way/down').representative).toBe(`${site.origin}/s`);
  expect(rows.find(({ title }) => title === '/new/place').representative).toBeNull();
});

test('a seed that redirects takes the scope along, and the crawl says so', async () => {
  const other = await serveSite({ '/new/': page('New', anchors('a', '/out')), '/new/a': page('A') }, '127.0.0.2');
  const site = await serveSite({ '/': redirect(301, `${other.origin}/new/`) });
  const { stderr } = await crawl(site.origin);
  expect(other.paths()).toEqual(['/new/', '/new/a']);
  expect(stderr).toContain(`redirects to ${other.origin}/new/`);
});

test('wider rules bring skipped URLs back, and narrower ones lose no page', async () => {
  const site = await serveSite({ '/docs/': page('Docs', anchors('/blog/')), '/blog/': page('Blog') });
  const { run, pages, stdout } = await crawl(`${site.origin}/docs/`);
  expect(stdout).toMatch(/Only one page.*--scope host/);
  await run('crawl', '--scope', 'host');
  expect(pathsOf(await pages())).toEqual(['/docs/', '/blog/']);
  await run('crawl', '--scope', 'prefix');
  expect(await pages()).toHaveLength(2);
  expect(site.paths()).toEqual(['/docs/', '/blog/']);
});

test('seeds come from a file, with their metadata, and a dead host does not stop the rest', async () => {
  const site = await serveSite({ '/': page('Alive') });
  const dead = await serveSite({}, '127.0.0.3');
  dead.close();
  const dir = scratch();
  writeFileSync(join(dir, 'seeds.txt'), `# sites\n${dead.origin}/\n\n${site.origin}/\tteam=web\n`);
  const { code, stderr } = await dragline(
    'crawl',
    '--seeds',
    join(dir, 'seeds.txt'),
    '--dir',
    dir,
    '--fast',
    '--retries',
    1,
  );
  expect(code).toBe(0);
  expect(stderr).toContain(`Cannot reach ${dead.origin}`);
  const [first, second] = (await dragline('export', '--all', '--dir', dir)).stdout
    .split('\n', 2)
    .map((line) => JSON.parse(line));
  expect(first).toMatchObject({ state: 'deferred', reason: 'refused' });
  expect(second).toMatchObject({ title: 'Alive', metadata: { team: ['web'] } });
});

const POPULAR = {
  '/': page('Root', anchors('/a', '/b')),
  '/a': page('A', anchors('/x1', '/x2', '/x3', '/popular')),
  '/b': page('B', anchors('/popular')),
  '*': ({ path }) => page(path),
};

test('by score, the page with the largest OPIC share comes first', async () => {
  const site = await serveSite(POPULAR);
  await crawl(site.origin, '--order', 'score');
  expect(site.paths().slice(0, 4)).toEqual(['/', '/a', '/b', '/popular']);
});

test('each round takes the best URLs that were known when it began', async () => {
  const site = await serveSite(POPULAR);
  const { run, stdout } = await crawl(site.origin, '--order', 'score', '--rounds', 3, '--top', 2);
  expect(site.paths()).toEqual(['/', '/a', '/b', '/popular', '/x1']);
  expect(stdout).toContain('last round');
  await run('crawl');
  expect(site.paths()).toHaveLength(7);
});
