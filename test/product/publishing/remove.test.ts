import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Removals } from '../../../src/storage/policy/removal.js';
import { crawl, jsonLines } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';

function filesHolding(dir: string, word: string) {
  return readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const path = join(dir, name);
    if (!statSync(path).isFile()) return false;
    return (name.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).includes(word);
  });
}

test('a removed folder leaves every output, stays out, is erased by compact, and can be let in again', async () => {
  const site = await serveSite({
    '/': page('Front', anchors('/hr/', '/hr/pay', '/hr-news')),
    '/hr-news': page('News', 'otter news'),
    '*': ({ path }) => (path.startsWith('/hr/') ? page(`zqsalaries ${path}`, `otter zqsalaries ${path}`) : undefined),
  });
  const { run, dir, pages } = await crawl(site.origin);
  const hits = async () => JSON.parse((await run('search', 'otter', '--json')).stdout).total;
  expect((await run('remove', `${site.origin}/hr`, '--dry-run')).stdout).toContain('Would remove');
  expect(await hits()).toBe(3);
  expect(JSON.parse((await run('remove', '/hr', '--json')).stdout).removals).toMatchObject([{ pages: 2, seeds: 0 }]);
  expect([await hits(), (await pages()).length]).toEqual([1, 2]);
  await run('export', '--format', 'warc', '--out', join(dir, 'all.warc'));
  expect(filesHolding(dir, 'zqsalaries')).toContain('segments/000001.warc.gz');
  await run('compact');
  expect(filesHolding(dir, 'zqsalaries')).toEqual([]);

  site.routes['/'] = page('Front', anchors('/hr/', '/hr/pay', '/hr/new'));
  site.log.length = 0;
  expect((await run('crawl', `${site.origin}/hr/pay`, '--refresh', '--fast')).stderr).toMatch(
    /seed \S+pay is skipped.*remove/,
  );
  expect(site.paths().filter((path) => path.startsWith('/hr/'))).toEqual([]);
  expect(jsonLines((await run('report', 'skipped', '--reason', 'removed', '--json')).stdout)).toHaveLength(3);
  expect((await run('verify')).code).toBe(0);

  expect((await run('remove', '--undo', '/other')).code).toBe(2);
  await run('remove', '--undo', '/hr');
  await run('crawl');
  expect(await hits()).toBe(4);
});

test('a removed seed is one no more', async () => {
  const site = await serveSite({ '/a/': page('A'), '/b/': page('B', anchors('x')), '/b/x': page('X') });
  const { run, pages } = await crawl(`${site.origin}/a/`, `${site.origin}/b/`);
  expect((await run('remove', `${site.origin}/b/`)).stdout).toContain('2 pages, 1 seed');
  site.log.length = 0;
  await run('crawl', '--refresh');
  expect(site.paths().filter((path) => path.startsWith('/b/'))).toEqual([]);
  expect(await pages()).toMatchObject([{ title: 'A' }]);
});

test.each([
  ['folder', 'https://a.test/hr', ['/hr', '/hr/', '/hr/x', '/hr?p=1'], ['/', '/hr-news', '/x/hr']],
  ['folder', 'http://www.a.test/hr/', ['/hr', '/hr/x'], ['/hrx']],
  ['folder', 'https://a.test/?p=1', ['/?p=1', '/?p=1&print'], ['/', '/?p=10']],
  ['page', 'https://a.test/hr/', ['/hr/'], ['/hr/x', '/hr/?p=1']],
  ['text', 'https://a.test/hr', ['/hr-news', '/hr/x'], ['/h']],
])('a %s removal of %s', (reach, url, reached, spared) => {
  const removals = new Removals([{ url, reach }]);
  expect([...reached, ...spared].filter((path) => removals.has(`https://a.test${path}`))).toEqual(reached);
});

test('a page is removed by the URL under which it is listed', async () => {
  const site = await serveSite({
    '/': page('Front', anchors('/secret')),
    '/secret': { status: 302, headers: { location: '/store/12345' } },
    '/store/12345': page('Secret', 'otter'),
  });
  const { run, pages } = await crawl(site.origin);
  await run('remove', '/secret');
  expect(await pages()).toMatchObject([{ title: 'Front' }]);
});
