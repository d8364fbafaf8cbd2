import { execFile, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { WARCRecord } from 'warcio';
import { WARCSerializer } from 'warcio/node';
import { memberOf } from '../../../src/formats/warc/gzip.js';
import { readWarcExchanges, scanWarc } from '../../../src/formats/warc/scan.js';
import { encodeWarcinfo, plainRendering } from '../../../src/formats/warc/write.js';
import { collect, damageOf, exchangesOf, readWithWarcio, scratchFolder } from './files.js';
import { capture, sampleDocument, sampleExchange } from './samples.js';

const scratch = scratchFolder();
const read = (parts, name = '.warc.gz') => collect(readWarcExchanges(scratch.file(name, parts)));
const plainRecord = (fields: string, block: string, length = block.length) =>
  Buffer.from(
    `WARC/1.0\r\n${fields}\r\nWARC-Date: 2020-01-01T00:00:00Z\r\nContent-Length: ${length}\r\n\r\n${block}\r\n\r\n`,
  );
const plainResponse = (block: string, length?: number) =>
  plainRecord('WARC-Type: response\r\nWARC-Target-URI: <http://example.com/>', block, length);
const OK = 'HTTP/1.1 200 OK\r\n\r\nfine';

describe('with other tools', () => {
  it('warcio reads what we write', async () => {
    const body = Buffer.from('<p>Hello</p>'.repeat(500));
    const headers = [
      ['Transfer-Encoding', 'chunked'],
      ['Content-Encoding', 'gzip'],
    ] as const;
    const first = capture(sampleExchange({ headers, payload: gzipSync(body) }), sampleDocument());
    const large = randomBytes(1_100_000);
    const members = [encodeWarcinfo('a.warc.gz'), first.request, first.response, first.document];
    members.push(
      memberOf(plainRendering('https://example.com/', 0, '<p>')),
      capture(sampleExchange({ payload: large })).response,
    );
    const records = await readWithWarcio(scratch.file('.warc.gz', members));
    expect(records.map(({ type }) => type)).toEqual([
      'warcinfo',
      'request',
      'response',
      'metadata',
      'conversion',
      'response',
    ]);
    expect(records[2].content).toEqual(body);
    expect(records[5].content.equals(large)).toBe(true);
  });

  it.each([true, false])('we read what warcio writes (gzip: %s)', async (gzip) => {
    const common = { url: 'http://example.com/', date: '2020-01-01T00:00:00Z' };
    const response = WARCRecord.create({ ...common, type: 'response', httpHeaders: { A: 'b' } }, [Buffer.from('body')]);
    const request = WARCRecord.create(
      { ...common, type: 'request', statusline: 'POST / HTTP/1.1', httpHeaders: { C: 'd' } },
      [],
    );
    const parts = [
      await WARCSerializer.serialize(response, { gzip }),
      await WARCSerializer.serialize(request, { gzip }),
    ];
    expect(await read(parts, '.warc')).toMatchObject([
      {
        exchange: { method: 'POST', requestHeaders: [['C', 'd']], headers: [['A', 'b']], payload: Buffer.from('body') },
      },
    ]);
  });

  it.skipIf(spawnSync('wget', ['--version']).error && !process.env.CI)('we read what wget writes', async () => {
    const server = createServer((_, response) => response.write('first, ', () => response.end('second')));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}/page`;
    const path = scratch.path();
    const flags = ['-q', '--no-config', '--no-proxy', '-O', scratch.path(), `--warc-file=${path}`, url];
    await promisify(execFile)('wget', flags).finally(() => server.close());
    const items = await collect(readWarcExchanges(`${path}.warc.gz`));
    expect(items).toMatchObject([{ exchange: { url, address: '127.0.0.1', payload: Buffer.from('first, second') } }]);
    expect(items[0].exchange.requestHeaders).toContainEqual(['Accept', '*/*']);
  });
});

describe('sloppy files', () => {
  it.each([
    ['chunks with extensions', 'Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n1 \r\nc\r\n0\r\nA: b\r\n\r\n', 'abc'],
    ['a cut chunk', 'Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n9\r\ncd', 'abcd'],
    ['a chunked header over a plain body', 'Transfer-Encoding: chunked\r\n\r\n<p>\nhello', '<p>\nhello'],
    ['bare line feeds and folding', 'A: b\n c\n\nbody', 'body'],
  ])('reads %s', async (_, rest, body) => {
    const [{ exchange }] = await read(
      [plainResponse(`HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n${rest}`)],
      '.warc',
    );
    expect([exchange.url, exchange.status, exchange.payload.toString()]).toEqual(['http://example.com/', 200, body]);
  });

  it.each([3, 40, 4000, 1e12])('loses only the record that wrongly claims %i bytes', async (length) => {
    const records = [plainResponse(OK), plainResponse(OK, length), plainResponse(OK)];
    for (const parts of [records, records.map((record) => gzipSync(record))]) {
      const items = await read(parts);
      expect(exchangesOf(items)).toHaveLength(2);
      expect(damageOf(items)).toMatchObject([{ offset: parts[0].length }]);
    }
  });

  it('skips records that are not HTTP, and reports a response that is not', async () => {
    const dns = plainRecord('WARC-Type: response\r\nWARC-Target-URI: dns:example.com', '1 IN A');
    expect(await read([dns, plainResponse('nonsense')])).toMatchObject([
      { damage: { offset: dns.length, message: 'the response has no HTTP status line' } },
    ]);
  });

  it('names the cause for a file that is missing or of another kind', async () => {
    await expect(collect(scanWarc(scratch.path()))).rejects.toThrow(/cannot read .*ENOENT/);
    expect(await read([Buffer.from('<html>')], '.html')).toMatchObject([
      { damage: { message: 'no WARC record starts here' } },
    ]);
  });
});

describe('members too large to inflate at once', () => {
  const payloads = [randomBytes(1_500_000), Buffer.alloc(9 << 20), Buffer.from('small')];
  const members = payloads.map((payload) => capture(sampleExchange({ payload })).response);
  const matches = (items) =>
    exchangesOf(items).map(({ payload }) => payloads.findIndex((known) => known.equals(payload)));

  it('have their offsets', async () => {
    const items = await collect(scanWarc(scratch.file('.warc.gz', members)));
    expect(items.map(({ offset }) => offset)).toEqual([0, members[0].length, members[0].length + members[1].length]);
  });

  it('are withheld when their checksum is wrong', async () => {
    const spoilt = Buffer.from(members[0]);
    spoilt[700_000] ^= 1;
    const items = await read([spoilt, members[1], members[2]]);
    expect([matches(items), damageOf(items).length]).toEqual([[1, 2], 1]);
  });

  it('give up their records up to a cut', async () => {
    const whole = gzipSync(gunzipSync(Buffer.concat([members[2], members[1], members[0]])), { level: 1 });
    expect(matches(await read([whole]))).toEqual([2, 1, 0]);
    const items = await read([whole.subarray(0, -100_000)]);
    expect([matches(items), damageOf(items).length]).toEqual([[2, 1], 1]);
  });
});
