import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { connect } from '../../../src/storage/sqlite/driver.js';
import { dragline, jsonLines, scratch } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';
import { article, articles, CLOSED, crawled, FRAME, OUTAGES, pathsOf, words } from './kit.js';

function passDays(dir: string, days: number) {
  const connection = connect(join(dir, 'crawl.db'));
  connection.prepare('UPDATE pending SET since = since - ?').run(days * 86_400_000);
  connection.close();
}

test('status, why, the summary and the reports tell of an outage, and it can be accepted', async () => {
  const { site, dir, answer, hits, why, crawl } = await crawled(articles(10));
  answer(pathsOf(5), undefined);
  answer(['/p9'], article(9, 'amended'));
  const run = (...args) => dragline(...args, '--dir', dir);
  const said =
    /Holding the changes to 5 pages of 127.0.0.1, such as \S+\/p0: .*"not found".*outage\.\n.*--accept-deletions/;
  expect((await run('crawl', '--refresh')).stderr).toMatch(said);
  expect((await run('status')).stdout).toMatch(said);
  expect((await crawl.status()).held).toMatchObject([{ pages: 5, reason: 'outage', answer: 'gone' }]);
  expect(await why('/p1')).toMatchObject({ state: 'fetched', summary: expect.stringContaining('is held') });
  expect(await hits('otter')).toHaveLength(10);
  expect(jsonLines((await run('report', 'changes', '--json')).stdout)).toMatchObject([{ url: `${site.origin}/p9` }]);
  expect((await run('report', 'broken', '--json')).stdout).toBe('');
  await run('crawl', '--accept-deletions');
  expect(await hits('otter')).toHaveLength(5);
  expect(jsonLines((await run('report', 'broken', '--json')).stdout)).toHaveLength(5);
});

test('held pages are asked for without validators, and the library yields only what is published', async () => {
  const tagged =
    (n, more) =>
    ({ headers }) =>
      headers['if-none-match'] ? { status: 304 } : { headers: { etag: '"1"' }, body: article(n, more) };
  const routesOf = (more) => Object.fromEntries(pathsOf(6).map((path, n) => [path, tagged(n, more)]));
  const { site, answer, refresh, run, hits, held } = await crawled({ ...articles(6), ...routesOf('') });
  answer(pathsOf(6), OUTAGES.maintenance);
  expect(await refresh()).toEqual([]);
  Object.assign(site.routes, routesOf('amended'));
  expect(await run()).toEqual(pathsOf(6));
  expect([await hits('amended'), await held()]).toEqual([pathsOf(6), 0]);
});

test.each([
  ['a rewrite', (n) => article(100 + n, 'fresh')],
  ['a redesign', (n) => page('New look', `<nav>fresh ${words(-2, 200)}</nav><p>${words(n)}</p>`)],
  ['a new frame around pages that differ in a figure', (n) => page('Fees', `<nav>fresh</nav>${FRAME} ${n + 20} euros`)],
])('%s goes through', async (name, versionOf) => {
  const before = (n) => (name.includes('figure') ? page('Fees', `${FRAME} ${n} euros`) : article(n));
  const routesOf = (bodyOf) => Object.fromEntries(pathsOf(12).map((path, n) => [path, bodyOf(n)]));
  const { site, refresh, hits, held } = await crawled({ ...articles(12), ...routesOf(before) });
  Object.assign(site.routes, routesOf(versionOf));
  await refresh();
  const news = name.includes('figure')
    ? pathsOf(12)
        .map((_, n) => n + 20)
        .join(' OR ')
    : 'fresh';
  expect([(await hits(news)).length, await held()]).toEqual([12, 0]);
});

test.each([
  [5, 22],
  [2, 2],
])('%i of %i pages that redirect to a notice which names each are an outage', async (failing, count) => {
  const { site, answer, refresh, texts, held } = await crawled(articles(count));
  const before = await texts();
  const paths = [...pathsOf(failing), ...(failing === count ? ['/'] : [])];
  answer(paths, OUTAGES['302 to one place']);
  site.routes['*'] = ({ path }) => (path.startsWith('/closed') ? CLOSED : undefined);
  await refresh();
  expect([await texts(), await held()]).toEqual([before, paths.length]);
});

