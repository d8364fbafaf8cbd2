import zlib from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeContent } from '../../../src/formats/media/content-coding.js';
import { propertyRuns } from '../../support/property.js';

const brotli = (bytes: Buffer) =>
  zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } });
const codings = fc.constantFrom(
  ['gzip', zlib.gzipSync],
  ['deflate', zlib.deflateSync],
  ['deflate', zlib.deflateRawSync],
  ['br', brotli],
);
const bodies = fc
  .tuple(fc.uint8Array({ maxLength: 200 }), fc.integer({ min: 1, max: 50 }))
  .map(([bytes, times]) => Buffer.concat(Array(times).fill(bytes)));

it('gives exactly the first maxBytes of any body', () => {
  const property = fc.property(codings, bodies, fc.nat(400), ([label, pack], body, maxBytes) => {
    const result = decodeContent(pack(body), label, maxBytes);
    expect(result).toMatchObject({ capped: body.length > maxBytes, whole: body.length <= maxBytes });
    expect(body.subarray(0, maxBytes).equals(result.body)).toBe(true);
  });
  fc.assert(property, propertyRuns(500));
});

it('neither throws nor passes the limit on damaged data', () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  const property = fc.property(codings, bodies, edits, fc.nat(400), ([label, pack], body, changes, maxBytes) => {
    const payload = pack(body);
    for (const [at, byte] of changes) payload[at % payload.length] = byte;
    const result = decodeContent(payload, label, maxBytes);
    expect('error' in result || result.body.length <= maxBytes).toBe(true);
  });
  fc.assert(property, propertyRuns(500));
});
