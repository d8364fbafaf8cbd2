import { expect, test } from 'vitest';
import { isMisusedCanonical } from '../../../src/storage/policy/canonical.js';
import { anchors, page, redirect } from '../../support/site.js';
import { article, articles, crawled, pathsOf, words } from './kit.js';

const naming = (n, href) => page('One title', `otter ${words(n)}`, `<link rel="canonical" href="${href}">`);

test('a canonical that many unlike pages name is ignored until few do', async () => {
  const routes = Object.fromEntries(pathsOf(8).map((path, n) => [path, naming(n, '/')]));
  const { site, hits, why, refresh } = await crawled({ ...articles(8), ...routes });
  expect(await hits('otter')).toEqual(pathsOf(8));
  expect(await why('/p0')).toMatchObject({ canonicalIgnored: true, duplicateOf: null });
  for (const [n, path] of pathsOf(7).entries()) site.routes[path] = naming(n, path);
  await refresh();
  expect(await hits('otter')).toEqual(pathsOf(7));
});

test.each([
  ['sorted views', '/shoes', (n) => [`/shoes?sort=${n}`, 'Shoes'], false],
  ['pages of a list', '/', (n) => [`/?page=${n}`, `News, page ${n}`], false],
  ["a manual's versions", '/latest/setup.html', (n) => [`/v${n}/setup.html`, `Setup, version ${n}`], false],
  ['articles', '/about', (n) => [`/${words(n, 1)}`, 'Acme'], true],
  ['pages that a query chooses', '/', (n) => [`/index.php?page=${words(n, 1)}`, 'Acme'], true],
  ['items', '/', (n) => [`/item?id=${n}`, `Item ${n}`], true],
  ['articles by number', '/', (n) => [`/?p=${n}`, words(n, 2)], true],
])('the canonical of %s', (_, canonical, pageOf, isMisused) => {
  const pages = Array.from({ length: 10 }, (_, n) => {
    const [path, title] = pageOf(n);
    return { url: `https://a.test${path}`, title, signature: `${n}` };
  });
  expect(isMisusedCanonical(`https://a.test${canonical}`, pages)).toBe(isMisused);
});

test('a page that is linked directly keeps its URL, whether the link or the redirect comes first', async () => {
  const { hits } = await crawled({
    '/': page('Front', anchors('/r1', '/r2', '/r3', '/linked-first', '/list')),
    '/list': page('List', anchors('/deeper')),
    '/deeper': page('Deeper', anchors('/linked-later')),
    ...{
      '/r1': redirect(302, '/linked-first'),
      '/r2': redirect(302, '/linked-later'),
      '/r3': redirect(302, '/unlinked'),
    },
    ...{ '/linked-first': article(1), '/linked-later': article(2), '/unlinked': article(3) },
  });
  expect(await hits('otter')).toEqual(['/linked-first', '/linked-later', '/r3']);
});

test('a page that moves for now is listed once, and as itself when it is back', async () => {
  const { site, hits, refresh, run } = await crawled(articles(2));
  Object.assign(site.routes, { '/p0': redirect(302, '/summer/hours'), '/summer/hours': article(50, 'june') });
  await refresh();
  expect([await hits('otter'), await hits('june')]).toEqual([['/p0', '/p1'], ['/p0']]);
  site.routes['/p0'] = article(0);
  await run();
  expect(await hits('otter')).toEqual(['/p0', '/p1', '/summer/hours']);
});
