import { isSpace, LINE_FEED, SPACE } from './ascii.js';
import { decodeReference, endOfReference } from './character-references.js';
import { OutputBuffer } from './output-buffer.js';

const AMPERSAND = 0x26;
const LESS_THAN = 0x3c;
/** In UTF-8 it starts both the no-break space (C2 A0) and the soft hyphen (C2 AD). */
const LATIN_LEAD = 0xc2;

/**
 * Gathers visible text. A run of white space becomes one space, or one line feed at the edge of a block. No-break
 * spaces count as white space, and soft hyphens and control codes are dropped, so that words can be searched for.
 */
export class TextBuffer extends OutputBuffer {
  /** Makes room for all the text of a page. No reference grows by more than a fifth when it is decoded. */
  begin(pageBytes: number): void {
    this.reserve(pageBytes + (pageBytes >>> 2) + 8);
    // With a separator in front, there is always a last byte to look at.
    this.bytes[0] = LINE_FEED;
    this.length = 1;
  }

  /** Appends text up to the next `<` or to `end`, and returns where it stopped. */
  appendRun(page: Buffer, from: number, end: number, decodes: boolean): number {
    const out = this.bytes;
    let length = this.length;
    let at = from;
    while (at < end) {
      const byte = page[at] as number;
      if (byte > LESS_THAN ? byte !== LATIN_LEAD : byte > SPACE && byte !== AMPERSAND && byte !== LESS_THAN) {
        out[length++] = byte;
        at++;
      } else if (byte <= SPACE) {
        if ((out[length - 1] as number) > SPACE && isSpace(byte)) out[length++] = SPACE;
        at++;
      } else if (byte === LESS_THAN) {
        break;
      } else {
        this.length = length;
        at = byte === AMPERSAND && decodes ? this.appendReference(page, at, end) : this.appendSpecial(page, at, end);
        length = this.length;
      }
    }
    this.length = length;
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
    return this.bytes.toString('utf8', 1, this.length - 1);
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
    this.bytes[this.length++] = page[at] as number;
    return at + 1;
  }
}
