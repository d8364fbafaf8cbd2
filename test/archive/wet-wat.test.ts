import { expect, it } from 'vitest';
import { encodeWat } from '../../src/archive/wat.js';
import { encodeWet } from '../../src/archive/wet.js';
import { decodeRecord } from '../../src/warc/read.js';
import { payloadDigest } from '../../src/warc/write.js';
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
const container = { fileName: 'a.warc.gz', offset: 70, length: response.length };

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
  const [record] = await readWithWarcio(encodeWat({ record: source, document, container }));
  expect([record.type, record.field('WARC-Refers-To')]).toEqual(['metadata', id]);
  const { Container, Envelope } = JSON.parse(record.content);
  expect(Container).toMatchObject({ Filename: 'a.warc.gz', Offset: '70' });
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
        Metas: [{ name: 'description' }, { name: 'keywords' }, { name: 'author', content: 'Ann' }],
      },
      Links: [
        { path: 'A@/href', url: 'https://example.com/b', text: 'B' },
        { path: 'IFRAME@/src', url: 'https://example.com/c', rel: 'nofollow' },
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
