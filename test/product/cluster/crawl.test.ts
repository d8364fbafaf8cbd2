import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { OpenCrawl } from '../../../src/open-crawl.js';
import { copyCrawl } from '../../../src/storage/copy-crawl.js';
import { type LocationOptions, locationOf } from '../../../src/storage/location.js';
import { openStorage } from '../../../src/storage/storage.js';
import { crawl, scratch, start } from '../../support/cli.js';
import { describeWith, serviceUrl } from '../../support/services.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';
import { expectSuccess, newCluster, serveWeb, until } from './kit.js';
import { s3Place, stubEnvironment } from './servers.js';

const FILLER = Array.from({ length: 20_000 }, (_, i) => `f${i % 50}`).join(' ');
const MIXED_SITE = {
  '/': page('Home', anchors('/a', '/moved', '/copy', '/missing', '/barred', '/long', '/docs/x.txt', 'mailto:a@b.test')),
  '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /barred'),
  '/sitemap.xml': ({ origin }: { origin: string }) =>
    typed('text/xml', `<urlset><url><loc>${origin}/orphan</loc></url></urlset>`),
  '/a': page('Café crawler', 'A quick brown fox. 全文検索エンジン'),
  '/copy': page('Café crawler', 'A quick brown fox. 全文検索エンジン'),
  '/moved': redirect(301, '/b'),
  '/b': page('B', 'The brown quick crawler, with a \0 in it.'),
  '/long': page('Long', `${FILLER} quick brown`),
  '/docs/x.txt': typed('text/plain', 'crawling, quickly'),
  '/orphan': page('Orphan', 'fox'),
};
const QUERIES = [
  'cafe',
  '"quick brown"',
  'quick -fox',
  'crawl*',
  '検索',
  'type:txt',
  'site:127.0.0.1/docs',
  "it's & ! (",
  '-"brown quick"',
];

async function searcher(options: LocationOptions) {
  const crawl = new OpenCrawl(locationOf(options), []);
  onTestFinished(() => crawl.close());
  return async (text: string) => {
    const { total, hits } = await crawl.search(text);
    expect(hits).toHaveLength(total);
    return hits.map(({ url }) => url);
  };
}

test('the embedded mode loads no driver of the cluster', async () => {
  const site = await serveSite({ '/': page('Home') });
  const folder = scratch();
  const hooks = `export function resolve(name, context, next) {
    if (/^(pg|bullmq|ioredis|s3mini|aws4fetch)$/.test(name)) throw new Error('loaded ' + name);
    return next(name, context);
  }
  export async function load(url, context, next) {
    const loaded = await next(url, context);
    const [, inlined] = /node_modules.(pg|bullmq)\\b/.exec(Buffer.from(loaded.source ?? '')) ?? [];
    if (inlined) throw new Error('loaded ' + inlined);
    return loaded;
  }`;
  writeFileSync(join(folder, 'hooks.mjs'), hooks);
  writeFileSync(join(folder, 'watch.mjs'), "(await import('node:module')).register('./hooks.mjs', import.meta.url);");
  const run = (...args: string[]) =>
    start(args, { cwd: folder, env: { NODE_OPTIONS: `--import ${folder}/watch.mjs` } }).done;
  for (const args of [['crawl', site.origin, '--fast'], ['search', 'home'], ['--help']])
    expect(await run(...args)).toMatchObject({ code: 0, stderr: expect.not.stringContaining('loaded') });
  expect((await run('status', '--store', 'postgres://127.0.0.1:1/x')).stderr).toContain('loaded pg');
});

