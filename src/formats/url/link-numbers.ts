import { growTo, instantiate } from '../../model/wasm.js';
import { webAddressOf } from './resolve.js';

/** assembly/links. */
interface Kernel {
  tableEnd(): number;
  isFull(): number;
  clear(): void;
  nextKey(): number;
  numberOfKey(length: number): number;
  numberLinks(start: number, end: number, numbers: number, most: number): number;
}

export const UNNUMBERED = -1;
/** The most links in one call of `ofLinks`. */
export const MOST_LINKS = 1024;

/** As MAX_KEY_BYTES in the kernel. */
const MAX_LENGTH = 512;
const NUMBERS_BYTES = MOST_LINKS * Int32Array.BYTES_PER_ELEMENT;
/** A character takes up to three bytes, and the kernel reads a vector past the end. */
const INPUT_BYTES = 3 * (MOST_LINKS + 1) * (MAX_LENGTH + 1) + 16;

/**
 * Numbers the destinations of links from 0 up, so that what is known of them can be kept in an array. Links with the
 * same number resolve to the same URL. Most links have been seen before, and this finds that out without resolving them
 * or making a string, in half the time that a Map of URLs takes.
 */
export class LinkNumbers {
  private readonly kernel = instantiate<Kernel>('links');
  private readonly memory: Buffer;
  private readonly numbers: Int32Array;
  private readonly inputStart: number;

  constructor() {
    const { memory, tableEnd } = this.kernel;
    this.inputStart = tableEnd() + NUMBERS_BYTES;
    growTo(memory, this.inputStart + INPUT_BYTES);
    this.memory = Buffer.from(memory.buffer);
    this.numbers = new Int32Array(memory.buffer, tableEnd(), MOST_LINKS);
  }

  /** New destinations then get no number. */
  get isFull(): boolean {
    return this.kernel.isFull() !== 0;
  }

  clear(): void {
    this.kernel.clear();
  }

  /** `url` is as the URL parser writes it, without a fragment. */
  ofUrl(url: string): number {
    if (url.length > MAX_LENGTH) return UNNUMBERED;
    return this.kernel.numberOfKey(this.memory.write(url, this.kernel.nextKey(), 'latin1'));
  }

  /** Odd links get no number: resolve those, and ask `ofUrl`. The next call overwrites the result. */
  ofLinks(baseUrl: string, links: readonly { href: string }[]): Int32Array {
    const base = webAddressOf(baseUrl) ?? '';
    const lines = [base.length <= MAX_LENGTH ? base : ''];
    for (const { href } of links) lines.push(href.length <= MAX_LENGTH ? href : '');
    lines.push('');
    const { inputStart, numbers } = this;
    const inputEnd = inputStart + this.memory.write(lines.join('\0'), inputStart);
    const count = this.kernel.numberLinks(inputStart, inputEnd, numbers.byteOffset, MOST_LINKS);
    // A link with a NUL of its own was taken for two.
    return count === links.length ? numbers : numbers.fill(UNNUMBERED);
  }
}
