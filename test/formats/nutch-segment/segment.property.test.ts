import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findNutchSegments, readNutchSegment } from '../../../src/formats/nutch-segment/segment.js';
import { propertyRuns } from '../../support/property.js';
import { collect, damageOf, exchangesOf, scratchFolder } from '../warc/files.js';
import { contentFile, writeSegment } from './writer.js';

const scratch = scratchFolder();
const read = (content) => collect(readNutchSegment(findNutchSegments(writeSegment(scratch.path(), { content }))[0]));
const pagesOf = (items) => exchangesOf(items).map(({ url, payload }) => ({ url, body: payload }));
const compression = fc.constantFrom('none', 'record', 'block');
const anyPages = fc.array(
  fc.record(
    {
      url: fc.nat(300).map((length) => `http://example.com/${'é'.repeat(length)}`),
      body: fc.uint8Array({ maxLength: 400, size: 'max' }).map((bytes) => Buffer.from(bytes)),
    },
    { noNullPrototype: true },
  ),
  { minLength: 1, maxLength: 7 },
);

it('reads every record under each kind of compression', async () => {
  await fc.assert(
    fc.asyncProperty(anyPages, compression, async (pages, compression) => {
      const items = await read(contentFile(pages, { compression }));
      expect([pagesOf(items), damageOf(items)]).toEqual([pages, []]);
    }),
    propertyRuns(40),
  );
});

it('gives up the records before a cut, and reports the cut', async () => {
  await fc.assert(
    fc.asyncProperty(anyPages, fc.nat(), async (pages, place) => {
      const parts = contentFile(pages.slice(0, 3));
      const last = parts.pop();
      const items = await read([...parts, last.subarray(0, 1 + (place % (last.length - 1)))]);
      expect(pagesOf(items)).toEqual(pages.slice(0, parts.length - 1));
      expect(damageOf(items)).toMatchObject([{ offset: Buffer.concat(parts).length }]);
    }),
    propertyRuns(40),
  );
});

it('loses only the record whose length or value was spoilt', async () => {
  await fc.assert(
    fc.asyncProperty(anyPages, fc.nat(), fc.constantFrom(0, 1, 4, 7, 8, -30), async (pages, pick, place) => {
      const parts = contentFile(pages);
      const index = pick % pages.length;
      const record = parts[index + 1];
      record[(record.length + place) % record.length] ^= 0xff;
      const items = await read(parts);
      expect(pagesOf(items)).toEqual(pages.toSpliced(index, 1));
      expect(damageOf(items)).toHaveLength(1);
    }),
    propertyRuns(60),
  );
});

it('ends without throwing whatever bytes are changed', async () => {
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(anyPages, compression, changes, async (pages, compression, changes) => {
      const file = Buffer.concat(contentFile(pages, { compression }));
      for (const [place, byte] of changes) file[place % file.length] = byte;
      const items = await read([file]);
      expect(exchangesOf(items).length === pages.length || damageOf(items).length > 0).toBe(true);
    }),
    propertyRuns(100),
  );
});
