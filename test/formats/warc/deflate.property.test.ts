import { crc32, deflateRawSync, gunzipSync, inflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Deflater, MAX_DEFLATER_BYTES, STREAM_START } from '../../../src/formats/warc/deflate.js';
import { gzipMember, memberOf } from '../../../src/formats/warc/gzip.js';
import { propertyRuns } from '../../support/property.js';

function noise(length, seed) {
  let state = seed | 1;
  return Buffer.alloc(length).map(() => {
    state = Math.imul(state, 1_664_525) + 1_013_904_223;
    return state >>> 24;
  });
}

function expectRoundTrip(deflater, input) {
  deflater.input.set(input);
  expect(inflateRawSync(deflater.output.subarray(STREAM_START, deflater.deflate(input.length))).equals(input)).toBe(
    true,
  );
}

const piece = fc.oneof(
  fc.uint8Array({ maxLength: 12 }).map((bytes) => Buffer.from(bytes)),
  fc.tuple(fc.nat(40_000), fc.nat(3)).map(([length, seed]) => noise(length, seed)),
  fc.tuple(fc.nat(70_000), fc.string({ minLength: 1 })).map(([length, unit]) => Buffer.alloc(length, unit)),
);

it('writes what zlib reads, whatever came before and shaped its codes', () => {
  const inputs = fc.array(
    fc.array(piece, { maxLength: 5 }).map((pieces) => Buffer.concat(pieces)),
    { maxLength: 6 },
  );
  fc.assert(
    fc.property(inputs, (sequence) => {
      const deflater = new Deflater();
      for (const input of sequence) expectRoundTrip(deflater, input);
    }),
    propertyRuns(60),
  );
});

it('writes every length, and distances at the edge of each symbol and of the window', () => {
  const deflater = new Deflater();
  for (let length = 0; length < 530; length++) expectRoundTrip(deflater, Buffer.alloc(length, 'a'));
  for (let power = 1; power <= 65_536; power *= 2) {
    for (const gap of [power - 1, power, power + 1, 1.5 * power, 1.5 * power + 1].map(Math.floor)) {
      expectRoundTrip(
        deflater,
        Buffer.concat([Buffer.from('marker'), Buffer.alloc(Math.max(0, gap - 6)), Buffer.from('marker')]),
      );
    }
  }
});

it('has room for the largest input under the worst codes', () => {
  const deflater = new Deflater();
  for (let i = 0; i < 2; i++) expectRoundTrip(deflater, Buffer.alloc(MAX_DEFLATER_BYTES));
  expectRoundTrip(deflater, noise(MAX_DEFLATER_BYTES, 1));
});

it('shrinks text, and never lets a member grow by more than its framing', () => {
  const text = Buffer.from(
    Array.from({ length: 5000 }, (_, i) => `<li><a href="/item/${i}">Item ${i}</a></li>`).join(''),
  );
  expect(gzipMember([text]).length).toBeLessThan(text.length / 3);
  for (const input of [noise(50_000, 1), noise(MAX_DEFLATER_BYTES + 1, 2)]) {
    const member = gzipMember([input]);
    expect(member.length).toBeLessThan(input.length * 1.001 + 30);
    expect(gunzipSync(member).equals(input)).toBe(true);
  }
});

it('joins parts of any size and kind into one member, wherever the pieces end', () => {
  const nearPiece = fc.tuple(fc.nat(2), fc.integer({ min: -3, max: 900 }));
  const size = nearPiece.map(([pieces, more]) => Math.max(0, pieces * MAX_DEFLATER_BYTES + more));
  const part = fc.oneof(
    size.map((bytes) => Buffer.alloc(bytes, `some words ${bytes} `)),
    size.map((bytes) => noise(bytes, bytes)),
    size.map((bytes) => 'é'.repeat(bytes >> 1)),
  );
  const examples = [1, 2].map((pieces) => [[Buffer.alloc(pieces * MAX_DEFLATER_BYTES, 'whole pieces'), ''], false]);
  fc.assert(
    fc.property(fc.array(part, { maxLength: 4 }), fc.boolean(), (parts, isCompressed) => {
      const whole = Buffer.concat(parts.map((bytes) => Buffer.from(bytes)));
      expect(gunzipSync(memberOf({ parts, totalBytes: whole.length, isCompressed })).equals(whole)).toBe(true);
    }),
    { ...propertyRuns(30), examples },
  );
});

it('lets a block follow another that ends on any bit', () => {
  const deflater = new Deflater();
  const inputs = Array.from({ length: 200 }, (_, length) => noise(length, length));
  const blocks = inputs.map((input) => {
    deflater.input.set(input);
    return Buffer.from(deflater.output.subarray(STREAM_START, deflater.deflate(input.length, input === inputs.at(-1))));
  });
  expect(inflateRawSync(Buffer.concat(blocks)).equals(Buffer.concat(inputs))).toBe(true);
});

it('shrinks a large table about as well as zlib does, between pages that are not affected by it', () => {
  const markup = Buffer.from('<li><a href="/about/the-team">About the team, and what it does</a></li>'.repeat(3));
  const table = Buffer.from(noise(250_000, 5).join());
  const deflater = new Deflater();
  const sizeOf = (input) => {
    expectRoundTrip(deflater, input);
    return deflater.deflate(input.length);
  };
  for (let i = 0; i < 50; i++) sizeOf(markup);
  const before = sizeOf(markup);
  expect(sizeOf(table)).toBeLessThan(1.1 * deflateRawSync(table, { level: 1 }).length);
  expect(sizeOf(markup)).toBe(before);
});

it("gives zlib's checksum for every short length and for long ones, carried on from any other", () => {
  const deflater = new Deflater();
  const source = noise(MAX_DEFLATER_BYTES, 5);
  const expectChecksum = (length, earlier) => {
    const input = source.subarray(source.length - length);
    deflater.input.set(input);
    expect(deflater.checksum(length, earlier)).toBe(crc32(input, earlier));
  };
  for (let length = 0; length < 1000; length++) expectChecksum(length, 0);
  expectChecksum(MAX_DEFLATER_BYTES, 0xffffffff);
  fc.assert(fc.property(fc.nat(MAX_DEFLATER_BYTES), fc.nat(0xffffffff), expectChecksum), propertyRuns(60));
});
