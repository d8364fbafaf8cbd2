// Turns text into the numbers of its keys. Each distinct run of letters is analysed once, and then only looked up.
import { Kernel } from './kernel.js';
import { keyOfPart, keyOfWord } from './keys.js';
import { partsOf, symbolsAt, wordsOf } from './words.js';

/** Why the kernel stops at a run. */
const [NEW_RUN, MAY_HAVE_SYMBOLS] = [1, 2];
/** Usual texts leave a kernel with under half of this, much of which is never touched. */
const MAX_MEMORY_BYTES = 160 << 20;

export const keyOfToken = (token: number): number => token >>> 8;
/** Any other token shares the position of the word before it. */
export const isWordToken = (token: number): boolean => (token & 1) === 1;

export class Tokenizer {
  readonly kernel = new Kernel();
  private readonly calls = this.kernel.calls;

  /** Memory never shrinks, so a tokenizer that a huge text has stretched is not worth keeping. */
  get isStretched(): boolean {
    return this.kernel.bytes.length > MAX_MEMORY_BYTES;
  }

  get keyCount(): number {
    return this.calls.keyCount();
  }

  /** Of all texts since `clear`. They hold until the next call. */
  get tokens(): Uint32Array {
    return this.kernel.numbersOf(this.kernel.tokens);
  }

  /** Of the latest text, as are the positions below. */
  get wordCount(): number {
    return this.calls.wordCount();
  }

  startOf(position: number): number {
    return this.calls.wordStart(position);
  }

  endOf(position: number): number {
    return this.calls.wordEnd(position);
  }

  /** The position of the first word that starts at or after this place in the text. */
  positionAt(offset: number): number {
    return this.calls.positionAt(offset);
  }

  /** It holds until `clear`. */
  numberOf(key: string): number {
    return this.calls.numberOfKey(this.kernel.putKey(key));
  }

  keyOf(number: number): string {
    const start = this.calls.keyStart(number);
    return this.kernel.bytes.toString('utf16le', start, start + this.calls.keyLength(number));
  }

  /** The key's first UTF-16 unit, which costs far less than the key. */
  initialOf(number: number): number {
    return this.kernel.bytes.readUInt16LE(this.calls.keyStart(number));
  }

  clear(): void {
    this.calls.clearTokens();
  }

  read(text: string): void {
    const { calls } = this;
    const room = calls.textRoom(2 * text.length);
    this.kernel.bytes.write(text, room, 2 * text.length, 'utf16le');
    calls.beginText(text.length);
    for (let reasons = calls.readKnown(); reasons !== 0; reasons = calls.readKnown()) {
      if (reasons & NEW_RUN) this.addNew(text, calls.runStart(), calls.runEnd());
      if (reasons & MAY_HAVE_SYMBOLS) this.addSymbols(text, calls.runEnd());
    }
  }

  private addNew(text: string, start: number, end: number): void {
    const { calls } = this;
    for (const word of wordsOf(text.slice(start, end), start)) {
      calls.addWord(this.numberOf(keyOfWord(word)), word.start, word.end);
      if (word.end - word.start < 3) continue;
      for (const part of partsOf(text.slice(word.start, word.end))) calls.addPart(this.numberOf(keyOfPart(part)));
    }
    calls.rememberRun();
  }

  private addSymbols(text: string, end: number): void {
    const symbols = symbolsAt(text, end);
    const word = symbols && wordsOf(text.slice(this.startOf(this.wordCount - 1), end))[0];
    if (word) this.calls.addPart(this.numberOf(word.folded + symbols));
  }
}
