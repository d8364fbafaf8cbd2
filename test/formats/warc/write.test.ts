import { describe, expect, it } from 'vitest';
import { DOCUMENT_MEDIA_TYPE } from '../../../src/formats/warc/document-block.js';
import { memberOf } from '../../../src/formats/warc/gzip.js';
import { decodeDocument, decodeDocumentText, decodeExchange, decodeRecord } from '../../../src/formats/warc/read.js';
import { encodeRecord, newRecordId } from '../../../src/formats/warc/record.js';
import { payloadDigest, plainRendering } from '../../../src/formats/warc/write.js';
import { DraglineError } from '../../../src/model/errors.js';
import { capture, encodeCapture, sampleDocument, sampleExchange } from './samples.js';

const storedDocument = (block: string) =>
  encodeRecord({ 'WARC-Type': 'metadata', 'Content-Type': DOCUMENT_MEDIA_TYPE }, [block]);

describe('captures', () => {
  it('digests as other archives do', () => {
    expect(payloadDigest(new Uint8Array())).toBe('sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ');
  });

  it('ties the request and the document to the response', () => {
    const { request, response, document } = capture(sampleExchange(), sampleDocument());
    const id = decodeRecord(response).fields.get('warc-record-id');
    expect(id).toMatch(/^<urn:uuid:[\da-f-]{36}>$/);
    expect(decodeRecord(request).fields.get('warc-concurrent-to')).toBe(id);
    expect(decodeRecord(document).fields.get('warc-concurrent-to')).toBe(id);
    expect(decodeRecord(request).block.toString()).toMatch(/^GET \/docs\/a.html\?x=1 HTTP\/1.1\r\nHost: /);
  });

  it.each([
    ['https://example.com/a?', '/a?'],
    ['https://example.com/a?#b', '/a?'],
    ['https://example.com/a#b?', '/a'],
    ['https://user@example.com', '/'],
    ['dns:example.com', '/'],
  ])('stores the request for %s as it was sent', (url, target) => {
    const { request } = capture(sampleExchange({ url }));
    expect(decodeRecord(request).block.toString().split('\r\n')[0]).toBe(`GET ${target} HTTP/1.1`);
  });

  it.each([
    ['Transfer-Encoding', 'chunked'],
    ['Content-Length', '99999'],
  ])('stores %s: %s under another name, and gives it back', (name, value) => {
    const exchange = sampleExchange({ headers: [[name, value]], truncated: 'length' });
    const { request, response } = capture(exchange);
    expect(decodeRecord(response).block.toString()).toContain(`OK\r\nX-Dragline-Original-${name}: ${value}\r\n\r\n`);
    expect(decodeExchange(response, request)).toEqual(exchange);
  });

  it.each([
    [304, 'server-not-modified'],
    [200, 'identical-payload-digest'],
  ])('writes a %i as a revisit with no payload', (status, profile) => {
    const revisitOf = { url: 'https://example.com/first', fetchedAt: 1000, digest: 'sha1:EARLIER' };
    const { response } = encodeCapture({ exchange: sampleExchange({ status }), digest: 'sha1:NOW', revisitOf });
    expect(Object.fromEntries(decodeRecord(response).fields)).toMatchObject({
      'warc-type': 'revisit',
      'warc-profile': `http://netpreserve.org/warc/1.1/revisit/${profile}`,
      'warc-payload-digest': 'sha1:EARLIER',
      'warc-refers-to-target-uri': revisitOf.url,
      'warc-refers-to-date': '1970-01-01T00:00:01.000Z',
    });
    expect(decodeExchange(response)).toMatchObject({ status, payload: Buffer.alloc(0) });
  });

  it('writes HTTP/2 with a status line that every reader knows', () => {
    const exchange = sampleExchange({ protocol: 'HTTP/2', statusText: '' });
    const { request, response } = capture(exchange);
    expect(decodeRecord(response).block.toString()).toMatch(/^HTTP\/1.1 200 \r\n/);
    expect(decodeExchange(response, request)).toEqual(exchange);
  });

  it('keeps a rendering as UTF-8 HTML', () => {
    const record = decodeRecord(memberOf(plainRendering('https://example.com/', 0, '<p>é')));
    expect([record.type, record.block.toString()]).toEqual(['conversion', '<p>é']);
  });
});

describe('stored documents', () => {
  it('come back whole, or without their links', () => {
    const member = capture(sampleExchange(), sampleDocument()).document;
    const { links: _, ...text } = sampleDocument();
    expect(decodeDocument(member)).toEqual(sampleDocument());
    expect(decodeDocumentText(member)).toEqual(text);
  });

  it('keep the layout of version 1', () => {
    expect(decodeDocument(storedDocument('{"version":1,"title":"T"}\n[["u","t","a",3]]\none\n"two"'))).toEqual({
      extraction: '0',
      title: 'T',
      content: 'one\n"two"',
      outline: [],
      links: [{ url: 'u', text: 't', via: 'a', nofollow: true, guess: true }],
      text: 'one\n"two"',
    });
  });

  it('refuse a later version, damage and another kind of record', () => {
    expect(() => decodeDocument(storedDocument('{"version":2}\n[]\n'))).toThrow(/version 2/);
    for (const block of ['', 'null\n[]\n', '{\n[]\n', '{"version":1}\n[1]\n']) {
      expect(() => decodeDocument(storedDocument(block))).toThrow(DraglineError);
    }
    expect(() => decodeDocument(capture(sampleExchange()).response)).toThrow(/expected a metadata record/);
  });
});

it('gives each record a UUID of its own, past the end of a series', () => {
  const ids = Array.from({ length: 20_000 }, newRecordId);
  expect(new Set(ids).size).toBe(ids.length);
  const uuid = /^<urn:uuid:[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}>$/;
  expect(ids.filter((id) => !uuid.test(id))).toEqual([]);
});
