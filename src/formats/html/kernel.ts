import { DraglineError } from '../../model/errors.js';
import { instantiate } from '../../model/wasm.js';
import { hintsOf } from './hints.js';
import { decodeReferences } from './references.js';
import {
  areTwoWords,
  mathText,
  noteText,
  raisedFigures,
  subscriptText,
  superscriptText,
  texWithoutComments,
} from './wording.js';

/** assembly/html. */
interface Exports {
  begin(pageBytes: number): number;
  scan(assets: boolean, xhtml: boolean, distinctLinks: boolean, everyElement: boolean): number;
}

/** Views of the kernel's memory, which the next scan overwrites. */
export interface KernelOutput {
  text: Buffer;
  /** Each follows a NUL. */
  strings: Buffer;
  records: Uint32Array;
  rows: Int32Array;
  marks: Int32Array;
}

export type KernelFlags = [assets: boolean, xhtml: boolean, distinctLinks: boolean, everyElement: boolean];

/** Enough for a price before a superscript. A line feed stands before a page's text, and room after its markup. */
const NEARBY_BYTES = 16;

type Results = [number, number, number, number, number, number, number, number, number, number];

/** Runs the scanner's byte loop, which is in WebAssembly for its vectors and because it needs no warming up. */
export class Kernel {
  private readonly exports = instantiate<Exports>('html', {
    host: {
      decodeByLibrary: this.decodeByLibrary.bind(this),
      hintsOfValue: (source: number, kind: number, start: number, length: number) =>
        hintsOf(source, kind, this.view(start, length).toString('latin1')),
      rewordMath: this.rewordMath.bind(this),
      rewordScript: this.rewordScript.bind(this),
      areTwoWords: (textEnd: number, markup: number, areTwoThings: number) =>
        areTwoWords(this.view(textEnd - 3, 3).toString(), this.view(markup, 6).toString(), areTwoThings !== 0),
      outOfMemory(): never {
        throw new DraglineError('The page is too large to scan in the memory available.');
      },
    },
  });

  /** It never shrinks. */
  get memoryBytes(): number {
    return this.exports.memory.buffer.byteLength;
  }

  scan(page: Uint8Array, ...flags: KernelFlags): KernelOutput {
    this.view(this.exports.begin(page.length), page.length).set(page);
    const address = this.exports.scan(...flags);
    const { buffer } = this.exports.memory;
    const results = new Uint32Array(buffer, address, 10) as Uint32Array & Results;
    return {
      text: this.view(results[0], results[1]),
      strings: this.view(results[2], results[3]),
      records: new Uint32Array(buffer, results[4], results[5] / Uint32Array.BYTES_PER_ELEMENT),
      rows: new Int32Array(buffer, results[6], results[7] / Int32Array.BYTES_PER_ELEMENT),
      marks: new Int32Array(buffer, results[8], results[9] / Int32Array.BYTES_PER_ELEMENT),
    };
  }

  /** Addresses from 2 GiB up arrive as negative numbers. */
  private view(address: number, length: number): Buffer {
    return Buffer.from(this.exports.memory.buffer, address >>> 0, length);
  }

  private rewordMath(markup: number, length: number, output: number, isTex: number): number {
    const tex = Buffer.from((isTex ? texWithoutComments : mathText)(this.view(markup, length).toString()));
    return tex.length > length ? 0 : tex.copy(this.view(output, length));
  }

  private rewordScript(start: number, length: number, isSubscript: number, isNote: number, next: number): number {
    const script = this.view(start, length).toString();
    const before = this.view(start - 1, 1).toString('latin1');
    const nearby = (address: number): string => this.view(address, NEARBY_BYTES).toString();
    let text: string;
    if (isNote) text = noteText(script);
    else if (isSubscript) text = subscriptText(script, before);
    else text = raisedFigures(script, nearby(start - NEARBY_BYTES), nearby(next)) ?? superscriptText(script, before);
    return text === script ? length : this.view(start, length + 3).write(text);
  }

  private decodeByLibrary(start: number, length: number, inAttribute: number, output: number): number {
    const text = decodeReferences(this.view(start, length).toString('latin1'), inAttribute !== 0);
    return this.view(output, Buffer.byteLength(text)).write(text);
  }
}
