import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { describeWith, serviceUrl } from '../../support/services.js';
import { expectSuccess, gapsOf, newCluster, serveWeb, until } from './kit.js';
import { ownPostgres, relay, s3Place } from './servers.js';

const PAGES = 1000;
const DELAY_MS = 250;
const CRAWL_DELAY_MS = 500;
const hasCrawlDelay = (host: number) => host % 3 === 0;

/** Three workers, each with its share of the hosts. No host can be finished until `expectWhole` is called. */
async function threeAtWork(options: Parameters<typeof newCluster>[0] = {}, ...flags: string[]) {
  const web = await serveWeb(9, PAGES, (host) =>
    hasCrawlDelay(host) ? `User-agent: *\nCrawl-delay: ${CRAWL_DELAY_MS / 1000}` : '',
  );
  const cluster = newCluster(options);
  const workers = await cluster.three(...web.seeds, '--delay', DELAY_MS / 1000, ...flags);
  await until(async () => (await cluster.holdings()).size === 3);
  await sleep(1500);
  return { web, cluster, workers };
}

async function expectWhole(
  { web, cluster }: Awaited<ReturnType<typeof threeAtWork>>,
  alive: Parameters<typeof expectSuccess>,
  sizes?: () => Promise<Record<string, number>>,
) {
  // The chains end a little beyond where they have got to.
  const urls = web.sites.flatMap(({ origin, routes, paths }) => {
    const length = 2 + Math.max(...paths().map((path) => Number(path.slice(1))));
    for (let i = length; i < PAGES; i++) routes[`/${i}`] = undefined;
    return Array.from({ length }, (_, i) => `${origin}/${i}`);
  });
  await expectSuccess(...alive);
  await cluster.expectStoredOnce(urls.sort(), await sizes?.());
  expect(JSON.parse((await cluster.run('search', 'page', '--json')).stdout).total).toBe(urls.length);
  for (const [host, site] of web.sites.entries()) {
    expect(Math.min(...gapsOf(site)), site.origin).toBeGreaterThanOrEqual(
      hasCrawlDelay(host) ? CRAWL_DELAY_MS : DELAY_MS,
    );
    expect(Math.max(...gapsOf(site)), site.origin).toBeLessThan(30_000);
  }
}

describeWith(['postgres', 'redis', 's3'], 'three workers', () => {
  test('survive kill -9 of the one that started the crawl, with the queue in Redis', async () => {
    const work = await threeAtWork({}, '--queue', serviceUrl('redis'));
    const [first, ...others] = work.workers;
    first.child.kill('SIGKILL');
    await expectWhole(work, others);
  });

  test('survive kill -9 of one that joined, with segments in S3', async () => {
    const place = await s3Place();
    const work = await threeAtWork(place);
    const [first, second, third] = work.workers;
    second.child.kill('SIGKILL');
    await expectWhole(work, [first, third], place.sizes);
  });

  test('survive one that is frozen past the end of its locks, and then wakes', async () => {
    const work = await threeAtWork();
    const [{ child, output }] = work.workers;
    child.kill('SIGSTOP');
    await until(async () => !(await work.cluster.holdings()).has(child.pid as number));
    await sleep(2000);
    child.kill('SIGCONT');
    await until(async () => (await work.cluster.holdings()).has(child.pid as number));
    expect(output.stderr).toContain('stopped fetching');
    await expectWhole(work, [...work.workers]);
  });

  test('wait through a crash and restart of PostgreSQL that outlasts their locks', async () => {
    const server = await ownPostgres();
    const work = await threeAtWork({ store: server.url });
    await server.crash();
    await sleep(11_000);
    await server.start();
    await expectWhole(work, [...work.workers]);
    const printed = work.workers.map(({ output }) => output.stdout + output.stderr).join();
    expect(printed).toMatch(/PostgreSQL at .* is out of reach/);
    expect(printed + JSON.stringify(await work.cluster.sql('SELECT * FROM @meta'))).not.toContain(server.password);
  });

  test('wait through an outage of S3, and fetch nothing twice', async () => {
    const door = await relay(serviceUrl('s3'));
    const place = await s3Place(door.url);
    const work = await threeAtWork(place);
    door.cut();
    await until(() => work.workers.some(({ output }) => /S3 at .* is out of reach/.test(output.stderr)));
    await door.restore();
    await expectWhole(work, [...work.workers], place.sizes);
    for (const site of work.web.sites) expect(site.paths()).toEqual([...new Set(site.paths())]);
  });
});