test('pages that each move to a place of their own go through', async () => {
  const { site, refresh, hits } = await crawled(articles(8));
  for (const [n, path] of pathsOf(8).entries())
    Object.assign(site.routes, { [path]: redirect(301, `/view?id=${n}`), [`/view?id=${n}`]: article(n) });
  await refresh();
  expect(await hits('otter')).toEqual(pathsOf(8).map((_, n) => `/view?id=${n}`));
});

test.each([
  [9, 4, 0],
  [24, 5, 0],
  [23, 5, 5],
])('of a front page and %i others, when %i go, %i are held', async (count, gone, expected) => {
  const { answer, refresh, held, hits } = await crawled(articles(count));
  answer(pathsOf(gone), undefined);
  await refresh();
  expect([await held(), (await hits('otter')).length]).toEqual([expected, count - gone + expected]);
});

test("each seed's folder is judged alone, and a small one by all its pages", async () => {
  const routes = { ...articles(40, '/big/'), ...articles(2, '/small/', 100) };
  const { answer, refresh, hits, held } = await crawled(routes, {}, ['/big/', '/small/']);
  answer(['/small/', ...pathsOf(2, '/small/')], OUTAGES.maintenance);
  answer(pathsOf(2, '/big/'), undefined);
  await refresh();
  expect([await held(), (await hits('otter')).length]).toEqual([3, 40]);
});

test('a hold ends after seven days, but only while the seed answers as before', async () => {
  const { site, dir, answer, refresh, run, held, hits } = await crawled(articles(6));
  const front = site.routes['/'];
  answer(['/', ...pathsOf(6)], undefined);
  await refresh();
  passDays(dir, 8);
  await run();
  expect(await held()).toBe(7);
  passDays(dir, -2);
  answer(['/'], front);
  await run();
  expect(await held()).toBe(6);
  passDays(dir, 1);
  await run();
  expect([await held(), await hits('otter')]).toEqual([0, []]);
});

test('a page that is new during an outage is not published as that', async () => {
  const { site, answer, refresh, run, hits } = await crawled(articles(8));
  answer(['/'], page('Front', anchors(...pathsOf(9))));
  answer(pathsOf(9), OUTAGES.maintenance);
  await refresh();
  expect(await hits('noon')).toEqual([]);
  Object.assign(site.routes, articles(9));
  await run();
  expect(await hits('otter')).toHaveLength(9);
});

test('a watching crawl that meets an outage one page at a time publishes none of it', async () => {
  const site = await serveSite(articles(20));
  const dir = scratch();
  const crawl = await openCrawl({
    dir,
    seeds: [{ url: `${site.origin}/p3`, intervalSeconds: 1 }, site.origin],
    fast: true,
  });
  const stop = new AbortController();
  const titles = [];
  const watching = (async () => {
    for await (const { title } of crawl.run({ watch: true, signal: stop.signal })) titles.push(title);
  })();
  const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 100 });
  await until(() => titles.length === 21);
  for (const path of pathsOf(20)) site.routes[path] = OUTAGES.maintenance;
  await until(async () => (await crawl.status()).held.some(({ reason }) => reason === 'outage'));
  Object.assign(site.routes, articles(20), { '/p3': article(3, 'amended') });
  await until(async () => (await crawl.search('amended')).total === 1);
  stop.abort();
  await watching;
  expect(titles).not.toContain('Maintenance');
  await crawl.close();
});

test('one page that answers 202 or a challenge has not changed', async () => {
  const { answer, refresh, run, texts, site, why } = await crawled(articles(20));
  const before = await texts();
  answer(['/p0'], OUTAGES['empty 202']);
  answer(['/p1'], OUTAGES.challenge);
  answer(['/p2'], { status: 403, headers: { 'cf-mitigated': 'challenge' } });
  await refresh();
  expect(await texts()).toEqual(before);
  expect(await why('/p0')).toMatchObject({ state: 'fetched', reason: 'challenge' });
  site.log.length = 0;
  await run();
  expect(site.paths()).toEqual(expect.arrayContaining(pathsOf(3)));
});

