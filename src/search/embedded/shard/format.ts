// A shard is the inverted index of some pages, and never changes. Its pages are numbered from 0. It holds, in order:
//
//   lists       for each key its postings, and then the positions in each of those pages, as gaps
//   dictionary  the keys in order, in blocks, each with the size of its list
//   records     for each page, what only the best matches need
//   header      the first key of each block, and what every match needs of a page
//
// A posting is the gap to the page before, then twice the number of positions, plus one if a prominence follows.
// assembly/search writes the lists and the dictionary.
import type { Kernel } from '../../language/kernel.js';
import { ByteReader, ByteWriter } from './bytes.js';

/** Weights and prominences from 0 to 1 are stored as whole numbers up to this. */
export const FULL = 127;
export const BLOCK_KEYS = 64;

export interface PageFacts {
  urlId: number;
  /** The number of positions. */
  length: number;
  /** The code of its stemmer. */
  language: string;
  /** Its score is multiplied by this. */
  weight: number;
}

export interface PageRecord {
  /** Those of the URLs by which other pages link to it. */
  fingerprints: number[];
  /** The first position, the number of positions and the weight of each name, in order. */
  names: number[];
}

export interface Header {
  firstKeys: string[];
  /** Where each block starts, and where the last ends. The same holds for `records`. */
  blocks: number[];
  records: Int32Array;
  urlIds: Float64Array;
  lengths: Int32Array;
  weights: Uint8Array;
  /** For each page, a place in `languages`. */
  languageOfPage: Uint8Array;
  languages: string[];
}

export interface Block {
  keys: string[];
  /** For each key: its number of pages, where its postings start, and where its positions do. Two more say where they end. */
  numbers: Int32Array;
}

export interface ShardShape {
  headerAt: number;
  pageCount: number;
}

export interface ShardBytes extends ShardShape {
  bytes: Buffer;
}

export function encodeRecord({ fingerprints, names }: PageRecord, out: ByteWriter): void {
  out.number(fingerprints.length);
  for (const fingerprint of fingerprints) out.largeNumber(fingerprint);
  for (let i = 0; i < names.length; i++) out.number((names[i] as number) - (i % 3 === 0 ? (names[i - 3] ?? 0) : 0));
}

export function decodeRecord(bytes: Buffer): PageRecord {
  const reader = new ByteReader(bytes);
  const fingerprints = Array.from({ length: reader.number() }, () => reader.largeNumber());
  const names: number[] = [];
  for (let start = 0; reader.at < bytes.length; ) {
    start += reader.number();
    names.push(start, reader.number(), reader.number());
  }
  return { fingerprints, names };
}

export function decodeBlock(reader: ByteReader): Block {
  const count = reader.number();
  let at = reader.number();
  const endings = reader.text();
  const block: Block = { keys: [], numbers: new Int32Array(3 * count + 2) };
  for (let i = 0, key = '', read = 0; i < count; i++) {
    const shared = reader.number();
    const length = reader.number();
    key = key.slice(0, shared) + endings.slice(read, read + length);
    read += length;
    block.keys.push(key);
    block.numbers[3 * i] = reader.number();
    block.numbers[3 * i + 1] = at;
    at += reader.number();
    block.numbers[3 * i + 2] = at;
    at += reader.number();
  }
  block.numbers[3 * count + 1] = at;
  return block;
}

export function decodeHeader(bytes: Buffer, pageCount: number): Header {
  const reader = new ByteReader(bytes);
  const firstKeys: string[] = JSON.parse(reader.text());
  const header: Header = {
    firstKeys,
    languages: JSON.parse(reader.text()),
    blocks: Array.from({ length: firstKeys.length + 1 }, () => reader.number()),
    records: new Int32Array(pageCount + 1),
    urlIds: new Float64Array(pageCount),
    lengths: new Int32Array(pageCount),
    weights: new Uint8Array(pageCount),
    languageOfPage: new Uint8Array(pageCount),
  };
  const recordsAt = header.blocks.at(-1) as number;
  header.records[0] = recordsAt;
  for (let page = 0; page < pageCount; page++) {
    header.urlIds[page] = reader.largeNumber();
    header.lengths[page] = reader.number();
    header.weights[page] = reader.number();
    header.languageOfPage[page] = reader.number();
    header.records[page + 1] = recordsAt + reader.number();
  }
  return header;
}

function firstKeyOf(reader: ByteReader): string {
  reader.skipNumbers(2);
  const endings = reader.text();
  reader.skipNumbers(1);
  return endings.slice(0, reader.number());
}

/** Adds what a shard says of its pages to the lists and the dictionary in a kernel. */
export class ShardWriter {
  /** That of the page that is being written. */
  readonly records = new ByteWriter();
  pageCount = 0;
  private readonly pages = new ByteWriter();
  private readonly languages: string[] = [];

  constructor(private readonly kernel: Kernel) {}

  endPage({ urlId, length, language, weight }: PageFacts): void {
    const { pages, languages } = this;
    if (!languages.includes(language)) languages.push(language);
    pages.largeNumber(urlId);
    pages.number(length);
    pages.number(weight);
    pages.number(languages.indexOf(language));
    pages.number(this.records.length);
    this.pageCount++;
  }

  /** The parts are all that has not been taken from the kernel yet. They hold until it writes another shard. */
  finish(): ShardShape & { parts: Buffer[] } {
    const { kernel, records, pages, pageCount } = this;
    const { calls } = kernel;
    const listBytes = calls.endDictionary();
    const dictionary = kernel.bytesOf(calls.dictionary.value);
    const starts = [...kernel.numbersOf(calls.blockStarts.value)];
    const header = new ByteWriter();
    header.text(JSON.stringify(starts.map((start) => firstKeyOf(new ByteReader(dictionary, start)))));
    header.text(JSON.stringify(this.languages));
    for (const start of [...starts, dictionary.length]) header.number(listBytes + start);
    const parts = [kernel.bytesOf(kernel.lists), dictionary, records.bytes(), header.bytes(), pages.bytes()];
    for (const region of [calls.lists, calls.dictionary, calls.blockStarts]) calls.clear(region.value);
    return { parts, headerAt: listBytes + dictionary.length + records.length, pageCount };
  }
}
