import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { headerValue } from '../../../src/model/headers.js';
import { compactCrawl } from '../../../src/operations/compact/compact.js';
import { verifyCrawl } from '../../../src/operations/verify/verify.js';
import { readExchange } from '../../../src/storage/segments/captures.js';
import { articles, pathsOf } from '../../product/publishing/kit.js';
import { crawl, scratch, start } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';
import { folder, orchard, versioned } from '../crawl-folder.js';

const ignore = () => undefined;

async function revisited() {
  const site = await serveSite(orchard());
  const store = folder((await crawl(site.origin, '--threads', 1)).dir);
  site.routes['/apple'] = versioned('Apple', 'russet tree', 2);
  await store.run('crawl', '--refresh');
  site.routes['/cedar'] = undefined;
  await store.run('crawl', '--refresh');
  return { site, store };
}

test('superseded captures go, and readers and the next crawl notice nothing', async () => {
  const { site, store } = await revisited();
  const [pages, bytesBefore] = [await store.pages(), store.bytes()];
  const newest = await store.rows('SELECT max(id) AS id FROM capture');
  const result = await store.json('compact');
  expect(result).toMatchObject({ code: 0, bytesBefore, bytesAfter: store.bytes() });
  expect(result.bytesWon).toBe(bytesBefore - store.bytes());
  const kept = await store.rows<{ url: string; status: number }>('SELECT url, status FROM capture ORDER BY url, id');
  expect(kept.map(({ url, status }) => `${new URL(url).pathname} ${status}`)).toEqual([
    ...['/ 200', '/ 304', '/apple 200', '/apple 304', '/birch 200', '/birch 304', '/cedar 200', '/cedar 404'],
    ...['/llms.txt 404', '/robots.txt 404', '/sitemap.xml 404'],
  ]);
  expect(await store.rows('SELECT max(id) AS id FROM capture')).toEqual(newest);
  expect(await store.pages()).toEqual(pages);
  expect(await store.hits('russet')).toEqual(['/apple']);
  await store.expectSound();
  expect(await store.json('compact')).toMatchObject({ droppedCaptures: 0, rewrittenSegments: 0, bytesWon: 0 });

  site.routes['/birch'] = versioned('Birch', 'downy tree', 2);
  await store.run('crawl', '--refresh');
  expect(await store.hits('downy')).toEqual(['/birch']);
  await store.expectSound();
});

test('the latest answer keeps its body when it is a revisit of a page that was withdrawn', async () => {
  const site = await serveSite({ ...articles(12), '/closed': page('Closed', anchors('/slow')) });
  const store = folder((await crawl(site.origin, '--fast')).dir);
  for (const path of ['/', ...pathsOf(12)]) site.routes[path] = redirect(301, '/closed');
  const closed = () =>
    store.rows(`SELECT v.capture_id AS published, c.revisit FROM url u JOIN visit v ON v.url_id = u.id
      JOIN capture c ON c.url_id = u.id WHERE u.url LIKE '%/closed' ORDER BY c.id`);
  // The run is cut short before it has judged the outage, and so the next asks for the notice again.
  site.routes['/slow'] = ({ count }) => (count === 1 ? { write: ignore } : undefined);
  const { child, done } = start(['crawl', '--dir', store.dir, '--refresh']);
  await expect.poll(() => site.counts.get('/slow'), { timeout: 30_000 }).toBe(1);
  await expect.poll(() => store.rows('SELECT id FROM url WHERE band IS NOT NULL'), { timeout: 30_000 }).toHaveLength(1);
  child.kill('SIGKILL');
  await done;
  await store.run('crawl', '--refresh');
  await store.run('compact');
  expect(await closed()).toEqual([
    { published: null, revisit: 0 },
    { published: null, revisit: 1 },
  ]);
  await store.expectSound();
});

