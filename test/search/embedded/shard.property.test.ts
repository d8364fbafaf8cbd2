import fc from 'fast-check';
import { expect, test } from 'vitest';
import { facetsOf, linkKey } from '../../../src/search/embedded/facets.js';
import { bodyFields, headFields } from '../../../src/search/embedded/page-text.js';
import { ShardBuilder } from '../../../src/search/embedded/shard/build.js';
import { ByteReader } from '../../../src/search/embedded/shard/bytes.js';
import { decodeBlock, decodeHeader, FULL } from '../../../src/search/embedded/shard/format.js';
import { mergeShards } from '../../../src/search/embedded/shard/merge.js';
import { propertyRuns } from '../../support/property.js';
import { plainWords } from '../language/plain-words.js';
import { pageOf } from './pages.js';

const piece = fc.oneof(
  { weight: 8, arbitrary: fc.constantFrom('a', 'ab', 'getURL', 'C++', 'Été', '𐐨', '𐐩', '東京都', 'ｚ', '-', '(') },
  { weight: 4, arbitrary: fc.nat(5000).map((number) => `w${number.toString(36)}`) },
  // These make gaps of two and three bytes.
  { weight: 1, arbitrary: fc.constantFrom(126, 127, 130, 16_383).map((count) => 'x '.repeat(count)) },
);
const text = (maxLength: number) => fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(' '));
const page = fc
  .tuple(fc.nat(), text(3), fc.array(text(6), { maxLength: 4 }), fc.array(fc.nat(300)), fc.boolean())
  .map(([urlId, title, lines, links, isFile]) => ({
    ...pageOf(urlId, lines.join('\n'), title),
    outline: lines.slice(0, 2).map((line, i) => ({
      kind: 'heading' as const,
      level: i + 1,
      text: line,
      anchor: null,
      start: i * (lines[0].length + 1),
    })),
    links: Float64Array.from(links),
    ...(isFile && { mediaType: 'text/plain', linkTexts: [title] }),
  }));
const batch = fc.array(page, { minLength: 1, maxLength: 8 });

function shardOf(pages, idle = []) {
  const builder = new ShardBuilder(idle);
  for (const page of pages) builder.add(page, page);
  return builder.finish();
}

/** For each key in order, and each of its pages: the page, the prominence, and the positions. */
function listsIn({ bytes, headerAt, pageCount }) {
  const { blocks, firstKeys } = decodeHeader(bytes.subarray(headerAt), pageCount);
  return firstKeys.flatMap((firstKey, number) => {
    const { keys, numbers } = decodeBlock(new ByteReader(bytes, blocks[number]));
    expect(keys[0]).toBe(firstKey);
    return keys.map((key, i) => {
      const [postings, positions] = [1, 2].map((field) => new ByteReader(bytes, numbers[3 * i + field]));
      const list: number[][] = [];
      for (let page = 0; list.length < numbers[3 * i]; ) {
        page += postings.number();
        const head = postings.number();
        const posting = [page, head & 1 ? postings.number() : 0];
        for (let left = head >> 1, position = 0; left > 0; left--) {
          position += positions.number();
          posting.push(position);
        }
        list.push(posting);
      }
      return [key, list.join(' ')];
    });
  });
}

function plainLists(pages) {
  const lists = new Map<string, number[][]>();
  for (const [number, page] of pages.entries()) {
    const postingOf = (key: string): number[] => {
      const list = lists.get(key) ?? [];
      if (list.at(-1)?.[0] !== number) lists.set(key, [...list, [number, 0]]);
      return lists.get(key).at(-1);
    };
    let position = 0;
    for (const { text, names } of [...headFields(page), ...bodyFields(page)]) {
      const words = plainWords(text);
      const prominences = new Map();
      for (const { start, end, weight } of names) {
        const named = words.filter((word) => word.start >= start && word.start < end);
        for (const word of named) prominences.set(word, Math.ceil(Math.round(FULL * weight) / Math.sqrt(named.length)));
      }
      for (const word of words) {
        for (const posting of word.keys.map(postingOf)) {
          posting[1] = Math.max(posting[1], prominences.get(word) ?? 0);
          posting.push(position);
        }
        position++;
      }
      position++;
    }
    const links = [...page.links].filter((target) => target !== page.urlId);
    for (const key of [...facetsOf(page), ...links.map(linkKey)]) postingOf(key);
  }
  return [...lists.keys()].sort().map((key) => [key, lists.get(key).join(' ')]);
}

test('a shard has the lists that a plain walk over its pages gives, whatever its tokenizer read before', () => {
  const idle = [];
  const agrees = fc.property(batch, (pages) => {
    expect(listsIn(shardOf(pages, idle))).toEqual(plainLists(pages));
  });
  fc.assert(agrees, propertyRuns(30));
});

test('merging shards gives the bytes that building one from their live pages does', async () => {
  const idle = [];
  const batches = fc.array(batch, { minLength: 1, maxLength: 4 });
  const agrees = fc.asyncProperty(batches, async (all) => {
    const isLive = (page): boolean => page === all[0][0] || page.urlId % 3 > 0;
    const inputs = all.map((pages) => {
      const { bytes, ...shard } = shardOf(pages, idle);
      const deleted = Uint8Array.from(pages, (page) => Number(!isLive(page)));
      return { ...shard, bytes: bytes.length, deleted, read: async (start, target) => bytes.copy(target, 0, start) };
    });
    const pieces: Buffer[] = [];
    const merged = await mergeShards(inputs, async (piece) => void pieces.push(Buffer.from(piece)));
    const built = shardOf(all.flat().filter(isLive), idle);
    expect([merged.headerAt, merged.pageCount]).toEqual([built.headerAt, built.pageCount]);
    expect(Buffer.concat(pieces).equals(built.bytes)).toBe(true);
  });
  await fc.assert(agrees, propertyRuns(40));
});

test('the key of a link has its fingerprint in base 36', () => {
  const nearWhole = fc
    .tuple(fc.integer({ min: 1, max: 148_000_000 }), fc.nat(2))
    .map(([n, by]) => n * 36 ** 5 + by - 1);
  const fingerprint = fc.oneof(fc.maxSafeNat(), fc.nat(), nearWhole);
  fc.assert(
    fc.property(fingerprint, (number) => linkKey(number) === `!l${number.toString(36)}`),
    propertyRuns(2000),
  );
});
