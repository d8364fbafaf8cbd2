import { constants, gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gunzipMember, gzipMember } from '../../../src/formats/warc/gzip.js';
import { Inflater } from '../../../src/formats/warc/inflate.js';
import { propertyRuns } from '../../support/property.js';

const inflater = new Inflater();

/** Each byte is half as common as the one before, which makes for long codes. */
function skewed(seed: number, length: number): Uint8Array {
  let state = seed | 1;
  return Uint8Array.from({ length }, () => {
    state = Math.imul(state, 0x2c9277b5) + 0x3c6ef35f;
    return Math.clz32(state);
  });
}

const piece = fc.oneof(
  fc.uint8Array({ maxLength: 300, size: 'max' }),
  fc.tuple(fc.string({ maxLength: 40, size: 'max' }), fc.nat(900)).map(([text, n]) => Buffer.from(text.repeat(n))),
  fc.tuple(fc.integer(), fc.nat(30_000)).map(([seed, length]) => skewed(seed, length)),
);
const content = fc
  .tuple(fc.array(piece, { minLength: 1, maxLength: 4 }), fc.array(fc.nat(), { maxLength: 6 }))
  .map(([pieces, picks]) => Buffer.concat(picks.map((pick) => pieces[pick % pieces.length])));
const { Z_DEFAULT_STRATEGY, Z_FIXED, Z_HUFFMAN_ONLY, Z_RLE } = constants;
const options = fc.record({
  level: fc.constantFrom(0, 1, 6),
  memLevel: fc.constantFrom(1, 8),
  strategy: fc.constantFrom(Z_DEFAULT_STRATEGY, Z_FIXED, Z_HUFFMAN_ONLY, Z_RLE),
});
const written = fc
  .tuple(content, fc.option(options, { freq: 3 }))
  .map(([bytes, zlib]) => ({ bytes, member: Buffer.from(zlib ? gzipSync(bytes, zlib) : gzipMember([bytes])) }));

function attempt(gunzip: (member: Buffer) => Buffer, member: Buffer): string | undefined {
  try {
    return gunzip(member).toString('latin1');
  } catch {
    return undefined;
  }
}

test('the kernel inflates what zlib and our deflater write', () => {
  const agrees = fc.property(written, ({ bytes, member }) => inflater.gunzip(member)?.equals(bytes) === true);
  fc.assert(agrees, propertyRuns(400));
});

test('a changed or shortened member is read or refused as zlib does it', () => {
  const place = fc.oneof(fc.nat(80), fc.nat(), fc.integer({ min: -12, max: -1 }));
  const agrees = fc.property(written, place, fc.nat(8), ({ member }, at, bit) => {
    const index = (at + member.length) % member.length;
    const changed = bit === 8 ? Buffer.concat([member.subarray(0, index), member.subarray(-8)]) : Buffer.from(member);
    if (bit < 8) changed[index] ^= 1 << bit;
    return attempt(gunzipMember, changed) === attempt(gunzipSync, changed);
  });
  fc.assert(agrees, propertyRuns(1000));
});

test('large members and several in a row are left to zlib, and a result is its caller’s own', () => {
  const [large, small] = [Buffer.alloc(3 << 20, 'large '), gzipMember(['small'])];
  const first = gunzipMember(small);
  expect(gunzipMember(gzipMember([large])).equals(large)).toBe(true);
  expect(String(gunzipMember(Buffer.concat([small, small])))).toBe('smallsmall');
  expect([gunzipMember(gzipMember(['other'])), first].map(String)).toEqual(['other', 'small']);
});