describeWith(['postgres', 's3'], 'a crawl on PostgreSQL', () => {
  test('gives the export and the search results of an embedded one', async () => {
    const site = await serveSite(MIXED_SITE);
    const embedded = await crawl(site.origin, '--threads', 1);
    const place = await s3Place();
    const cluster = newCluster(place);
    await expectSuccess(cluster.crawl(site.origin, '--delay', 0));
    const timeless = (rows: Record<string, unknown>[]) => rows.map(({ fetchedAt: _, metadata: __, ...row }) => row);
    expect(timeless(await cluster.pages('--all'))).toEqual(timeless(await embedded.pages('--all')));
    expect(await cluster.pages()).toHaveLength(7);
    stubEnvironment(place.env);
    const options = [{ store: serviceUrl('postgres'), name: cluster.name }, { dir: embedded.dir }];
    const [ours, theirs] = await Promise.all(options.map(searcher));
    for (const text of QUERIES) expect((await ours?.(text))?.sort(), text).toEqual((await theirs?.(text))?.sort());
    expect(await ours?.('crawler')).toEqual([`${site.origin}/a`, `${site.origin}/b`]);
    expect((await ours?.('"quick brown"'))?.sort()).toEqual([`${site.origin}/a`, `${site.origin}/long`]);
  });

  test('follows a chain without waiting for its pages to reach S3', async () => {
    const web = await serveWeb(1, 100);
    const place = await s3Place();
    const cluster = newCluster(place);
    await expectSuccess(cluster.crawl(...web.seeds, '--delay', 0));
    await cluster.expectStoredOnce(web.urls, await place.sizes());
    expect(Object.keys(await place.sizes()).length).toBeLessThan(25);
  });

  test('is shared evenly, shows its workers, keeps other writers out, and outlives a worker that leaves', async () => {
    const web = await serveWeb(30, 300);
    const cluster = newCluster();
    const [first, second, third] = await cluster.three(...web.seeds, '--delay', 0.5);
    const isEven = async (workers: number) => {
      // Shares are of hosts, and some partitions have two.
      const rows = await cluster.sql(`SELECT count(*)::int AS hosts FROM @lease l JOIN @host h ON h.partition_id = l.id
        WHERE worker IS NOT NULL GROUP BY worker`);
      const held = rows.map(({ hosts }) => hosts);
      return held.length === workers && Math.max(...held) - Math.min(...held) <= 4;
    };
    await until(() => isEven(3));
    await until(async () => {
      const { workers } = JSON.parse((await cluster.run('status', '--json')).stdout);
      return workers.filter(({ pagesPerSecond }: { pagesPerSecond: number }) => pagesPerSecond > 0).length === 3;
    });
    expect((await cluster.run('status')).stdout.match(/feeds the indexes/g)).toHaveLength(1);
    expect(await cluster.run('rank')).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
    for (const flags of [['--delay', 0], ['--watch']]) {
      const { code, stderr } = await cluster.crawl(...flags).done;
      expect([code, stderr]).toEqual([1, expect.stringContaining('other settings')]);
    }
    // Already the first line that a joining worker logs has a rate.
    const [, rate] = await until(() => /([\d.]+) pages\/s/.exec(second.output.stderr));
    expect(Number(rate), second.output.stderr).toBeGreaterThan(0);
    first.child.kill('SIGINT');
    expect((await first.done).code).toBe(130);
    await until(() => isEven(2));
    for (const site of web.sites) for (const path of Object.keys(site.routes)) site.routes[path] = undefined;
    await expectSuccess(second, third);
    expect(await cluster.run('worker')).toMatchObject({ code: 0, stdout: expect.stringContaining('has ended') });
    expect(await cluster.sql('SELECT id::int FROM @run WHERE ended_at IS NOT NULL')).toEqual([{ id: 1 }]);
  });

  test('keeps a page limit exactly across workers, and goes on under a higher one', async () => {
    const web = await serveWeb(12, 300);
    const cluster = newCluster();
    const workers = await cluster.three(...web.seeds, '--delay', 0.3, '--max-pages', 401);
    await until(async () => (await cluster.holdings()).size > 1);
    await expectSuccess(...workers);
    expect(web.requests()).toBe(401);
    // A worker that comes a moment too early waits for the next run.
    const early = cluster.run('worker', '--json');
    await sleep(500);
    for (const { stdout } of await Promise.all([early, cluster.run('crawl', '--max-pages', 420, '--json')]))
      expect(JSON.parse(stdout)).toMatchObject({ ending: 'page-limit', pages: 420 });
    expect(web.requests()).toBe(420);
  });

  test('takes new seeds while it runs', async () => {
    const [web, other] = [
      await serveWeb(1, 1000),
      await serveSite({ '/': page('New', anchors('/a')), '/a': page('A') }),
    ];
    const cluster = newCluster();
    const first = cluster.crawl(...web.seeds, '--delay', 0.2);
    await until(() => web.requests() > 0);
    const second = cluster.crawl(other.origin, '--delay', 0.2);
    await until(() => other.counts.has('/a'));
    for (const site of web.sites) for (const path of Object.keys(site.routes)) site.routes[path] = undefined;
    await expectSuccess(first, second);
    expect(second.output.stderr).toContain('Joining it as a worker');
    expect((await cluster.pages()).map(({ url }) => url)).toContain(`${other.origin}/a`);
  });

  test('tries again after a run that got nothing, and revisits scripts at the page limit', async () => {
    const site = await serveSite({ '/app.js': typed('text/javascript', '') });
    const cluster = newCluster();
    await cluster.crawl(site.origin, '--delay', 0, '--no-sitemaps').done;
    Object.assign(site.routes, {
      '/': page('Home', `<script src="/app.js"></script>${anchors('/a')}`),
      '/a': page('A'),
    });
    await expectSuccess(cluster.crawl());
    expect(site.paths().sort()).toEqual(['/', '/', '/a', '/app.js']);
    await cluster.sql("UPDATE @url SET due_at = 0 WHERE kind = 'script'");
    await expectSuccess(cluster.crawl('--max-pages', 2));
    expect(site.counts.get('/app.js')).toBe(2);
  });

  test('keeps to rounds and to a time limit, and watches', async () => {
    const web = await serveWeb(1, 4);
    const cluster = newCluster();
    const endingOf = async (...flags: (string | number)[]) =>
      JSON.parse((await cluster.crawl(...flags, '--json').done).stdout);
    const config = join(scratch(), 'dragline.json');
    writeFileSync(config, JSON.stringify({ schedule: { type: 'fixed', interval: 1 } }));
    expect(await endingOf(...web.seeds, '--delay', 0, '--rounds', 2)).toMatchObject({
      ending: 'round-limit',
      pages: 2,
    });
    expect(await endingOf('--delay', 20, '--max-time', 1)).toMatchObject({ ending: 'time-limit', pages: 2 });
    const watching = cluster.crawl(...web.seeds, '--delay', 0, '--watch', '--config', config);
    await until(() => (web.sites[0]?.counts.get('/3') ?? 0) >= 3);

    // The next run clears away the queue of one that was stopped.
    const [{ id }] = await cluster.sql("SELECT value::json->>'id' AS id FROM @meta WHERE name = 'session'");
    const traces = () => cluster.sql(`SELECT 1 FROM dragline__queue.event WHERE queue = '{dragline-${id}}'`);
    watching.child.kill('SIGINT');
    await watching.done;
    expect(await traces()).not.toEqual([]);
    await expectSuccess(cluster.crawl());
    expect(await traces()).toEqual([]);
  });

  test('takes over an embedded crawl, and goes on from where it was', async () => {
    const web = await serveWeb(2, 10);
    const embedded = await crawl(web.seeds[0] as string, web.seeds[1] as string, '--max-pages', 7);
    const place = await s3Place();
    const cluster = newCluster(place);
    stubEnvironment(place.env);
    const from = await openStorage(locationOf({ dir: embedded.dir }));
    const to = await openStorage(
      locationOf({ store: serviceUrl('postgres'), name: cluster.name, segments: place.segments }),
      { create: true },
    );
    try {
      await copyCrawl(from, to);
      await expect(copyCrawl(from, to)).rejects.toThrow('holds URLs already');
    } finally {
      await Promise.all([from.close(), to.close()]);
    }
    expect(await cluster.pages('--all')).toEqual(await embedded.pages('--all'));
    await expectSuccess(cluster.launch('crawl', '--max-pages', 100));
    await cluster.expectStoredOnce(web.urls, await place.sizes());
    expect(web.requests()).toBe(20);
  });
});
