import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startCompressor } from '../../../dist/crawl/worker/compressor.js';
import { Batcher } from '../../../src/crawl/worker/batcher.js';
import { SharedBlocks } from '../../../src/crawl/worker/shared-blocks.js';
import { SpareCore } from '../../../src/crawl/worker/spare-core.js';
import { BLOCK_BYTES, gzipBlock } from '../../../src/formats/warc/gzip-block.js';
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
    captures,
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

test('stores every record whole while compression moves to another thread and back', async () => {
  const { batcher, record, expectAllStored } = openBatcher();
  let blocks = 0;
  const spareCore = new SpareCore(batcher, async () => {
    const { gzipBlock, ...rest } = await startCompressor();
    return { ...rest, gzipBlock: (block, entries) => gzipBlock(block, entries).finally(() => blocks++) };
  });
  const recordAllKinds = () => {
    for (const bytes of [0, 100, 70_000, BLOCK_BYTES - 900, BLOCK_BYTES, 5 * BLOCK_BYTES, 300_000]) {
      record(prose(bytes));
      // These grow, and so must not overwrite the record after them.
      record(randomBytes(bytes));
      record(randomBytes(bytes), [['Content-Encoding', 'gzip']]);
    }
  };
  recordAllKinds();
  await spareCore.use(true);
  for (let batch = 0; batch < 3; batch++) {
    recordAllKinds();
    void batcher.flush();
  }
  recordAllKinds();
  await spareCore.use(false);
  const sent = blocks;
  recordAllKinds();
  await expectAllStored();
  expect(sent).toBeGreaterThan(10);
  expect(blocks).toBe(sent);
});

test('compresses by itself, in bounded memory, while the other thread is behind', async () => {
  const { batcher, record, expectAllStored } = openBatcher();
  const blocks = new Set();
  const slow = async (block, entries) => {
    blocks.add(block);
    await setImmediate();
    return gzipBlock(block, entries);
  };
  batcher.usePacker(new SharedBlocks({ gzipBlock: slow }));
  for (let batch = 0; batch < 2; batch++) {
    for (let i = 0; i < 100; i++) record(prose(400_000 + i));
    await batcher.flush();
  }
  await expectAllStored();
  expect(blocks.size).toBe(20);
});

test('delivers nothing once the other thread has failed', async () => {
  const { batcher, record, captures } = openBatcher();
  batcher.usePacker(new SharedBlocks({ gzipBlock: () => Promise.reject(new Error('gone')) }));
  for (let i = 0; i < 5; i++) record(prose(400_000));
  await setImmediate();
  await expect(batcher.flush()).rejects.toThrow('gone');
  record(prose(10));
  await expect(batcher.close()).rejects.toThrow('gone');
  expect(captures).toEqual([]);
});
