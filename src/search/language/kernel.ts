// assembly/search: the loops that read text, and that build and merge shards.
import { randomInt } from 'node:crypto';
import { instantiate } from '../../model/wasm.js';
import { foldUnspaced, isWordCharacter } from './words.js';

type Region = 'tokens' | 'lists' | 'dictionary' | 'blockStarts';

/** Sizes are in bytes, unless they are named otherwise. */
interface Calls extends Record<Region, { value: number }> {
  allocate(bytes: number): number;
  startOf(region: number): number;
  lengthOf(region: number): number;
  clear(region: number): void;

  /** Where to write the key for `numberOfKey` or `endList`. */
  keyRoom(bytes: number): number;
  numberOfKey(bytes: number): number;
  keyCount(): number;
  keyStart(key: number): number;
  keyLength(key: number): number;

  /** Where to write the text for `beginText`. */
  textRoom(bytes: number): number;
  beginText(units: number): void;
  /** Adds tokens up to a run that needs its caller, and returns the reasons. At the end of the text there are none. */
  readKnown(): number;
  runStart(): number;
  runEnd(): number;
  addWord(key: number, start: number, end: number): void;
  /** A token with no position of its own. */
  addPart(key: number): void;
  /** If the run has turned out to be one word, `readKnown` knows it from now on. */
  rememberRun(): void;
  /** If there are many keys, they go too. */
  clearTokens(): void;
  addKnownLink(fingerprint: number): boolean;
  addNewLink(fingerprint: number, key: number): void;
  wordCount(): number;
  wordStart(position: number): number;
  wordEnd(position: number): number;
  positionAt(offset: number): number;
  /** Of the words between two positions. */
  setProminence(start: number, end: number, prominence: number): void;

  /** Each of these two is followed by the same pages. After the second, `lists` has their lists. */
  beginMeasuring(): void;
  beginWriting(): void;
  /** Both take a stretch of `tokens`. Only a field's have positions. */
  addField(start: number, end: number): void;
  addKeys(start: number, end: number): void;
  endPage(): void;

  /** `places` has the new number of each page, or a negative one. */
  copyList(postings: number, pageCount: number, positions: number, end: number, places: number): void;
  /** A key with no postings is left out. */
  endList(keyBytes: number): void;
  /** Returns the size of all the lists. */
  endDictionary(): number;
}

const HOST = {
  // Half a character is left to the analysis, which sees the whole.
  isWordUnit: (unit: number): boolean => (unit & 0xf800) === 0xd800 || isWordCharacter(String.fromCharCode(unit)),
  foldUnspaced: (unit: number): number => foldUnspaced(String.fromCharCode(unit))?.charCodeAt(0) ?? 0,
  randomNumber: (): number => randomInt(2 ** 47),
};

export class Kernel {
  readonly calls = instantiate<Calls>('search', { host: HOST });
  readonly tokens = this.calls.tokens.value;
  readonly lists = this.calls.lists.value;
  private view = Buffer.alloc(0);

  /** Any call may make the memory grow, which empties this and all that was cut from it. */
  get bytes(): Buffer {
    if (this.view.length === 0) this.view = Buffer.from(this.calls.memory.buffer);
    return this.view;
  }

  bytesOf(region: number): Buffer {
    const start = this.calls.startOf(region);
    return this.bytes.subarray(start, start + this.calls.lengthOf(region));
  }

  numbersOf(region: number): Uint32Array {
    return new Uint32Array(this.bytes.buffer, this.calls.startOf(region), this.calls.lengthOf(region) / 4);
  }

  /** Returns its size. */
  putKey(key: string): number {
    const { length } = key;
    const room = this.calls.keyRoom(2 * length);
    return this.bytes.write(key, room, 2 * length, 'utf16le');
  }
}
