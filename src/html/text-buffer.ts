import { decodeUtf8 } from '../model/utf8.js';
import * as ascii from './ascii.js';
import { decodeReference, endOfReference } from './character-references.js';
import { OutputBuffer } from './output-buffer.js';

const { isSpace, LINE_FEED, SPACE } = ascii;
const AMPERSAND = 0x26;
const LESS_THAN = 0x3c;
/** In UTF-8 it starts both the no-break space (C2 A0) and the soft hyphen (C2 AD). */
const LATIN_LEAD = 0xc2;
const SPECIAL = 0;

/** What a byte of text is written as. */
function outputOf(byte: number): number {
  if (isSpace(byte)) return SPACE;
  return byte < SPACE || byte === AMPERSAND || byte === LESS_THAN || byte === LATIN_LEAD ? SPECIAL : byte;
}

/**
 * Gathers visible text. A run of white space becomes one space, or one line feed at the edge of a block. No-break
 * spaces count as white space, and soft hyphens and control codes are dropped, so that words can be searched for.
 */
export class TextBuffer extends OutputBuffer {
  private readonly outputs = new Uint8Array(256).map((_, byte) => outputOf(byte));

  /** Makes room for all the text of a page. No reference grows by more than a fifth when it is decoded. */
  begin(pageBytes: number): void {
    this.reserve(pageBytes + (pageBytes >>> 2) + 8);
    // With a separator in front, there is always a last byte to look at.
    this.bytes[0] = LINE_FEED;
    this.length = 1;
  }

  /** Appends text up to the next `<` or to `end`, and returns where it stopped. */
  appendRun(page: Buffer, from: number, end: number, decodes: boolean): number {
    let at = this.appendOrdinary(page, from, end);
    while (at < end && page[at] !== LESS_THAN) {
      at = decodes && page[at] === AMPERSAND ? this.appendReference(page, at, end) : this.appendSpecial(page, at, end);
      at = this.appendOrdinary(page, at, end);
    }
    return at;
  }

  /** Appends text in which `<` is a character like any other. */
  appendAll(page: Buffer, from: number, end: number, decodes: boolean): void {
    for (let at = this.appendRun(page, from, end, decodes); at < end; at = this.appendRun(page, at + 1, end, decodes)) {
      this.bytes[this.length++] = LESS_THAN;
    }
  }

  breakBlock(): void {
    if ((this.bytes[this.length - 1] as number) > SPACE) this.length++;
    this.bytes[this.length - 1] = LINE_FEED;
  }

  override toString(): string {
    this.breakBlock();
    return decodeUtf8(this.bytes.subarray(1, this.length - 1));
  }

  /** Collapses white space by arithmetic: a branch would be mispredicted at the edge of every word. */
  private appendOrdinary(page: Buffer, from: number, end: number): number {
    const { bytes, outputs } = this;
    let length = this.length;
    let afterSpace = (bytes[length - 1] as number) > SPACE ? 0 : 1;
    let at = from;
    for (; at < end; at++) {
      const output = outputs[page[at] as number] as number;
      if (output === SPECIAL) break;
      const isSpaceBit = (output - SPACE - 1) >>> 31;
      bytes[length] = output;
      length += 1 ^ (isSpaceBit & afterSpace);
      afterSpace = isSpaceBit;
    }
    this.length = length;
    return at;
  }

  private appendSpace(): void {
    if ((this.bytes[this.length - 1] as number) > SPACE) this.bytes[this.length++] = SPACE;
  }

  private appendReference(page: Buffer, start: number, end: number): number {
    const after = endOfReference(page, start, end);
    const text = decodeReference(page, start, after, false);
    const first = text.charCodeAt(0);
    if (first > SPACE && first !== 0xa0 && first !== 0xad) this.write(text);
    else {
      if (first === 0xa0 || isSpace(first)) this.appendSpace();
      if (text.length > 1) this.write(text.slice(1));
    }
    return after;
  }

  private appendSpecial(page: Buffer, at: number, end: number): number {
    const second = page[at] === LATIN_LEAD && at + 1 < end ? page[at + 1] : 0;
    if (second === 0xa0) this.appendSpace();
    if (second === 0xa0 || second === 0xad) return at + 2;
    if ((page[at] as number) > SPACE) this.bytes[this.length++] = page[at] as number;
    return at + 1;
  }
}
