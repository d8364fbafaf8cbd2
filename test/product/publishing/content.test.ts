// Main content in a stored crawl: what repeats on a host, changes, copies, and settings that change later.
import { cpSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { scratch } from '../../support/cli.js';
import { anchors, page } from '../../support/site.js';
import { crawled, OUTAGES, pathsOf, words } from './kit.js';

const PATHS = ['/', ...pathsOf(8)];
const bodyOf = (n: number, more = '') => `<h1>Page ${n}</h1><p>otter ${words(n)}</p>${more}`;

/** No element says what it is, so only the other pages can tell the frame. */
function site({ notice = 'regatta', banner = '', extra = {}, paths = PATHS } = {}) {
  const frame = `${banner}<div><p>The ${notice} is on Sunday. ${words(-1)}</p>${anchors(...paths, '/p1?print')}</div>`;
  const pageOf = (path: string, n: number) => page(`Page ${n}`, `${frame}<div>${bodyOf(n, extra[path])}</div>`);
  return {
    ...Object.fromEntries(paths.map((path, n) => [path, pageOf(path, n)])),
    '/p1?print': page('Print', bodyOf(2)),
  };
}

async function changesIn(crawl) {
  const { rows } = await crawl.report('changes', { limit: 100 });
  return rows.map(({ url, change }) => `${change} ${new URL(url).pathname}`).sort();
}

test('a frame that only repetition shows is not indexed, folds no less, and is no change', async () => {
  const { site: server, crawl, refresh, hits, answer, held } = await crawled(site());
  expect([await hits('regatta'), await hits('otter')]).toEqual([[], PATHS]);
  const changesAfter = async (routes) => {
    Object.assign(server.routes, routes);
    await refresh();
    return changesIn(crawl);
  };
  expect(await changesAfter({})).toEqual([]);

  const edited = { notice: 'ball', extra: { '/p3': '<p><a href="/p1">More</a></p>' } };
  expect(await changesAfter(site(edited))).toEqual(['changed /p3']);
  const relinked = { notice: 'ball', extra: { '/p3': '<p><a href="/p2">More</a></p>' } };
  expect(await changesAfter(site(relinked))).toEqual(['changed /p3']);
  const grown = { ...relinked, paths: [...PATHS, '/new'] };
  expect(await changesAfter(site(grown))).toEqual(['added /new']);
  expect(await changesAfter(site({ ...grown, banner: '<div class="b">Storm warning for tonight</div>' }))).toEqual([]);
  expect([await hits('storm'), await hits('ball'), (await hits('otter')).length]).toEqual([[], [], 10]);

  answer(PATHS.slice(1), OUTAGES['maintenance in the frame']);
  await refresh();
  expect([await held(), (await hits('otter')).length]).toEqual([8, 10]);
});

test.each([1, 3])('%i workers leave the frame out of every page, and fold its copy', async (threads) => {
  const paths = ['/', ...pathsOf(40)];
  const { crawl, hits } = await crawled(site({ paths }), { threads });
  expect([await hits('regatta'), (await crawl.search('otter')).total]).toEqual([[], paths.length]);
  expect((await crawl.report('duplicates')).rows).toMatchObject([{ url: expect.stringMatching(/\?print$/) }]);
});

test('a page that was indexed without a frame gets it back when its host no longer repeats it', async () => {
  const { site: server, refresh, hits } = await crawled(site());
  const paths = [...PATHS, '/new'];
  for (const [n, path] of PATHS.entries())
    server.routes[path] = page(`Page ${n}`, `<nav>${anchors(...paths)}</nav><div>${bodyOf(n)}</div>`);
  server.routes['/new'] = site({ paths, extra: { '/new': anchors('/slow') } })['/new'];
  // The new page reaches the index while the host still has its blocks.
  server.routes['/slow'] = { body: page('Slow', bodyOf(20)), delayMs: 2000 };
  await refresh();
  expect(await hits('regatta')).toEqual(['/new']);
});

const NOTICE = `<div><p>The regatta is on Sunday. ${words(-1)}</p></div>`;
const framed = (frame: string, bodies: Record<string, string> = {}) =>
  Object.fromEntries(
    PATHS.map((path, n) => [
      path,
      page('Otters', `<nav>${anchors(...PATHS)}</nav>${frame}<div>${bodies[path] ?? bodyOf(n)}</div>`),
    ]),
  );

test('an index that is built anew reads the version that was no change', async () => {
  const { site: server, crawl, refresh, hits } = await crawled(framed(NOTICE));
  Object.assign(server.routes, framed(`<section>${NOTICE}</section>`));
  await refresh();
  await crawl.index({ rebuild: true });
  expect([await changesIn(crawl), await hits('regatta'), await hits('otter')]).toEqual([[], [], PATHS]);
});

test("a copy that takes its original's place in the index does not bring a new banner along", async () => {
  const { site: server, refresh, hits } = await crawled(framed('', { '/p7': bodyOf(7) }));
  expect(await hits('otter')).not.toContain('/p7');
  Object.assign(server.routes, framed(NOTICE, { '/p7': bodyOf(7), '/p6': bodyOf(7, '<p>Edited.</p>') }));
  await refresh();
  expect([await hits('regatta'), await hits('otter')]).toEqual([[], PATHS]);
});

async function refreshUntil(crawl, isFarEnough: () => Promise<boolean> | boolean) {
  const stopping = new AbortController();
  const running = (async () => {
    for await (const _ of crawl.run({ refresh: true, signal: stopping.signal }));
  })();
  await expect.poll(isFarEnough, { timeout: 60_000 }).toBe(true);
  stopping.abort();
  await running;
}

test('a copy that an interrupted run found is folded, though its markup differs in the next', async () => {
  const { site: server, crawl, refresh, hits } = await crawled(framed(NOTICE));
  const routes = framed(`<nav>${anchors('/copy', '/slow')}</nav>${NOTICE}`);
  Object.assign(server.routes, routes, { '/copy': ({ count }) => `${routes['/p3']}<!-- ${count} -->` });
  server.routes['/slow'] = { write: () => {} };
  await refreshUntil(crawl, async () => (await hits('otter')).includes('/copy') && (await crawl.status()).queued === 1);
  server.routes['/slow'] = undefined;
  await refresh();
  expect([server.counts.get('/copy'), await hits('otter')]).toEqual([2, PATHS]);
});

test('a new banner is in no page that an interrupted run has published', async () => {
  const { site: server, crawl } = await crawled(framed(''));
  Object.assign(server.routes, framed(NOTICE));
  // A refusal is asked for again once the other pages are published.
  server.routes['/p7'] = ({ count }) => (count === 2 ? { status: 403 } : { write: () => {} });
  await refreshUntil(crawl, () => server.counts.get('/p7') === 3);
  const pages = [];
  for await (const { text, content } of crawl.pages()) pages.push({ text, content });
  const withBanner = (part: string) => pages.filter((found) => found[part].includes('regatta')).length;
  expect([withBanner('text'), withBanner('content')]).toEqual([8, 0]);
});

test('settings that change after an interrupted run reach the pages that it had indexed', async () => {
  const { site: server, dir, crawl, hits } = await crawled(site());
  const paths = [...PATHS, '/new'];
  Object.assign(server.routes, site({ paths, extra: { '/new': anchors('/slow') } }));
  server.routes['/slow'] = { write: () => {} };
  await refreshUntil(crawl, async () => (await hits('otter')).includes('/new'));
  server.routes['/slow'] = undefined;
  const later = await openCrawl({ dir, content: { main: false } });
  onTestFinished(() => later.close());
  for await (const _ of later.run());
  expect(await hits('regatta')).toEqual(paths.sort());
});

test('new selectors take effect on the stored pages, with no request and no change', async () => {
  const extra = Object.fromEntries(
    PATHS.map((path, n) => [path, `<p class="aside-note">heron ${words(50 + n, 5)}</p>`]),
  );
  const { site: server, dir, hits } = await crawled(site({ extra }));
  expect([await hits('heron'), (await hits('otter')).length]).toEqual([PATHS, 10]);
  const requests = server.paths().length;
  const later = await openCrawl({ dir, content: { drop: ['.aside-note'] } });
  onTestFinished(() => later.close());
  for await (const _ of later.run());
  // Without its note, one page is a copy of its print view.
  expect([await hits('heron'), await hits('otter'), await changesIn(later)]).toEqual([[], PATHS, []]);
  expect(server.paths()).toHaveLength(requests);

  await later.clearSettings(['content.drop']);
  expect(await hits('heron')).toEqual(PATHS);
});

test.each(['format-1', 'format-2'])('a crawl of %s gains its main content when it is read', async (format) => {
  const dir = scratch();
  cpSync(`test/fixtures/${format}`, dir, { recursive: true });
  const crawl = await openCrawl({ dir });
  onTestFinished(() => crawl.close());
  const texts = [];
  for await (const { text } of crawl.pages()) texts.push(text);
  expect(texts[0]).toMatch(/Home$/);
  const { total, hits } = await crawl.search('"home" OR "film"');
  expect([total, hits[0].snippet]).toEqual([1, expect.not.stringContaining('Home')]);
  expect((await changesIn(crawl)).filter((change) => !change.startsWith('added'))).toEqual([]);
});
