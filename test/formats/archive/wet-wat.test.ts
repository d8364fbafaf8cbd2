import { crc32, gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { encodeWat } from '../../../src/formats/archive/wat.js';
import { encodeWet } from '../../../src/formats/archive/wet.js';
import { scanHtml } from '../../../src/formats/html/scan.js';
import { decodeRecord } from '../../../src/formats/warc/read.js';
import { payloadDigest } from '../../../src/formats/warc/write.js';
import { readWithWarcio } from '../warc/files.js';
import { capture, sampleDocument, sampleExchange } from '../warc/samples.js';

const exchange = sampleExchange({
  headers: [
    ['Server', 'test'],
    ['Link', 'a'],
    ['Link', 'b'],
  ],
});
const document = sampleDocument();
const { request, response } = capture(exchange);
const container = { fileName: 'a.warc.gz', offset: 70, member: response };
const html = scanHtml(
  Buffer.from(`<title>Café</title><base href="/v2/"><meta name="author" content="Ann"><meta property="og:type" content="book">
    <link rel="stylesheet" href="s.css" type="text/css"><script src="s.js"></script>
    <a href="b#top" rel="nofollow">B</a><img src="/cat.png" alt="A cat"><iframe src="//example.org/c"></iframe>`),
  { assets: true },
);

it('writes the title and text as a WET record', async () => {
  const [record] = await readWithWarcio(encodeWet({ ...exchange, document, refersTo: '<urn:uuid:1>' }));
  expect([record.type, record.url, record.content.toString()]).toEqual([
    'conversion',
    exchange.url,
    `Café\n${document.text}\n`,
  ]);
  expect(['WARC-Refers-To', 'Content-Type', 'WARC-Block-Digest'].map(record.field)).toEqual([
    '<urn:uuid:1>',
    'text/plain',
    payloadDigest(record.content),
  ]);
});

it('describes a response and its links as a WAT record', async () => {
  const source = decodeRecord(response);
  const id = source.fields.get('warc-record-id');
  const [record] = await readWithWarcio(encodeWat({ record: source, html, container }));
  expect([record.type, record.field('WARC-Refers-To')]).toEqual(['metadata', id]);
  const { Container, Envelope } = JSON.parse(record.content);
  expect(Container).toMatchObject({ Filename: 'a.warc.gz', Offset: '70' });
  const inflated = gunzipSync(response);
  expect(Container['Gzip-Metadata']).toMatchObject({
    'Inflated-CRC': String(crc32(inflated) | 0),
    'Inflated-Length': String(inflated.length),
  });
  expect(Envelope['WARC-Header-Length']).toBe(String(inflated.indexOf('HTTP/1.1 200')));
  expect(Envelope['WARC-Header-Metadata']).toMatchObject({
    'WARC-Type': 'response',
    'WARC-Target-URI': exchange.url,
    'WARC-Record-ID': id,
    'WARC-IP-Address': exchange.address,
  });
  expect(Envelope['Payload-Metadata']['HTTP-Response-Metadata']).toMatchObject({
    'Response-Message': { Version: 'HTTP/1.1', Status: '200', Reason: 'OK' },
    Headers: { Server: 'test', Link: ['a', 'b'] },
    'Entity-Length': String(exchange.payload.length),
    'HTML-Metadata': {
      Head: {
        Title: 'Café',
        Metas: [
          { name: 'author', content: 'Ann' },
          { property: 'og:type', content: 'book' },
        ],
        Link: [{ path: 'LINK@/href', url: 'https://example.com/v2/s.css', rel: 'stylesheet', type: 'text/css' }],
        Scripts: [{ path: 'SCRIPT@/src', url: 'https://example.com/v2/s.js' }],
      },
      Links: [
        { path: 'A@/href', url: 'https://example.com/v2/b#top', text: 'B', rel: 'nofollow' },
        { path: 'IMG@/src', url: 'https://example.com/cat.png', alt: 'A cat' },
        { path: 'IFRAME@/src', url: 'https://example.org/c' },
      ],
    },
  });
});

it('describes a request as a WAT record', async () => {
  const [record] = await readWithWarcio(encodeWat({ record: decodeRecord(request), container }));
  expect(JSON.parse(record.content).Envelope['Payload-Metadata']['HTTP-Request-Metadata']).toMatchObject({
    'Request-Message': { Method: 'GET', Path: '/docs/a.html?x=1', Version: 'HTTP/1.1' },
    Headers: { Host: 'example.com' },
  });
});
