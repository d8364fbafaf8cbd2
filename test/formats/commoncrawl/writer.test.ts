import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { dumpNames } from '../../../src/formats/commoncrawl/names.js';
import { mergeDumpReports } from '../../../src/formats/commoncrawl/report.js';
import { createDumpWriter } from '../../../src/formats/commoncrawl/writer.js';
import { UsageError } from '../../../src/model/errors.js';
import { readWithWarcio, scratchFolder } from '../warc/files.js';
import { sampleExchange } from '../warc/samples.js';
import { lacksCbor2, readDump } from './cbor2.js';

const scratch = scratchFolder();
const digest = (algorithm, text) => createHash(algorithm).update(text).digest('hex');
const importedAt = Date.UTC(2025, 0, 2, 15, 4);
const png = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), randomBytes(3000)]);
const page = { exchange: sampleExchange() };
const image = {
  exchange: sampleExchange({
    url: 'https://example.com/i.png',
    headers: [['Content-Encoding', 'gzip']],
    payload: gzipSync(png),
  }),
};

function dump(entries, options = {}) {
  const { outputDir = scratch.path() } = options;
  const writer = createDumpWriter({ outputDir, importedAt, ...options });
  for (const entry of entries) writer.write(entry);
  return { report: writer.finish(), outputDir };
}

const recordOf = (entry, options?) => Object.values(readDump(dump([entry], options).outputDir))[0];

describe('names', () => {
  it('follow the two layouts', () => {
    const url = 'http://www.example.org:81/a/report.v2.pdf?download=1.zip';
    const [sha1, md5] = [digest('sha1', url), digest('md5', url)];
    expect(dumpNames(url, 5, {})).toEqual({
      key: `org_example_www_${sha1}_5`,
      path: `${md5[0]}${md5[8]}/${md5[16]}${md5[24]}/${md5}_report.v2.pdf`,
    });
    expect(dumpNames(url, 5, { epochFilename: true, gzip: true, keyPrefix: 'p', extension: '.cbor' })).toEqual({
      key: `p-org_example_www_${sha1}_5`,
      path: `org/example/www/${sha1}/5.cbor.gz`,
    });
  });

  it.each([
    ['', '_.html'],
    ['end.', '_end.html'],
    ['a b~c.tx!', '_a_20b_c.tx_'],
    [`${'n'.repeat(40)}.properties`, `_${'n'.repeat(32)}.prope`],
  ])('for /%s end in %s', (name, end) => {
    expect(dumpNames(`http://example.com/${name}`, 0, {}).path.slice(38)).toBe(end);
  });
});

describe.skipIf(lacksCbor2)('records, read by cbor2', () => {
  it('have the fields of the schema, in order', () => {
    const client = { hostname: 'box', address: '192.0.2.1', contactName: 'bot', contactEmail: 'bot@example.com' };
    const record = recordOf(page, { client });
    const { url, fetchedAt } = page.exchange;
    const expected = {
      url,
      timestamp: '1709209845678',
      request: {
        method: 'GET',
        client: {
          hostname: 'box',
          address: '192.0.2.1',
          software: record.request.client.software,
          robots: 'classic',
          contact: { name: 'bot', email: 'bot@example.com' },
        },
        headers: { Host: 'example.com', 'User-Agent': 'Dragline' },
        body: null,
      },
      response: {
        status: '200',
        server: { hostname: 'example.com', address: '192.0.2.7' },
        headers: { 'Content-Type': 'text/html; charset=utf-8' },
        body: '<title>Café</title><p>Hello',
      },
      key: `com_example_${digest('sha1', url)}_${fetchedAt}`,
      imported: String(importedAt),
    };
    expect(JSON.stringify(record, null, 1)).toBe(JSON.stringify(expected, null, 1));
    expect(record.request.client.software).toMatch(/^Dragline\/\d/);
  });

  it('hold binary bodies as bytes and text in its own charset', () => {
    expect(recordOf(image, { gzip: true }).response.body).toEqual({ hex: png.toString('hex') });
    const exchange = sampleExchange({
      headers: [['Content-Type', 'text/plain; charset=windows-1251']],
      payload: Buffer.of(0xe4, 0xe0),
    });
    expect(recordOf({ exchange }).response.body).toBe('да');
  });

  it('keep a payload that cannot be unpacked', () => {
    const payload = Buffer.concat([gzipSync('x').subarray(0, 10), Buffer.alloc(20, 0xff)]);
    const { report, outputDir } = dump([{ exchange: { ...image.exchange, payload } }]);
    expect(report.undecoded).toBe(1);
    expect(Object.values(readDump(outputDir))[0].response.body).toEqual({ hex: payload.toString('hex') });
  });

  it('join repeated headers in a map and keep them in a list', () => {
    const headers = [
      ['Vary', 'a'],
      ['vary', 'b'],
      ['constructor', 'Ã©'],
      ['Date', 'Thu, 01 Jan 1970 00:00:01 GMT'],
    ];
    const entry = { exchange: sampleExchange({ headers }) };
    expect(Object.entries(recordOf(entry).response.headers)).toEqual([
      ['Vary', 'a, b'],
      ['constructor', 'é'],
      headers[3],
    ]);
    expect(recordOf(entry, { jsonArray: true, simpleDateFormat: true }).response.headers).toEqual([
      headers[0],
      headers[1],
      ['constructor', 'é'],
      ['Date', '1000'],
    ]);
  });

  it('list at most 5,000 inlinks', () => {
    const inlinks = Array.from({ length: 5001 }, (_, index) => `http://example.com/${index}`);
    expect(recordOf({ ...page, inlinks }).inlinks).toEqual(inlinks.slice(0, 5000));
  });

  it('can be JSON text, with binary bodies in Base64', () => {
    expect(JSON.parse(recordOf(page, { jsonInCbor: true }))).toEqual(recordOf(page));
    expect(JSON.parse(recordOf(image, { jsonInCbor: true })).response).toMatchObject({
      body: png.toString('base64'),
      bodyEncoding: 'base64',
    });
  });

  it('are the same in a tar.gz as in a folder', () => {
    const large = {
      exchange: sampleExchange({
        url: `http://${'long.'.repeat(40)}example/`,
        payload: Buffer.alloc(1_200_000, 'text '),
      }),
    };
    const entries = [page, large, image];
    const { outputDir } = dump(entries, { tarGz: true, epochFilename: true });
    dump([], { tarGz: true, outputDir });
    expect(readdirSync(outputDir).sort()).toEqual(['202501021504-1.tar.gz', '202501021504.tar.gz']);
    const unpacked = scratch.path();
    mkdirSync(unpacked);
    execFileSync('tar', ['-xzf', join(outputDir, '202501021504.tar.gz'), '-C', unpacked]);
    expect(readDump(unpacked)).toEqual(readDump(dump(entries, { epochFilename: true }).outputDir));
  });
});

