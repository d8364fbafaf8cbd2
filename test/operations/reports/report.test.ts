import { expect, test } from 'vitest';
import { OpenCrawl } from '../../../src/open-crawl.js';
import { crawl, jsonLines } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

async function crawled(site: Awaited<ReturnType<typeof serveSite>>, ...flags: string[]) {
  const result = await crawl(`${site.origin}/`, '--retries', 0, ...flags);
  const report = async (kind: string) =>
    jsonLines((await result.run('report', kind, '--json')).stdout.replaceAll(`"${site.origin}/`, '"/'));
  return { ...result, report };
}

test('broken links name their referrers, and guesses are none', async () => {
  const dead = await serveSite({});
  dead.close();
  const site = await serveSite({
    '/': page(
      'Home',
      `<a href="/missing">=Lost \x1b[31mpage</a>${anchors('/a', '/ring1', '/error', `${dead.origin}/`)}`,
    ),
    '/a': page('A', '<a href="/moved">Old name</a><script>var next = "/guessed.html"</script>'),
    '/moved': redirect(301, '/missing'),
    '/ring1': redirect(302, '/ring2'),
    '/ring2': redirect(302, '/ring1'),
    '/error': { status: 500 },
  });
  const { report, run } = await crawled(site, '--scope', 'host');
  expect(site.paths()).toContain('/guessed.html');
  expect(await report('broken')).toMatchObject([
    {
      url: '/missing',
      status: 404,
      referrers: ['/', '/a'],
      anchors: [{ href: '/missing' }, { referrer: '/a', text: 'Old name', href: '/moved' }],
    },
    { url: '/ring1', status: 302, reason: 'redirect-loop', referrers: ['/'] },
    { url: '/error', status: 500, referrers: ['/'] },
    { url: `${dead.origin}/`, status: null, reason: 'refused', referrers: ['/'] },
  ]);
  expect(await report('redirects')).toMatchObject([
    { url: '/ring1', loop: true },
    { url: '/moved', status: 301, target: '/missing', targetStatus: 404, loop: false },
    { url: '/ring2', loop: true },
  ]);

  const table = await run('report', 'broken', '--fail-on', 'broken');
  expect(table.code).toBe(1);
  expect(table.stdout).toMatch(/^STATUS +REASON +URL.*Old name.*4 broken links\.\n$/s);
  expect(table.stdout).not.toContain('\x1b');
  expect((await run('report', 'broken', '--csv')).stdout).toMatch(
    /^status,reason,url,referrer,text,through\r\n404,.*'=Lost/,
  );
  expect(await run('report', '--fail-on', 'traps,orphans')).toMatchObject({ code: 0, stdout: 'No traps.\n' });
  expect((await run('report', 'brokn')).code).toBe(2);
});

test('duplicates, skips and orphans; then changes, and a link that was mended', async () => {
  const listed = ['/a', '/lonely', '/target'];
  const site = await serveSite({
    '/': page('Home', anchors('/a', '/a-copy', '/b', '/alias', '/missing', '/logo.png')),
    '/sitemap.xml': ({ origin }) =>
      typed('text/xml', `<urlset>${listed.map((path) => `<url><loc>${origin}${path}</loc></url>`).join('')}</urlset>`),
    '/a': page('A', 'same'),
    '/a-copy': page('A', 'same'),
    '/b': page('B', 'other', '<link rel="canonical" href="/a">'),
    '/alias': redirect(301, '/target'),
    '/target': page('Target', 'linked through a redirect'),
    '/lonely': page('Lonely', anchors('/lonely')),
  });
  const { report, run, dir } = await crawled(site);
  const crawl = new OpenCrawl({ type: 'folder', dir }, []);
  expect((await crawl.report('orphans')).rows).toHaveLength(1);
  expect(await report('duplicates')).toMatchObject([
    { url: '/a-copy', original: '/a', reason: 'content' },
    { url: '/b', original: '/a', reason: 'canonical' },
  ]);
  expect(await report('skipped')).toMatchObject([{ url: '/logo.png', reason: 'media', referrer: '/' }]);
  expect(await report('orphans')).toMatchObject([{ url: '/lonely', status: 200 }]);

  Object.assign(site.routes, {
    '/': page('Home', anchors('/b', '/alias', '/new')),
    '/b': undefined,
    '/new': page('New'),
  });
  await run('crawl', '--refresh');
  expect((await report('changes')).map(({ url, change }) => `${change} ${url}`)).toEqual([
    'changed /',
    'removed /b',
    'added /new',
  ]);
  expect(await report('broken')).toMatchObject([{ url: '/b' }]);
  expect(await report('orphans')).toMatchObject([{ url: '/a' }, { url: '/lonely' }]);
  expect((await crawl.report('orphans')).rows).toHaveLength(2);
  await crawl.close();
});

test('pages of a report hold each row once', async () => {
  const names = [...'abcdefg'];
  const site = await serveSite({ '/': page('Home', anchors(...names.flatMap((name) => [name, `${name}.png`]))) });
  const crawl = new OpenCrawl({ type: 'folder', dir: (await crawled(site)).dir }, []);
  const pages = [];
  for (let after: number | undefined | null; after !== null; ) {
    const { rows, next } = await crawl.report('broken', { after, limit: 3 });
    pages.push(rows.map((row) => row.url.at(-1)).join(''));
    after = next;
  }
  expect(pages).toEqual(['abc', 'def', 'g']);
  await expect(crawl.report('broken', { limit: 0 })).rejects.toThrow('from 1 to 1000');
  await crawl.close();
});

test('orphans are paged within the rows that are kept, and beyond them', async () => {
  const paths = Array.from({ length: 1100 }, (_, i) => `/lonely${i}`);
  const site = await serveSite({
    '/': page('Home'),
    '/sitemap.xml': ({ origin }) =>
      typed('text/xml', `<urlset>${paths.map((path) => `<url><loc>${origin}${path}</loc></url>`).join('')}</urlset>`),
    '*': page('Lonely'),
  });
  const crawl = new OpenCrawl({ type: 'folder', dir: (await crawled(site, '--max-pages', '20')).dir }, []);
  const found = [];
  for (let after: number | undefined | null; after !== null; ) {
    const { rows, next } = await crawl.report('orphans', { after, limit: 250 });
    found.push(...rows.map((row) => new URL(row.url).pathname));
    after = next;
  }
  expect(found).toEqual(paths);
  await crawl.close();
});

test('what the detector cuts off is grouped by pattern', async () => {
  const site = await serveSite({
    '/': page('Home', anchors('/nest/')),
    '*': ({ path }) => (path.startsWith('/nest/') ? page('Nest', anchors('deeper/')) : { status: 404 }),
  });
  const { report } = await crawled(site);
  const skipped = await report('skipped');
  expect(await report('traps')).toMatchObject([
    { pattern: `nesting path ${site.origin}/nest/**`, count: skipped.length, url: skipped[0].url },
  ]);
});