test('what the site withdraws leaves once that is confirmed, and returns with the next crawl', async () => {
  const { site, answer, refresh, run, hits, texts, why } = await crawled(articles(40));
  const withdrawn = { '/p0': { status: 401 }, '/p1': { status: 403 }, '/p2': { status: 451 } };
  Object.assign(site.routes, withdrawn, { '/p3': redirect(302, '/'), '/p4': redirect(307, '/nowhere') });
  answer(['/robots.txt'], typed('text/plain', 'User-agent: *\nDisallow: /p5$'));
  site.log.length = 0;
  await refresh();
  const paths = site.paths();
  expect(pathsOf(6).map((path) => paths.filter((asked) => asked === path).length)).toEqual([2, 2, 2, 2, 2, 0]);
  expect(pathsOf(40).slice(6)).toContain(paths.at(-1));
  expect(await hits('otter')).toEqual(pathsOf(40).slice(6).sort());
  expect(Object.keys(await texts())).toHaveLength(35);
  expect(await why('/p1')).toMatchObject({ exclusion: 'withdrawn' });
  await run();
  Object.assign(site.routes, articles(40), { '/robots.txt': undefined });
  await run();
  expect(await hits('otter')).toHaveLength(40);
});

test('a rate limiter withdraws nothing', async () => {
  const { site, answer, refresh, hits } = await crawled(articles(30), { hostConcurrency: 1 });
  const routes = articles(30);
  let left = 28;
  answer(Object.keys(routes), ({ path }) => (left-- > 0 ? routes[path] : { status: 403 }));
  site.log.length = 0;
  await refresh();
  expect(await hits('otter')).toHaveLength(30);
  // Three refusals, each of them again, and one control.
  expect(site.paths()).toHaveLength(31 + 3 + 1);
});

test.each([401, 403, 302])('a token that has expired, with %i, withdraws nothing', async (status) => {
  const site = await serveSite(articles(3));
  const dir = scratch();
  const credentials = [{ origin: site.origin, token: 'an-old-token' }];
  const crawl = await openCrawl({ dir, seeds: [site.origin], fast: true, credentials });
  for await (const _ of crawl.run());
  for (const path of pathsOf(3)) site.routes[path] = redirect(status, '/');
  for await (const _ of crawl.run({ refresh: true }));
  passDays(dir, 8);
  for await (const _ of crawl.run());
  expect((await crawl.search('otter')).total).toBe(3);
  await crawl.close();
});

test('a page that redirects for now to another site stays', async () => {
  const { answer, refresh, hits, why } = await crawled(articles(8));
  answer(['/p0'], redirect(302, 'http://127.0.0.2:9/'));
  await refresh();
  expect(await hits('otter')).toHaveLength(8);
  expect((await why('/p0')).held).toMatchObject({ reason: 'redirect' });
});

test("a WACZ and a dump have the published version, and the WARC has the outage's too", async () => {
  const { dir, answer, refresh } = await crawled(articles(6));
  answer(pathsOf(6), OUTAGES.maintenance);
  await refresh();
  const [wacz, warc, dump] = ['out.wacz', 'out.warc', 'dump'].map((name) => join(dir, name));
  await dragline('export', '--dir', dir, '--format', 'wacz', '--out', wacz);
  await dragline('export', '--dir', dir, '--format', 'warc', '--out', warc);
  await dragline('dump', '--segment', dir, '--outputDir', dump);
  const count = (command) => Number(execFileSync('sh', ['-c', `${command} | wc -l`]));
  expect(count(`unzip -p ${wacz} pages/pages.jsonl | grep otter`)).toBe(6);
  expect(count(`unzip -p ${wacz} 'archive/*' | zcat | grep -a 'at noon'`)).toBe(0);
  expect([count(`grep -rl otter ${dump}`), count(`grep -rl 'at noon' ${dump}`)]).toEqual([6, 0]);
  expect(count(`grep -a 'at noon' ${warc}`)).toBe(6);
});

