import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lacksCbor2, readDump } from '../../formats/commoncrawl/cbor2.js';
import { readWithWarcio } from '../../formats/warc/files.js';
import { crawl, scratch, start } from '../../support/cli.js';
import { serveSite } from '../../support/site.js';
import { folder, orchard, versioned } from '../crawl-folder.js';
import { filesIn } from './sample-crawl.js';

const PATHS = ['/', '/apple', '/birch', '/cedar'];
const pathsOf = (records) => records.map(({ url }) => new URL(url).pathname).sort();

async function dumped(...source: string[]) {
  const out = scratch();
  expect((await start(['dump', '--output-dir', out, ...source]).done).code).toBe(0);
  return Object.values(readDump(out));
}

/** Every format has each page once and up to date, and refers only to records that the WARC holds. */
async function expectWhole(store, { apple, title, responses, revisits }) {
  const out = scratch();
  const formats = ['warc', 'wet', 'markdown'];
  await Promise.all(formats.map((format) => store.run('export', '--format', format, '--out', join(out, format))));
  const [warc, wet] = [await readWithWarcio(join(out, 'warc')), await readWithWarcio(join(out, 'wet'))];
  const stored = warc.filter(({ type, url }) => type === 'response' && PATHS.includes(new URL(url).pathname));
  expect(stored).toHaveLength(responses);
  const repeated = warc.filter(({ type }) => type === 'revisit');
  expect(repeated).toHaveLength(revisits);
  for (const revisit of repeated) {
    const original = stored.find(({ url }) => url === revisit.url);
    expect(revisit.field('WARC-Refers-To-Date')).toBe(original.field('WARC-Date'));
  }
  const texts = wet.slice(1);
  expect(pathsOf(texts)).toEqual(PATHS);
  const ids = stored.map(({ field }) => field('WARC-Record-ID'));
  for (const { field } of texts) expect(ids).toContain(field('WARC-Refers-To'));
  expect(texts.find(({ url }) => url.endsWith('/apple')).content.toString()).toBe(`${title}\n${apple}\n`);
  const file = filesIn(join(out, 'markdown')).find((name) => name.endsWith('apple.md'));
  expect(readFileSync(join(out, 'markdown', file), 'utf8')).toContain(apple);
  const records = await dumped('--dir', store.dir);
  expect(pathsOf(records)).toEqual(PATHS);
  expect(records.find(({ url }) => url.endsWith('/apple')).response.body).toContain(apple);
}

test.skipIf(lacksCbor2)(
  'a crawl comes out whole after an import, a refresh, a reparse and a compaction',
  async () => {
    const site = await serveSite(orchard());
    const archive = join(scratch(), 'site.warc.gz');
    await (await crawl(site.origin)).run('export', '--format', 'warc', '--out', archive);
    const store = folder(scratch());
    await store.run('import', archive);
    const [first] = store.files();
    await expectWhole(store, { apple: 'pippin tree', title: 'Apple', responses: 4, revisits: 0 });

    site.routes['/apple'] = versioned('Apple', 'russet tree', 2);
    await store.run('crawl', '--refresh', '--delay', 0);
    const plugin = join(scratch(), 'plugin.mjs');
    writeFileSync(plugin, "export default () => ({ name: 'mine', document(page) { page.document.title += '!'; } });");
    expect(await store.json('reparse', '--plugin', plugin)).toMatchObject({ changed: 4 });
    await expectWhole(store, { apple: 'russet tree', title: 'Apple!', responses: 5, revisits: 3 });
    expect(pathsOf(await dumped('--segment', first))).toEqual(PATHS);

    await store.run('compact');
    await expectWhole(store, { apple: 'russet tree', title: 'Apple!', responses: 4, revisits: 0 });
  },
  180_000,
);

test('a dump of a source with no responses says so', async () => {
  const empty = join(scratch(), 'empty.warc');
  writeFileSync(empty, '');
  const { code, stderr } = await start(['dump', '--output-dir', scratch(), '--segment', empty]).done;
  expect([code, stderr]).toEqual([0, expect.stringContaining('holds no readable response')]);
});
