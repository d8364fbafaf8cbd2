import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { repairCrawl } from '../../../src/operations/verify/repair.js';
import { verifyCrawl } from '../../../src/operations/verify/verify.js';
import { crawl, scratch, start } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';
import { flipByte, folder, orchard } from '../crawl-folder.js';

async function crawled() {
  const site = await serveSite(orchard());
  return { site, store: folder((await crawl(site.origin, '--threads', 1)).dir) };
}

/** Repairs and crawls, and returns the paths that were fetched again. */
async function repairAndCrawl({ site, store }, ...flags: string[]) {
  const [{ id: newestBefore }] = await store.rows('SELECT max(id) AS id FROM capture');
  expect((await store.run('verify', '--repair', ...flags)).code).toBe(0);
  await store.expectSound();
  const [{ id: newest }] = await store.rows('SELECT max(id) AS id FROM capture');
  if (newest !== null) expect(newest).toBeGreaterThanOrEqual(newestBefore);
  site.log.length = 0;
  expect((await store.run('crawl')).code).toBe(0);
  expect(site.log.filter(({ headers }) => headers['if-none-match'])).toEqual([]);
  expect(await store.hits('tree')).toEqual(['/apple', '/birch', '/cedar']);
  await store.expectSound();
  return site.paths().sort();
}

describe('a damaged segment', () => {
  test('with a flipped byte is reported by file and offset, and costs one page', async () => {
    const { site, store } = await crawled();
    expect(await store.json('verify')).toMatchObject({ code: 0, ok: true, faults: [] });
    const { file, start, requestBytes, responseBytes } = await store.capture('/birch');
    const offset = start + requestBytes;
    flipByte(file, offset + responseBytes - 30);
    const result = await store.json('verify');
    expect(result).toMatchObject({ code: 1, lostCaptures: 1, faults: [{ file, offset, url: `${site.origin}/birch` }] });
    expect(result.stderr).toContain(`${file} at byte ${offset}`);
    expect(await repairAndCrawl({ site, store })).toEqual(['/birch']);
    expect(store.files()).not.toContain(file);
  });

  test('is kept aside, and importing it brings back a page whose response was whole', async () => {
    const { store } = await crawled();
    const { file, start, requestBytes, responseBytes } = await store.capture('/birch');
    flipByte(file, start + requestBytes + responseBytes + 40);
    const damaged = readFileSync(file);
    const { keptFiles, queuedPages } = await store.json('verify', '--repair');
    expect([keptFiles, queuedPages]).toEqual([[file.replace('segments', 'damaged')], 1]);
    expect(readFileSync(keptFiles[0])).toEqual(damaged);
    await store.run('import', keptFiles[0]);
    expect(await store.hits('silver')).toEqual(['/birch']);
  });

  test('with a spoilt request record costs no page, in a dump or a repair', async () => {
    const { site, store } = await crawled();
    const { file, start } = await store.capture('/birch');
    flipByte(file, start + 40);
    expect(await store.json('dump', '--output-dir', scratch())).toMatchObject({ code: 1, total: [{ count: 4 }] });
    expect(await store.json('verify')).toMatchObject({ code: 1, lostCaptures: 0, faults: [{ file, offset: start }] });
    expect(await repairAndCrawl({ site, store })).toEqual([]);
  });

  test('that is cut while open stops the crawl until it is repaired', async () => {
    const { site, store } = await crawled();
    const { file, start } = await store.capture('/birch');
    truncateSync(file, start + 10);
    await store.write('UPDATE segment SET sealed = 0');
    expect(await store.run('crawl')).toMatchObject({ code: 1, stderr: expect.stringContaining('verify --repair') });
    expect(await store.json('verify')).toMatchObject({ code: 1, faults: [{ file, offset: start + 10 }] });
    expect(await repairAndCrawl({ site, store })).toEqual(['/birch', '/cedar']);
  });

  test('that is missing takes the revisits of its pages with it', async () => {
    const { site, store } = await crawled();
    const [first] = store.files();
    await store.run('crawl', '--refresh');
    rmSync(first);
    expect(await store.json('verify')).toMatchObject({ code: 1, faults: [{ message: 'the file is missing' }] });
    expect((await store.run('compact')).code).toBe(1);
    expect(await repairAndCrawl({ site, store })).toEqual(['/', '/apple', '/birch', '/cedar']);
  });

  test('with a spoilt warcinfo record and extra bytes costs no page', async () => {
    const { site, store } = await crawled();
    const [file] = store.files();
    flipByte(file, 40);
    appendFileSync(file, 'junk');
    expect(await store.json('verify')).toMatchObject({ code: 1, faultCount: 2, lostCaptures: 0 });
    expect(await repairAndCrawl({ site, store })).toEqual([]);
  });
});

