import { expect, test } from 'vitest';
import { crawl } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';

const chain = (...paths) =>
  Object.fromEntries(paths.map((path, i) => [path, page(path, anchors(paths[i + 1] ?? '/'))]));
const depths = async (pages) => Object.fromEntries((await pages()).map(({ title, depth }) => [title, depth]));

test('a shorter path that a retry finds late brings deeper pages within the limit', async () => {
  const site = await serveSite({
    ...chain('/a', '/b', '/c', '/d', '/e'),
    '/': page('/', anchors('/flaky', '/a')),
    '/flaky': () => (site.counts.has('/c') ? page('/flaky', anchors('/c')) : { status: 500 }),
  });
  const { pages } = await crawl(site.origin, '--max-depth', 3, '--retries', 6);
  expect(await depths(pages)).toEqual({ '/': 0, '/flaky': 1, '/a': 1, '/b': 2, '/c': 2, '/d': 3 });
});

test('a page that becomes a seed is crawled to the full depth', async () => {
  const site = await serveSite(chain('/', '/a', '/b', '/c', '/d'));
  const { run, pages } = await crawl(site.origin, '--max-depth', 2);
  await run('crawl', `${site.origin}/a`, '--max-depth', 2, '--delay', 0);
  expect(await depths(pages)).toEqual({ '/': 0, '/a': 0, '/b': 1, '/c': 2 });
});