test('dropping only repeats keeps each target that a redirect has had', async () => {
  const moving = ({ count }) => redirect(302, count === 1 ? '/old' : '/new');
  const site = await serveSite({ '/': page('Home', anchors('/go')), '/go': moving, '/robots.txt': moving });
  const store = folder((await crawl(site.origin, '--threads', 1, '--no-index')).dir);
  for (let i = 0; i < 2; i++) await store.run('crawl', '--refresh');
  const redirects = () =>
    store.open(async ({ database, segments }) => {
      const captures = await database.all('SELECT * FROM capture WHERE status = 302 ORDER BY url, id');
      const exchanges = await Promise.all(captures.map((capture) => readExchange(segments, capture)));
      return exchanges.map(({ url, headers }) => `${new URL(url).pathname} ${headerValue(headers, 'location')}`);
    });
  expect(await redirects()).toHaveLength(6);
  await store.open((storage) => compactCrawl(storage, { dropped: ignore, copied: ignore }, { repeatsOnly: true }));
  expect(await redirects()).toEqual(['/go /old', '/go /new', '/robots.txt /old', '/robots.txt /new']);
  await store.expectSound();
});

test('dropping only repeats keeps each version of a page, but not each token in its markup', async () => {
  const withToken = (count: number, text: string) => page('Shop', `<p>${text}</p><input type=hidden value=${count}>`);
  const site = await serveSite({
    '/': ({ count }) => withToken(count, `${count < 3 ? 'Open' : 'Closed'} ${anchors('/lost', '/go', '/notes.txt')}`),
    '/lost': ({ count }) => ({ status: 404, body: withToken(count, 'Lost') }),
    '/go': ({ count }) => ({ ...redirect(302, '/'), body: `Request ${count}` }),
    '/notes.txt': ({ count }) => typed('text/plain', `Notes${' '.repeat(count)}`),
  });
  const store = folder((await crawl(site.origin, '--threads', 1)).dir);
  for (let i = 0; i < 4; i++) await store.run('crawl', '--refresh');
  const ids = async (path: string) =>
    (await store.rows<{ id: number }>(`SELECT id FROM capture WHERE url = '${site.origin}${path}' ORDER BY id`)).map(
      ({ id }) => id,
    );
  const [pages, home] = [await store.pages(), await ids('/')];
  for (const path of ['/', '/lost', '/go']) expect(await ids(path)).toHaveLength(5);
  await store.open((storage) => compactCrawl(storage, { dropped: ignore, copied: ignore }, { repeatsOnly: true }));
  expect(await ids('/')).toEqual([home[0], home[2], home[4]]);
  for (const path of ['/lost', '/go']) expect(await ids(path)).toHaveLength(1);
  expect(await ids('/notes.txt')).toHaveLength(5);
  expect(await store.pages()).toEqual(pages);
  await store.expectSound();
});

/** Makes every change to the database or the files fail, from the given one on. */
function haltAt(storage, step: number) {
  let steps = 0;
  for (const [owner, name] of [
    [storage.database, 'write'],
    [storage.segments, 'create'],
    [storage.segments, 'remove'],
  ]) {
    const original = owner[name].bind(owner);
    owner[name] = (...parameters) => (++steps >= step ? Promise.reject(new Error('halted')) : original(...parameters));
  }
}

test('a halt at any step leaves a sound crawl, which the next compaction finishes', async () => {
  const { store: original } = await revisited();
  const compact = (storage) => compactCrawl(storage, { dropped: ignore, copied: ignore });
  const sizes = new Set<number>();
  let step = 0;
  for (let isHalted = true; isHalted; ) {
    const store = folder(scratch());
    cpSync(original.dir, store.dir, { recursive: true });
    isHalted = await store.open((storage) => {
      haltAt(storage, ++step);
      return compact(storage).then(
        () => false,
        ({ message }) => message === 'halted' || expect.fail(message),
      );
    });
    await store.open(async (storage) => {
      const watcher = { fault: ({ message }) => expect.fail(message), progress: ignore };
      await verifyCrawl(storage, watcher);
      await compact(storage);
      expect(await verifyCrawl(storage, watcher)).toMatchObject({ captures: 11, segments: store.files().length });
    });
    sizes.add(store.bytes());
  }
  expect(step).toBeGreaterThan(7);
  expect(sizes.size).toBe(1);
});
