import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecentDocuments } from '../../../src/storage/segments/recent-documents.js';
import { propertyRuns } from '../../support/property.js';

const RING_BYTES = 4096;
const keyOf = (urlId, fetchedAt) => ({ urlId, fetchedAt, digest: 'sha1:A' });

test('gives back what was put, or nothing, and always the latest', () => {
  const put = fc.record({ urlId: fc.constantFrom(0, 1, 2, 3, 4, 5, 6, 7, 8192), bytes: fc.nat(480) });
  const property = fc.property(fc.array(put, { maxLength: 80, size: 'max' }), (puts) => {
    const memory = RecentDocuments.allocate(RING_BYTES);
    const [writer, reader] = [new RecentDocuments(memory), new RecentDocuments(memory)];
    const known = [];
    for (const [time, { urlId, bytes }] of puts.entries()) {
      // Text that spells an earlier key must not pass for that document.
      const text = Buffer.alloc(bytes, `${puts[0].urlId} 0 sha1:A`);
      writer.put(keyOf(urlId, time), [`é${time}`, text]);
      known.push({ key: keyOf(urlId, time), block: `é${time}${text}` });
      expect(reader.get(keyOf(urlId, time))?.toString()).toBe(known.at(-1).block);
    }
    for (const { key, block } of known) expect([block, undefined]).toContain(reader.get(key)?.toString());
  });
  fc.assert(property, propertyRuns(100));
});

test('has nothing for another capture of the URL, nor a document that is too large', () => {
  const recent = new RecentDocuments(RecentDocuments.allocate(RING_BYTES));
  recent.put(keyOf(1, 5), ['small']);
  recent.put(keyOf(2, 5), ['x'.repeat(RING_BYTES)]);
  const keys = [keyOf(1, 5), keyOf(1, 6), { ...keyOf(1, 5), digest: 'sha1:B' }, keyOf(2, 5), keyOf(3, 5)];
  expect(keys.map((key) => recent.get(key)?.toString())).toEqual(['small', ...Array(4).fill(undefined)]);
});

test('neither waits nor answers after a thread has died with the lock', () => {
  const memory = RecentDocuments.allocate(RING_BYTES);
  const recent = new RecentDocuments(memory);
  recent.put(keyOf(1, 5), ['text']);
  new Int32Array(memory)[0] = 1;
  recent.put(keyOf(2, 5), ['text']);
  expect([recent.get(keyOf(1, 5)), recent.get(keyOf(2, 5))]).toEqual([undefined, undefined]);
});
