import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveSettings } from '../../../src/config/resolve.js';
import { dumpCommonCrawl } from '../../../src/operations/dump/dump.js';
import { exportCrawl } from '../../../src/operations/export/export.js';
import { FORMATS } from '../../../src/operations/export/format-names.js';
import { crawl, scratch } from '../../support/cli.js';
import { page, serveSite } from '../../support/site.js';
import { flipByte, folder, orchard } from '../crawl-folder.js';

function contentsOf(dir: string) {
  const paths = readdirSync(dir, { recursive: true }).map((name) => join(dir, String(name)));
  return paths.sort().map((path) => [path, statSync(path).isFile() && readFileSync(path, 'latin1')]);
}

test('an export or dump that misses records takes no name, and leaves earlier output as it was', async () => {
  const site = await serveSite(orchard());
  const store = folder((await crawl(site.origin, '--threads', 1)).dir);
  const exportTo = (storage, format, path: string) => {
    const request = { format, out: path, threads: 1 };
    return exportCrawl(storage, resolveSettings({}), request, { onDamage() {}, warn() {} });
  };
  const out = scratch();
  for (const format of FORMATS) await store.open((storage) => exportTo(storage, format, join(out, format)));
  const good = contentsOf(out);
  site.routes['/apple'] = page('Apple', 'russet tree');
  await store.run('crawl', '--refresh');

  await store.open(async (storage) => {
    const read = storage.segments.read.bind(storage.segments);
    let compaction: Promise<unknown> | undefined;
    storage.segments.read = async (...values) => {
      compaction ??= store.run('compact');
      await compaction;
      return read(...values);
    };
    await expect(exportTo(storage, 'jsonl', join(out, 'jsonl'))).rejects.toThrow('was not written');
  });

  const { file, start, requestBytes, responseBytes } = await store.capture('/cedar');
  for (const offset of [-30, 40]) flipByte(file, start + requestBytes + responseBytes + offset);
  for (const format of FORMATS) {
    for (const path of [join(out, format), join(out, 'new')])
      await expect(
        store.open((storage) => exportTo(storage, format, path)),
        format,
      ).rejects.toThrow('was not written');
  }
  for (const layout of [{ tarGz: true }, { warc: true, warcSize: 1 }])
    await expect(dumpCommonCrawl({ dir: store.dir, outputDir: out, ...layout })).rejects.toThrow('was not written');
  expect(contentsOf(out)).toEqual(good);
});
