import * as ascii from './ascii.js';
import { decodeReference, endOfReference } from './character-references.js';
import { OutputBuffer } from './output-buffer.js';

/** A string's number in a pool. */
export type Pooled = number;
export const EMPTY: Pooled = 0;

const { LINE_FEED, SPACE, spells, wordHas, wordHasBelow } = ascii;
const AMPERSAND = 0x26;
const COLON = 0x3a;

/**
 * Gathers the short strings of a page, separated by NUL, so that they are decoded in one call. A call for each
 * costs more than scanning its tag does.
 */
export class StringPool extends OutputBuffer {
  /** Whether the value added last has `javascript:` in it. */
  lastHadScriptScheme = false;
  private count = 0;

  override clear(): void {
    super.clear();
    this.count = 0;
  }

  /** Adds an attribute value as a browser reads it: references decoded, line ends made LF, NUL replaced. */
  addValue(page: Buffer, pageWords: DataView, start: number, end: number): Pooled {
    this.lastHadScriptScheme = false;
    if (start === end) return EMPTY;
    this.reserve((end - start) * 3 + 1);
    const out = this.bytes;
    let length = this.length;
    out[length++] = 0;
    const { words } = this;
    let at = start;
    for (; at + 4 <= end; at += 4, length += 4) {
      const word = pageWords.getInt32(at, true);
      if (wordHasBelow(word, 0x0e) || wordHas(word, AMPERSAND) || wordHas(word, COLON)) break;
      words.setInt32(length, word, true);
    }
    while (at < end) {
      const byte = page[at] as number;
      if (byte > COLON || (byte > 0x0d && byte !== AMPERSAND && byte !== COLON)) {
        out[length++] = byte;
        at++;
      } else {
        this.length = length;
        at = this.addSpecial(page, at, end);
        length = this.length;
      }
    }
    this.length = length;
    return ++this.count;
  }

  /** Adds a stretch of collapsed text as one trimmed line, cut between characters if it is too long. */
  addLine(text: Buffer, from: number, to: number, maxBytes: number): Pooled {
    const start = from < to && (text[from] as number) <= SPACE ? from + 1 : from;
    let end = Math.min(to, start + maxBytes);
    while (end > start && end < to && ((text[end] as number) & 0xc0) === 0x80) end--;
    if (end > start && (text[end - 1] as number) <= SPACE) end--;
    if (end === start) return EMPTY;
    this.reserve(end - start + 1);
    const out = this.bytes;
    let length = this.length;
    out[length++] = 0;
    for (let at = start; at < end; at++) {
      const byte = text[at] as number;
      out[length++] = byte === LINE_FEED ? SPACE : byte;
    }
    this.length = length;
    return ++this.count;
  }

  /** Every string, by its number. */
  strings(): string[] {
    return this.bytes.toString('utf8', 0, this.length).split('\0');
  }

  private addSpecial(page: Buffer, at: number, end: number): number {
    const byte = page[at] as number;
    let after = at + 1;
    const from = this.length;
    if (byte === AMPERSAND) {
      after = endOfReference(page, at, end);
      this.write(decodeReference(page, at, after, true));
    } else if (byte === 0) this.write('\ufffd');
    else if (byte !== 0x0d) this.bytes[this.length++] = byte;
    else if (after === end || page[after] !== 0x0a) this.write('\n');
    if (from < this.length && this.bytes[from] === COLON && spells(this.bytes, from - 10, 'javascript')) {
      this.lastHadScriptScheme = true;
    }
    return after;
  }
}