describe('segments that are all away', () => {
  test('stop every command that would lose pages, until they are back', async () => {
    const { store } = await crawled();
    const [place, away] = [join(store.dir, 'segments'), join(store.dir, 'away')];
    const refused = { code: 1, stderr: expect.stringContaining('volume is mounted') };
    renameSync(place, away);
    rmSync(join(store.dir, 'search.db'));
    expect(await store.run('verify', '--repair')).toMatchObject(refused);
    mkdirSync(place);
    for (const command of ['verify --repair', 'crawl --refresh', 'compact', 'index --rebuild', 'search tree'])
      expect(await store.run(...command.split(' ')), command).toMatchObject(refused);
    expect(await store.json('verify')).toMatchObject({ code: 1, faults: [{ message: 'the file is missing' }] });
    expect(readdirSync(place)).toEqual([]);
    renameSync(away, place);
    await store.expectSound();
    expect(await store.hits('tree')).toHaveLength(3);
  });

  test('end a watching run at its next pass', async () => {
    const site = await serveSite(orchard());
    const [dir, plugin] = [scratch(), join(scratch(), 'eager.mjs')];
    writeFileSync(plugin, "export default () => ({ name: 'eager', schedule: () => 2 });");
    const running = start(['crawl', site.origin, '--fast', '--watch', '--plugin', plugin, '--dir', dir]);
    await vi.waitUntil(() => running.output.stderr.includes('Watching'), { timeout: 60_000 });
    renameSync(join(dir, 'segments'), join(dir, 'away'));
    expect(await running.done).toMatchObject({ code: 1, stderr: expect.stringContaining('volume is mounted') });
  });

  test("are not taken for another crawl's files of the same names", async () => {
    const [{ store }, other] = await Promise.all([crawled(), crawled()]);
    copyFileSync(other.store.files()[0], store.files()[0]);
    expect(await store.run('verify', '--repair')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('nothing was dropped'),
    });
    expect(store.files().map((file) => readFileSync(file))).toEqual([readFileSync(other.store.files()[0])]);
  });

  test('leave a crawl that starts over, once their loss is accepted', async () => {
    const { site, store } = await crawled();
    for (const file of store.files()) rmSync(file);
    expect(await repairAndCrawl({ site, store }, '--accept-loss')).toHaveLength(4);
  });
});

test('segments that an old database does not know are reported, and outlive every command', async () => {
  const { site, store } = await crawled();
  const [database, old] = [join(store.dir, 'crawl.db'), join(scratch(), 'crawl.db')];
  copyFileSync(database, old);
  site.routes['/apple'] = page('Apple', 'russet tree');
  await store.run('crawl', '--refresh');
  copyFileSync(old, database);
  // As if the old copy had been made while the first segment was still growing.
  const [first, second] = store.files();
  await store.write('UPDATE segment SET sealed = 0');
  appendFileSync(first, 'later pages');
  const contents = [second, first].map((file) => readFileSync(file));

  expect(await store.json('verify')).toMatchObject({ code: 1, unknownFiles: [second], faults: [{ file: second }] });
  expect((await store.run('crawl', '--refresh')).code).toBe(0);
  expect((await store.run('compact')).code).toBe(0);
  const { code, unknownFiles, lostCaptures } = await store.json('verify', '--repair');
  expect([code, lostCaptures]).toEqual([1, 0]);
  expect(unknownFiles.map((file) => readFileSync(file))).toEqual(contents);
});

test('faults of the database are found and mended', async () => {
  const { site, store } = await crawled();
  await store.write("UPDATE counter SET value = 9 WHERE name = 'documents'");
  await store.write('UPDATE host SET queued = -1');
  await store.write("DELETE FROM capture WHERE url LIKE '%/apple'");
  await store.write("UPDATE capture SET digest = 'sha1:OTHER' WHERE url LIKE '%/birch'");
  const { code, stderr } = await store.run('verify');
  expect(code).toBe(1);
  expect(stderr).toContain('the counter documents is 9, and a recount gives 4');
  expect(stderr).toContain('the counts of the host 127.0.0.1 are wrong');
  expect(stderr).toContain(`capture is not in the database (${site.origin}/apple)`);
  expect(stderr).toContain(`the payload has another digest (${site.origin}/birch)`);
  expect(await repairAndCrawl({ site, store })).toEqual(['/apple', '/birch']);
});

test('a repair drops nothing when reading fails', async () => {
  const { store } = await crawled();
  await store.open(async (storage) => {
    const read = storage.segments.read.bind(storage.segments);
    storage.segments.read = (id, at, length) => (at === 0 ? read(id, at, length) : Promise.reject(new Error('outage')));
    const ignore = () => undefined;
    await expect(repairCrawl(storage, { fault: ignore, progress: ignore }, ignore)).rejects.toThrow('outage');
  });
  expect(await store.pages()).toHaveLength(4);
});

test.each([
  ['size', 1],
  ['read', 1],
  ['read', 3],
])('a compaction just before %s number %i is not taken for damage', async (method, turn) => {
  const { site, store } = await crawled();
  site.routes['/apple'] = page('Apple', 'russet tree');
  await store.run('crawl', '--refresh');
  const [first] = store.files();
  const faults = [];
  await store.open(async (storage) => {
    const original = storage.segments[method].bind(storage.segments);
    let calls = 0;
    storage.segments[method] = async (...values) => {
      // Closing stands for a store with more segments than open files.
      if (++calls === turn) await store.run('compact').then(() => storage.segments.close());
      return original(...values);
    };
    const totals = await verifyCrawl(storage, { fault: (fault) => faults.push(fault), progress() {} });
    expect(totals.bytes).toBeGreaterThan(0.8 * store.bytes());
  });
  expect(store.files()).not.toContain(first);
  expect(faults).toEqual([]);
});

test('a running crawl can be verified, but not repaired', async () => {
  const chain = ({ path }) => ({ delayMs: 5, body: page(path, anchors(`/${Number(path.slice(1)) + 1}`)) });
  const site = await serveSite({ '*': chain });
  const store = folder(scratch());
  const running = start(['crawl', `${site.origin}/1`, '--fast', '--no-traps', '--no-robots', '--dir', store.dir]);
  await vi.waitUntil(() => site.log.length > 5, { timeout: 60_000 });
  expect(await store.json('verify')).toMatchObject({ code: 0, ok: true, faults: [] });
  expect(await store.run('verify', '--repair')).toMatchObject({ code: 1, stderr: expect.stringContaining('locked') });
  expect(running.child.exitCode).toBeNull();
  running.child.kill('SIGKILL');
  await running.done;
  await store.expectSound();
});
