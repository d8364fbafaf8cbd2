import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dumpCommonCrawl } from '../../../dist/index.js';
import { lacksCbor2, readDump } from '../../formats/commoncrawl/cbor2.js';
import { contentFile, int, sequenceFile, writeSegment } from '../../formats/nutch-segment/writer.js';
import { dragline, scratch } from '../../support/cli.js';
import { captureOf, filesIn, framed, GUIDE, PNG, sampleCrawl, spoil } from '../export/sample-crawl.js';

const byPath = (folder: string) =>
  Object.fromEntries(Object.values(readDump(folder)).map((record) => [new URL(record.url).pathname, record]));

test.skipIf(lacksCbor2)('dumps a crawl with the latest fetch of each URL', async () => {
  const { run, site, origin } = await sampleCrawl('--contact', 'ops@example.com');
  site.routes['/zipped'] = framed('Zipped', '<p>Second edition.</p>');
  await run('crawl', '--refresh');
  const out = join(scratch(), 'new/out');
  const { code, stdout } = await run('dump', '--output-dir', out, '--gzip', '--linkdb');
  expect(code).toBe(0);
  expect(JSON.parse(stdout).total).toContainEqual({ mimeType: 'image/png', count: 1 });
  const records = byPath(out);
  expect(Object.keys(records).sort()).toEqual(['/', '/guide', '/logo.png', '/notes.txt', '/old', '/zipped']);
  expect(records['/guide'].response).toMatchObject({ status: '200', body: GUIDE });
  expect(records['/zipped'].response.body).toContain('Second edition.');
  expect(records['/logo.png'].response.body).toEqual({ hex: PNG.toString('hex') });
  expect(records['/'].request.client.contact).toEqual({ name: 'Dragline', email: 'ops@example.com' });
  expect(records['/'].inlinks.sort()).toEqual([`${origin}/guide`, `${origin}/zipped`]);
  expect((await run('dump', '--output-dir', out, '--gzip')).stderr).toContain('Left alone 6 files');

  const history = scratch();
  await run('dump', '--output-dir', history, '--epoch-filename');
  expect(Object.values(readDump(history)).filter(({ url }) => url.endsWith('/zipped'))).toHaveLength(2);
});

test.skipIf(lacksCbor2)('takes a crawl, its segments, one of them, or WARC files', async () => {
  const { run, dir, origin } = await sampleCrawl();
  const warcs = scratch();
  await run('export', '--format', 'warc', '--out', join(warcs, 'a.warc.gz'));
  const { file, start, requestBytes } = await captureOf(dir, `${origin}/guide`);
  for (const segment of [dir, join(dir, 'segments'), file, warcs, join(warcs, 'a.warc.gz')]) {
    const outputDir = scratch();
    const { filtered } = await dumpCommonCrawl({ outputDir, segment, mimeTypes: ['image/png'] });
    expect(filtered).toEqual([{ mimeType: 'image/png', count: 1 }]);
    expect(byPath(outputDir)['/logo.png'].response.body).toEqual({ hex: PNG.toString('hex') });
  }

  spoil(file, start + requestBytes);
  const place = `${file} at byte ${start + requestBytes}`;
  const outputDir = scratch();
  await expect(dumpCommonCrawl({ outputDir, dir })).rejects.toThrow(place);
  expect(filesIn(outputDir)).toHaveLength(5);
  const archive = scratch();
  expect(await run('dump', '--output-dir', archive, '--tar-gz')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(place),
  });
  expect(filesIn(archive)).toEqual([]);
});

test.skipIf(lacksCbor2)("dumps Nutch's segments with Nutch's flags", async () => {
  const root = scratch();
  const [segments, linkdb, out] = ['segments', 'linkdb', 'out'].map((name) => join(root, name));
  const site = 'http://www.example.org';
  const brokenUtf8 = Buffer.from('<p>Hi\xff', 'latin1');
  const metadata = { 'Content-Type': 'text/html; charset=utf-8' };
  const logo = { url: `${site}/logo.png`, type: 'image/png', body: PNG };
  writeSegment(join(segments, '1'), { content: contentFile([{ url: `${site}/`, body: brokenUtf8, metadata }, logo]) });
  writeSegment(join(segments, '2'), {
    content: contentFile([{ url: `${site}/a.txt`, type: 'text/plain', body: 'a' }]),
  });
  mkdirSync(join(segments, '3/crawl_generate'), { recursive: true });
  const inlink = Buffer.concat([int(1), Buffer.of(site.length + 1), Buffer.from(`${site}/\x04Logo`)]);
  writeSegment(linkdb, { current: sequenceFile('crawl.Inlinks', [[logo.url, inlink]]) });

  const flags =
    '-mimetype text/html image/png -gzip -epochFilename -keyPrefix p -jsonArray -reverseKey -SimpleDateFormat';
  const paths = ['-outputDir', out, '-segment', segments, '-linkdb', linkdb];
  const { code, stdout, stderr } = await dragline(
    'commoncrawldump',
    ...flags.split(' '),
    '-extension',
    'cbor',
    ...paths,
  );
  expect([code, stderr]).toEqual([0, expect.stringContaining(`${join(segments, '3')} has no stored content`)]);
  expect([JSON.parse(stdout).total.length, JSON.parse(stdout).filtered.length]).toEqual([3, 2]);
  expect(filesIn(out)).toEqual(Array(2).fill(expect.stringMatching(/^org\/example\/www\/\w{40}\/\d+\.cbor\.gz$/)));
  expect(byPath(out)['/'].response.body).toBe('<p>Hi\ufffd');
  expect(byPath(out)['/logo.png']).toMatchObject({
    key: expect.stringMatching(/^p-org_example_www_/),
    response: { headers: [], body: { hex: PNG.toString('hex') } },
    inlinks: [`${site}/`],
  });

  const warcs = scratch();
  await dragline('dump', '-outputDir', warcs, '-segment', join(segments, '1'), '-warc', '-warcSize', 1);
  expect(filesIn(warcs)).toEqual(Array(2).fill(expect.stringMatching(/\.warc\.gz$/)));
});

test('names a wrong source, and makes no folder for it', async () => {
  const root = scratch();
  const outputDir = join(root, 'out');
  writeFileSync(join(root, 'notes.txt'), 'hello');
  const dump = (options) => dumpCommonCrawl({ outputDir, ...options });
  await expect(dump({ segment: join(root, 'nothing') })).rejects.toThrow('does not exist');
  await expect(dump({ segment: root })).rejects.toThrow('holds no crawl, WARC file or Nutch segment');
  await expect(dump({ segment: join(root, 'notes.txt') })).rejects.toThrow('is not a WARC file');
  await expect(dump({ dir: root })).rejects.toThrow('There is no crawl');
  expect(existsSync(outputDir)).toBe(false);
  expect(await dragline('dump', '-segment', root)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--output-dir'),
  });
});
