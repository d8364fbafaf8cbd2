import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { S3mini } from 's3mini';
import { expect, test } from 'vitest';
import { folder, orchard } from '../../operations/crawl-folder.js';
import { crawlName, query } from '../../storage/postgres/databases.js';
import { crawl, scratch, start } from '../../support/cli.js';
import { describeWith, serviceUrl } from '../../support/services.js';
import { anchors, page, serveSite } from '../../support/site.js';

describeWith(['postgres', 's3'], 'upkeep of a crawl in PostgreSQL and S3', () => {
  test('a folder is moved in, then reparsed, compacted, damaged and repaired', async () => {
    const { origin, username, password } = new URL(serviceUrl('s3'));
    const env = { AWS_ACCESS_KEY_ID: username, AWS_SECRET_ACCESS_KEY: password, AWS_ENDPOINT_URL: origin };
    const bucket = new S3mini({ accessKeyId: username, secretAccessKey: password, endpoint: `${origin}/upkeep` });
    if (!(await bucket.bucketExists())) await bucket.createBucket();
    const prefix = randomUUID();
    const where = ['--store', serviceUrl('postgres'), '--name', crawlName(), '--segments', `s3://upkeep/${prefix}`];
    const json = async (...args: string[]) => {
      const { code, stdout, stderr } = await start([...args, ...where, '--json'], { env }).done;
      return { code, ...(stdout ? JSON.parse(stdout) : expect.fail(stderr)) };
    };
    const keys = async () => (await bucket.listObjects('/', `${prefix}/`)).map(({ Key }) => Key);
    const { dir } = await crawl((await serveSite(orchard())).origin, '--threads', 1);
    const plugin = join(scratch(), 'plugin.mjs');
    writeFileSync(plugin, "export default () => ({ name: 'p', document(page) { page.document.title = 'Grove'; } });");

    expect(await json('import', dir)).toMatchObject({ code: 0, copied: { urls: 6 } });
    expect(await json('import', dir)).toMatchObject({ code: 0, imported: 0, known: 6 });
    expect(await json('reparse', '--plugin', plugin)).toMatchObject({ code: 0, changed: 4 });
    expect(await json('compact')).toMatchObject({ code: 0, droppedCaptures: 4 });
    expect(await json('verify')).toMatchObject({ ok: true, captures: 7 });
    expect((await json('search', 'grove')).total).toBe(4);

    const copy = folder(join(scratch(), 'copy'));
    expect(await json('backup', copy.dir)).toMatchObject({ code: 0, captures: 7 });
    await copy.expectSound();
    expect(await copy.hits('grove')).toHaveLength(4);
    const elsewhere = await start(['verify', '--repair', ...where, '--segments', 's3://upkeep/wrong'], { env }).done;
    expect(elsewhere).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("does not hold this crawl's segments"),
    });

    for (const key of await keys()) if (key.endsWith('000002.warc.gz')) await bucket.deleteObject(key);
    expect(await json('verify')).toMatchObject({ code: 1, lostCaptures: 4 });
    expect(await json('verify', '--repair', '--accept-loss')).toMatchObject({ code: 0, queuedPages: 4 });
    expect(await json('import', dir)).toMatchObject({ code: 0, documents: 4 });
    expect(await json('verify')).toMatchObject({ ok: true });
    expect((await json('search', 'grove')).total).toBe(4);
  });
});

describeWith(['postgres'], 'a page that is removed from a crawl in PostgreSQL', () => {
  test('has its words erased from the search index by compact', async () => {
    const others = ['/a', '/b', '/c', '/d'];
    const site = await serveSite({
      '/': page('Front', anchors('/pay', ...others)),
      '/pay': page('Pay', 'otter жалованье'),
      '*': ({ path }) => (others.includes(path) ? page(path, `otter ${path}`) : undefined),
    });
    const name = crawlName();
    const where = ['--store', serviceUrl('postgres'), '--name', name, '--segments', scratch()];
    const run = (...args: string[]) => start([...args, ...where]).done;
    const isStored = async (word: string) =>
      (await query(`SELECT data FROM dragline_${name}.search_chunk`)).some(({ data }) => data.includes(word));
    await run('crawl', site.origin, '--fast', '--threads', '1');
    // All pages in one shard: timing may leave /pay in a shard so small that the removal itself rewrites it.
    await run('index', '--rebuild');
    await run('remove', '/pay');
    expect(await isStored('жалованье')).toBe(true);
    expect((await run('compact')).code).toBe(0);
    expect([await isStored('жалованье'), await isStored('tter')]).toEqual([false, true]);
    expect(JSON.parse((await run('search', 'otter', '--json')).stdout).total).toBe(4);
  });
});
