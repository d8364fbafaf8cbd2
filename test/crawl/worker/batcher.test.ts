import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { Batcher } from '../../../src/crawl/worker/batcher.js';
import { readDocument, readExchange } from '../../../src/storage/segments/captures.js';
import { LocalSegments } from '../../../src/storage/segments/local.js';
import { unpackBatch } from '../../../src/storage/store/crawl-store.js';
import { sampleDocument, sampleExchange } from '../../formats/warc/samples.js';
import { scratch } from '../../support/cli.js';

function openBatcher() {
  const segments = new LocalSegments(scratch());
  const captures = [];
  const batcher = new Batcher(segments, {
    openSegment: async () => 1,
    deliver: (packed) => void captures.push(...unpackBatch(packed).captures),
  });
  const payloads = [];
  return {
    batcher,
    record(payload, headers = []) {
      const id = payloads.push(payload) - 1;
      const document = id % 3 === 0 ? undefined : sampleDocument({ text: `text ${id}` });
      batcher.record(id, { exchange: sampleExchange({ payload, headers }), document });
    },
    async expectAllStored() {
      await batcher.close();
      expect(captures.map(({ urlId }) => urlId)).toEqual([...payloads.keys()]);
      for (const [id, capture] of captures.entries()) {
        expect(payloads[id].equals((await readExchange(segments, capture)).payload)).toBe(true);
        if (id % 3 === 0) expect(capture.documentBytes).toBe(0);
        else expect((await readDocument(segments, capture)).text).toBe(`text ${id}`);
      }
      await segments.close();
    },
  };
}

const prose = (bytes) => Buffer.alloc(bytes, `some words ${bytes} `);

test('stores every record whole, whatever its size and while earlier batches are being written', async () => {
  const { batcher, record, expectAllStored } = openBatcher();
  for (let batch = 0; batch < 4; batch++) {
    for (const bytes of [0, 100, 70_000, (1 << 20) - 900, 1 << 20, 3 << 20, 300_000]) {
      record(prose(bytes));
      record(randomBytes(bytes));
      record(randomBytes(bytes), [['Content-Encoding', 'gzip']]);
    }
    const flushed = batcher.flush();
    // The next batch then reuses the memory of those before it.
    if (batch === 1) await flushed;
  }
  await expectAllStored();
});
