import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readWarcExchanges, scanWarc } from '../../../src/formats/warc/scan.js';
import { propertyRuns } from '../../support/property.js';
import { collect, damageOf, exchangesOf, scratchFolder } from './files.js';
import { anyExchange, capture } from './samples.js';

const scratch = scratchFolder();
const exchanges = fc.array(anyExchange, { minLength: 1, maxLength: 5 });
const read = (parts, name = '.warc.gz') => collect(readWarcExchanges(scratch.file(name, parts)));
const withoutRequest = (exchange) => ({ ...exchange, requestHeaders: [] });

it('pairs requests with responses in either order, however the file is compressed', async () => {
  await fc.assert(
    fc.asyncProperty(
      exchanges,
      fc.boolean(),
      fc.integer({ min: 40, max: 900 }),
      async (all, requestFirst, blockBytes) => {
        const members = all
          .map((exchange) => capture(exchange))
          .flatMap(({ request, response }) => (requestFirst ? [request, response] : [response, request]));
        const plain = gunzipSync(Buffer.concat(members));
        const blocks = Array.from({ length: Math.ceil(plain.length / blockBytes) }, (_, index) =>
          gzipSync(plain.subarray(index * blockBytes, (index + 1) * blockBytes)),
        );
        for (const parts of [members, [plain], [gzipSync(plain)], blocks]) {
          expect(await read(parts)).toEqual(all.map((exchange) => ({ exchange })));
        }
      },
    ),
    propertyRuns(30),
  );
});

it('gives the place of each record', async () => {
  await fc.assert(
    fc.asyncProperty(exchanges, fc.boolean(), async (all, plain) => {
      const parts = all
        .map((exchange) => capture(exchange).response)
        .map((member) => (plain ? gunzipSync(member) : member));
      const bytes = Buffer.concat(parts);
      const items = await collect(scanWarc(scratch.file('.warc', parts)));
      expect(items.map(({ offset }, index) => bytes.subarray(offset, items[index + 1]?.offset))).toEqual(parts);
    }),
    propertyRuns(30),
  );
});

it('loses only the record that was cut, and says where', async () => {
  await fc.assert(
    fc.asyncProperty(exchanges, fc.nat(), fc.nat(), fc.boolean(), async (all, pick, place, plain) => {
      const parts = all
        .map((exchange) => capture(exchange).response)
        .map((member) => (plain ? gunzipSync(member) : member));
      const index = pick % parts.length;
      parts[index] = parts[index].subarray(0, 1 + (place % (parts[index].length - 5)));
      const items = await read(parts, plain ? '.warc' : '.warc.gz');
      // A plain file has no checksum, so a block can be filled up by chance from the start of the next record.
      fc.pre(!plain || damageOf(items).length > 0);
      expect(damageOf(items)[0].offset).toBe(Buffer.concat(parts.slice(0, index)).length);
      expect(exchangesOf(items)).toEqual(all.toSpliced(index, 1).map(withoutRequest));
    }),
    propertyRuns(120),
  );
});

it('never gives out a changed record from a gzip file', async () => {
  await fc.assert(
    fc.asyncProperty(
      exchanges,
      fc.nat(),
      fc.nat(),
      fc.integer({ min: 1, max: 255 }),
      async (all, pick, place, mask) => {
        const parts = all.map((exchange) => Buffer.from(capture(exchange).response));
        const index = pick % parts.length;
        parts[index][place % parts[index].length] ^= mask;
        const items = await read(parts);
        expect(exchangesOf(items)).toEqual(
          (damageOf(items).length ? all.toSpliced(index, 1) : all).map(withoutRequest),
        );
      },
    ),
    propertyRuns(120),
  );
});
