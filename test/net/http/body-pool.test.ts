import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BodyBuffer } from '../../../src/net/http/body-buffer.js';
import { BodyPool } from '../../../src/net/http/body-pool.js';
import { propertyRuns } from '../../support/property.js';

test('lends memory again only once, however often it is given back', () => {
  const pool = new BodyPool();
  const first = pool.take(5000);
  pool.giveBack(first.subarray(0, 5000));
  pool.giveBack(first);
  expect(pool.take(8192)).toBe(first);
  expect(pool.take(8192).buffer).not.toBe(first.buffer);
});

test('leaves memory from elsewhere alone', () => {
  const pool = new BodyPool();
  const foreign = Buffer.alloc(8192);
  pool.giveBack(foreign);
  expect(pool.take(8192).buffer).not.toBe(foreign.buffer);
});

test('keeps a little memory of each size, whatever came before, and no large body', () => {
  const pool = new BodyPool();
  const takeMany = (bytes) => Array.from({ length: 20 }, () => pool.take(bytes));
  const reused = (bytes) => {
    const lent = new Set(takeMany(bytes));
    for (const buffer of lent) pool.giveBack(buffer);
    return takeMany(bytes).filter((buffer) => lent.has(buffer)).length;
  };
  expect([reused(2 ** 20 + 1), reused(2 ** 20), reused(50_000)]).toEqual([0, 2, 20]);
});

test('bodies that grow side by side keep their own bytes, within the cap', () => {
  const MAX_BYTES = 1_500_000;
  const length = fc.oneof(fc.nat(10), fc.nat(20_000), fc.nat(700_000));
  const step = fc.record({ place: fc.nat(2), length, stated: fc.option(length), ends: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
      const pool = new BodyPool();
      const open = [];
      for (const [i, { place, length, stated, ends }] of steps.entries()) {
        open[place] ??= { body: new BodyBuffer(MAX_BYTES, stated, pool), pieces: [] };
        const { body, pieces } = open[place];
        pieces.push(Buffer.alloc(length, i + 1));
        body.append(pieces.at(-1));
        if (!ends) continue;
        expect(body.bytes().equals(Buffer.concat(pieces).subarray(0, MAX_BYTES))).toBe(true);
        pool.giveBack(body.bytes());
        open[place] = undefined;
      }
    }),
    propertyRuns(60),
  );
});
