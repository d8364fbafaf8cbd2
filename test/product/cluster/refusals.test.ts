import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shownUrl } from '../../../src/model/server-url.js';
import { query } from '../../storage/postgres/databases.js';
import { dragline, scratch, start } from '../../support/cli.js';
import { describeWith } from '../../support/services.js';
import { expectSuccess, newCluster, serveWeb } from './kit.js';
import { freePort, ownPostgres, s3Place } from './servers.js';

const SEED = 'http://127.0.0.1:9/';

async function expectRefusal(done: ReturnType<typeof dragline>, code: number, cause: string | RegExp) {
  const result = await done;
  expect(result.stderr).toMatch(cause);
  expect(result.stderr).toMatch(/^dragline: [^\n]+\n$/);
  expect(result.stderr + result.stdout).not.toContain('hunter2');
  expect(result.code).toBe(code);
}

test.each([
  ['postgres://me:hunter2@db:5432/x', 'postgres://me@db:5432/x'],
  ['postgres://db/x?password=hunter2', 'postgres://db/x'],
  ['postgres://me:hun/ter2@db/x', 'postgres://db/x'],
  ['postgres://me:12/hunter2@db/x', 'postgres://db/x'],
  ['redis://:hunter2@cache/1', 'redis://cache/1'],
])('%s is shown as %s', (url, shown) => expect(shownUrl(url)).toBe(shown));

test.each([
  [['status', '--store', 'mysql://me:hunter2@127.0.0.1/x'], '--store must have the form'],
  [['status', '--store', 'postgres://me:hunter2/#@127.0.0.1/x'], '--store must have the form'],
  [['status', '--store', 'postgres://127.0.0.1:9/x', '--name', 'a"b'], '--name must'],
  [['status', '--store', 'postgres://127.0.0.1:9/x', '--dir', 'x'], 'not both'],
  [['crawl', SEED, '--segments', 'x'], '--segments needs --store'],
  [['worker'], 'needs --store'],
])('%j is wrong usage', (args, cause) => expectRefusal(dragline(...args), 2, cause));

describeWith(['postgres', 's3'], 'the start of a cluster', () => {
  test('names a server that is not there, a wrong password, and a missing or unfit database', async () => {
    const { url, password } = await ownPostgres();
    const worker = (store: string) => dragline('worker', '--store', store);
    await expectRefusal(
      worker(`postgres://me:hunter2@127.0.0.1:${await freePort()}/x`),
      1,
      /PostgreSQL at .*ECONNREFUSED/,
    );
    await expectRefusal(worker(url.replace(password, 'hunter2')), 1, 'password authentication failed');
    await expectRefusal(worker(`${url}x`), 1, '"postgresx" does not exist');
    await query("CREATE DATABASE postgres1 ENCODING 'LATIN1' TEMPLATE template0", url);
    await expectRefusal(worker(`${url}1`), 1, 'its encoding is LATIN1');
    await query("CREATE SCHEMA dragline_crawl; CREATE ROLE guest LOGIN PASSWORD 'hunter2'", url);
    const asGuest = url.replace(`postgres:${password}`, 'guest:hunter2');
    await expectRefusal(worker(asGuest), 1, 'permission denied for schema dragline_crawl');
  });

  test('leaves the shared index alone where the segments are not mounted', async () => {
    const web = await serveWeb(1, 2);
    const cluster = newCluster();
    await expectSuccess(cluster.crawl(...web.seeds, '--fast', '--no-index'));
    const elsewhere = join(scratch(), 'mounted');
    renameSync(cluster.segments, elsewhere);
    await expectRefusal(cluster.run('search', 'page'), 1, "does not hold this crawl's segments");
    const { stdout } = await cluster.run('search', 'page', '--json', '--segments', elsewhere);
    expect(JSON.parse(stdout).total).toBe(2);
  });

  test('names a missing bucket, wrong keys and a missing queue, and leaves no crawl behind', async () => {
    const { segments, env } = await s3Place();
    const { place, run } = newCluster();
    const crawl = (given: object, ...flags: string[]) =>
      start(['crawl', SEED, ...place, ...flags], { env: { ...env, ...given } }).done;
    await expectRefusal(crawl({}), 2, 'needs --segments');
    await expectRefusal(crawl({}, '--segments', 's3://no-such-bucket/x'), 1, 'bucket no-such-bucket does not exist');
    await expectRefusal(crawl({}, '--segments', 's3://me:hunter2@bucket/x'), 2, 'must have the form');
    await expectRefusal(
      crawl({ AWS_SECRET_ACCESS_KEY: 'hunter2' }, '--segments', segments),
      1,
      /403.*AWS_SECRET_ACCESS_KEY/,
    );
    await expectRefusal(crawl({ AWS_ACCESS_KEY_ID: '' }, '--segments', segments), 2, 'AWS_ACCESS_KEY_ID');
    await expectRefusal(run('status'), 1, 'There is no crawl named');
    const queue = `redis://:hunter2@127.0.0.1:${await freePort()}`;
    await expectRefusal(crawl({}, '--segments', segments, '--queue', queue), 1, /queue at redis:.*ECONNREFUSED/);
  });

  test("refuses a worker without a plugin, the segments or the format, and another crawl's segments", async () => {
    const web = await serveWeb(1, 1);
    const plugin = join(scratch(), 'mine.mjs');
    writeFileSync(plugin, "export default () => ({ name: 'mine' });");
    const cluster = newCluster();
    await expectSuccess(cluster.crawl(...web.seeds, '--fast', '--plugin', plugin));
    await expectRefusal(newCluster({ segments: cluster.segments }).crawl(SEED).done, 1, 'segments of another crawl');
    await expectRefusal(cluster.run('worker', '--segments', scratch()), 1, "does not hold this crawl's segments");
    rmSync(plugin);
    await expectRefusal(cluster.run('worker'), 2, /cannot load the plugin .*mine\.mjs/);
    await cluster.sql('UPDATE @format SET version = 99');
    await expectRefusal(cluster.run('worker'), 1, 'format 99, which is newer');
  });
});