describe('the report', () => {
  const one = (mimeType) => ({ mimeType, count: 1 });

  it('counts by resolved type, and lists what passed only with a filter', () => {
    const total = [one('image/png'), one('text/html')];
    expect(dump([page, image]).report.counts).toEqual({ total });
    expect(dump([page, image], { mimeTypes: ['image/png', 'text'] }).report).toMatchObject({
      counts: { total, filtered: [one('image/png')] },
      written: 1,
    });
  });

  it('names files that were left alone, and merges across writers', () => {
    const { outputDir, report } = dump([page], { mimeTypes: ['text/html'] });
    const { path } = dumpNames(page.exchange.url, 0, {});
    writeFileSync(join(outputDir, path), 'mine');
    expect(mergeDumpReports([report, dump([page, image], { outputDir, mimeTypes: ['text/html'] }).report])).toEqual({
      counts: { total: [one('image/png'), { mimeType: 'text/html', count: 2 }], filtered: [one('text/html')] },
      written: 1,
      leftAlone: 1,
      leftAlonePaths: [path],
      undecoded: 0,
    });
    expect(readFileSync(join(outputDir, path), 'utf8')).toBe('mine');
  });
});

it('rolls WARC files over by size', async () => {
  const { outputDir } = dump([image, image, image], { warc: true, warcSize: 10_000 });
  const paths = readdirSync(outputDir)
    .sort()
    .map((name) => join(outputDir, name));
  const files = await Promise.all(paths.map(readWithWarcio));
  expect(files.map((records) => records.map(({ type }) => type).join())).toEqual([
    'warcinfo,request,response,request,response',
    'warcinfo,request,response',
  ]);
  expect(files[1][2].content).toEqual(png);
  expect(statSync(paths[0]).size).toBeLessThanOrEqual(10_000);
});

it.each(['warc', 'tarGz'])('gives an unfinished %s file no final name', (format) => {
  const outputDir = scratch.path();
  const writer = createDumpWriter({ outputDir, [format]: true });
  writer.write(page);
  expect(readdirSync(outputDir)).toEqual([expect.stringMatching(/^\..*\.partial$/)]);
  writer.abort();
  expect(readdirSync(outputDir)).toEqual([]);
});

it('names the cause of bad options and of a folder that cannot be made', () => {
  for (const options of [{ extension: '../x' }, { warcSize: 0 }, { warc: true, tarGz: true }, { outputDir: '' }]) {
    expect(() => dump([], options)).toThrow(UsageError);
  }
  expect(() => dump([], { outputDir: scratch.file('', []) })).toThrow(/^Cannot write the dump to .* is not a folder/);
});
