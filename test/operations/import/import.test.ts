import { execFile, spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { payloadDigest } from '../../../src/formats/warc/write.js';
import { contentFile, writeSegment } from '../../formats/nutch-segment/writer.js';
import { encodeCapture } from '../../formats/warc/samples.js';
import { crawl, scratch, start } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';
import { flipByte, folder, orchard, versioned } from '../crawl-folder.js';

function response(url: string, body: string, { year = 2015, status = 200, method = 'GET', headers = {} } = {}) {
  const payload = Buffer.from(body);
  const exchange = {
    ...{ url, method, status, payload, fetchedAt: Date.UTC(year), protocol: 'HTTP/1.1', statusText: '' },
    ...{ address: null, truncated: null, requestHeaders: [] },
    headers: Object.entries({ 'Content-Type': 'text/html', ...headers }),
  };
  const { request, response } = encodeCapture({ exchange, digest: payloadDigest(payload) });
  return Buffer.concat([request, response]);
}

function warc(...responses: Buffer[]) {
  const path = join(scratch(), 'archive.warc.gz');
  writeFileSync(path, Buffer.concat(responses));
  return path;
}

const hasWget = spawnSync('wget', ['--version']).status === 0;

test.runIf(hasWget)("wget's WARC becomes a crawl that can be searched and refreshed", async () => {
  const site = await serveSite(orchard());
  const cwd = scratch();
  await promisify(execFile)('wget', ['-qr', '--no-proxy', '--warc-file=orchard', site.origin], { cwd });
  const store = folder(scratch());
  expect(await store.json('import', cwd)).toMatchObject({ code: 0, imported: 4, documents: 4, ignored: 1 });
  expect(await store.hits('tree')).toEqual(['/apple', '/birch', '/cedar']);
  const bytes = store.bytes();
  expect(await store.json('import', join(cwd, 'orchard.warc.gz'))).toMatchObject({ code: 0, imported: 0, known: 4 });
  expect(store.bytes()).toBe(bytes);

  site.routes['/apple'] = versioned('Apple', `russet tree ${anchors('/new')}`, 2);
  site.log.length = 0;
  expect((await store.run('crawl', '--refresh', '--fast')).code).toBe(0);
  expect(site.paths().sort()).toEqual(['/', '/apple', '/birch', '/cedar']);
  expect(site.log.filter(({ headers }) => headers['if-none-match'] === '"1"')).toHaveLength(4);
  expect(await store.hits('russet')).toEqual(['/apple']);
  await store.expectSound();
});

test('a plain crawl requests nothing, until a seed gives it a scope', async () => {
  const site = await serveSite(orchard());
  const store = folder(scratch());
  const old = [response(`${site.origin}/`, anchors('/apple')), response(`${site.origin}/busy`, '', { status: 503 })];
  await store.run('import', warc(...old));
  expect((await store.run('crawl')).code).toBe(0);
  expect(site.log).toEqual([]);
  expect((await store.run('crawl', site.origin, '--fast')).code).toBe(0);
  expect(site.paths()).toEqual(['/apple']);
});

test('an archive with a public host in it does not open the address guard', async () => {
  const store = folder(scratch());
  const guard = () => store.open(({ reader }) => reader.meta('guard'));
  await store.run('import', warc(response('http://127.0.0.1:9/', 'inside')));
  expect(await guard()).toMatchObject({ classes: ['loopback'], hosts: [] });
  await store.run('import', warc(response('http://example.com/', 'outside')));
  expect(await guard()).toMatchObject({ classes: [], hosts: [] });
});

test('a missing sitemap.xml is not imported as a broken link', async () => {
  const missing = ['/sitemap.xml', '/page'].map((path) => response(`http://example.com${path}`, '', { status: 404 }));
  const store = folder(scratch());
  expect(await store.json('import', warc(...missing))).toMatchObject({ imported: 2 });
  const { stdout } = await store.run('report', 'broken');
  expect(stdout).toContain('/page');
  expect(stdout).not.toContain('sitemap');
});

test.each(['before', 'after'])('a missing sitemap.xml is broken if a page %s it links there', async (place) => {
  const records = [
    response('http://example.com/', page('Home', '<a href="/sitemap.xml">Map</a>')),
    response('http://example.com/sitemap.xml', '', { status: 404 }),
  ];
  if (place === 'after') records.reverse();
  const [together, apart] = [folder(scratch()), folder(scratch())];
  await together.json('import', warc(...records));
  for (const record of records) await apart.json('import', warc(record));
  for (const store of [together, apart]) expect((await store.run('report', 'broken')).stdout).toContain('sitemap.xml');
});

test('the newest answer stands, in whatever order they come', async () => {
  const at = (path: string, body: string, options?) => response(`http://example.com${path}`, page('T', body), options);
  const archive = warc(
    ...[
      at('/a', 'newer', { year: 2020 }),
      at('/a', 'older'),
      at('/b', 'older'),
      at('/b#top', 'newest', { year: 2020 }),
    ],
    ...[at('/gone', '', { year: 2020, status: 404 }), at('/gone', 'older')],
    ...[at('/busy', '', { year: 2020, status: 503 }), at('/busy', 'only')],
    ...[at('/check', '', { status: 302, headers: { Location: '/check' } }), at('/check', 'passed')],
    ...[at('/form', 'posted', { method: 'POST' }), at('/secret', 'excluded')],
  );
  const config = join(scratch(), 'rules.json');
  writeFileSync(config, JSON.stringify({ exclude: ['secret'] }));
  const store = folder(scratch());
  expect(await store.json('import', archive, '--config', config)).toMatchObject({ code: 0, ignored: 1, filtered: 1 });
  const pages = await store.pages();
  expect(pages.map(({ text }) => text)).toEqual(['newer', 'newest', 'only', 'passed']);
  expect(pages[0].fetchedAt).toBe('2020-01-01T00:00:00.000Z');
  expect(await store.json('import', archive)).toMatchObject({ imported: 0 });
  await store.run('compact');
  await store.run('import', archive);
  expect(await store.pages()).toEqual(pages);
  await store.expectSound();
});

test('a folder of Nutch segments and a crawl folder import together', async () => {
  const segments = scratch();
  writeSegment(join(segments, '1'), { content: contentFile([{ url: 'http://example.com/oak', body: 'oak tree' }]) });
  writeSegment(join(segments, '2'), { content: contentFile([{ url: 'http://example.com/yew', body: 'yew tree' }]) });
  const other = await crawl((await serveSite(orchard())).origin);
  const store = folder(scratch());
  expect((await store.run('import', segments, other.dir)).code).toBe(0);
  expect(await store.hits('tree')).toEqual(['/apple', '/birch', '/cedar', '/oak', '/yew']);
});

test('damage is reported by file and offset, and the rest lands', async () => {
  const responses = ['a', 'b', 'c'].map((name) => response(`http://example.com/${name}`, `page ${name}`));
  const file = warc(...responses);
  flipByte(file, responses[0].length + responses[1].length - 12);
  const store = folder(scratch());
  const result = await store.json('import', file);
  expect(result).toMatchObject({ code: 1, documents: 2, faults: [{ file }] });
  expect(result.faults[0].offset).toBeGreaterThan(responses[0].length);
  expect(result.stderr).toContain(`${file} at byte ${result.faults[0].offset}`);
});

test('a wrong path names the cause, and leaves no folder', async () => {
  const store = folder(join(scratch(), 'crawl'));
  const notes = join(scratch(), 'notes.txt');
  writeFileSync(notes, 'plain text');
  expect(await store.run('import', notes)).toMatchObject({ code: 1, stderr: expect.stringContaining('not a WARC') });
  expect((await store.run('import', `${notes}.gz`)).stderr).toContain('does not exist');
  expect(existsSync(store.dir)).toBe(false);
});

test('after a kill the same command stores the rest, once', async () => {
  const count = 3000;
  const file = warc(...Array.from({ length: count }, (_, i) => response(`http://example.com/${i}`, `item n${i}`)));
  const store = folder(scratch());
  const first = start(['import', file, '--dir', store.dir]);
  await vi.waitUntil(() => existsSync(join(store.dir, 'segments')) && store.bytes() > 500_000, {
    timeout: 60_000,
    interval: 5,
  });
  first.child.kill('SIGKILL');
  expect((await first.done).code).toBeNull();
  expect((await store.json('status')).queued).toBe(0);
  const { imported, known } = await store.json('import', file);
  expect([imported > 0, known > 0, imported + known]).toEqual([true, true, count]);
  expect(await store.json('verify')).toMatchObject({ ok: true, captures: count });
  expect((await store.json('search', 'item')).total).toBe(count);
});