test.each([
  ['an id in the query', (n) => redirect(301, `/suspended?ref=${n}`)],
  ['the path', (n) => redirect(302, `/down/p${n}`)],
  ['places that are not found', (n) => redirect(302, `/nowhere/${n}`)],
  ['an error under the title of each page', (n) => page(words(n, 7), 'Fatal error: the database is not there now')],
])('an outage with %s is held', async (_, answerOf) => {
  const routesOf = (bodyOf) => Object.fromEntries(pathsOf(8).map((path, n) => [path, bodyOf(n)]));
  const { site, refresh, texts } = await crawled({
    ...articles(8),
    ...routesOf((n) => page(words(n, 7), words(n + 50, 12))),
  });
  const before = await texts();
  Object.assign(site.routes, routesOf(answerOf), {
    '*': ({ path }) => (/^\/(suspended|down)/.test(path) ? page('Down', `Ticket ${path}`) : undefined),
  });
  await refresh();
  expect(await texts()).toEqual(before);
});

test('short pages that each say something new go through, and so do failures that are not alike', async () => {
  const { site, answer, refresh, held } = await crawled(articles(16));
  for (const [n, path] of pathsOf(16).entries()) site.routes[path] = page('News', `${FRAME} ${words(n + 70, 6)}`);
  answer(pathsOf(3), undefined);
  answer(['/p3', '/p4'], { status: 451 });
  await refresh();
  expect(await held()).toBe(0);
});

test('a withdrawn page that meets an outage alone is not published as its text', async () => {
  const { site, answer, refresh, run, hits } = await crawled(articles(12));
  answer(['/p0'], { status: 403 });
  await refresh();
  answer(['/', ...pathsOf(12)], OUTAGES.maintenance);
  await run();
  expect([await hits('noon'), (await hits('otter')).length]).toEqual([[], 11]);
  Object.assign(site.routes, articles(12), { '/p0': article(99) });
  await run();
  expect(await hits('otter')).toHaveLength(12);
});

test('the place of a redirect that did not last is not published', async () => {
  const { answer, refresh, hits } = await crawled({ ...articles(8), '/closed': page('Closed', 'for works') });
  answer(['/p0'], ({ count }) => (count === 2 ? redirect(302, '/closed') : article(0)));
  await refresh();
  expect([await hits('works'), (await hits('otter')).length]).toEqual([[], 8]);
});

test("the host's other seeds end the hold on one that is alone in its folder", async () => {
  const folders = ['/a/', '/b/', '/c/'];
  const { dir, answer, refresh, run, hits } = await crawled(
    Object.fromEntries(folders.map((path, n) => [path, article(n)])),
    {},
    folders,
  );
  answer(['/a/'], { status: 410 });
  await refresh();
  passDays(dir, 8);
  await run();
  expect(await hits('otter')).toEqual(['/b/', '/c/']);
});

test('a site of one page heals from a maintenance page with the next crawl', async () => {
  const { answer, refresh, run, hits } = await crawled({ '/': article(0) });
  answer(['/'], OUTAGES.maintenance);
  await refresh();
  answer(['/'], article(0));
  await run();
  expect(await hits('otter')).toEqual(['/']);
});

test('a script that an outage replaced is read again by the next crawl', async () => {
  const menu = (...paths) => typed('text/javascript', `var menu = ${JSON.stringify(paths)};`);
  const front = page('Front', `${anchors(...pathsOf(6))}<script src="/menu.js"></script>`);
  const routes = { ...articles(6), '/': front, '/menu.js': menu() };
  const { site, answer, refresh, run, hits } = await crawled({ ...routes });
  answer(Object.keys(routes), OUTAGES.maintenance);
  await refresh();
  Object.assign(site.routes, routes, { '/menu.js': menu('/guide/new.html'), '/guide/new.html': article(50) });
  await run();
  expect(await hits('otter')).toContain('/guide/new.html');
});
