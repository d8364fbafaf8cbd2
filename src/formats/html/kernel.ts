import { DraglineError } from '../../model/errors.js';
import { instantiate } from '../../model/wasm.js';
import { decodeReferences } from './references.js';

/** assembly/html. */
interface Exports {
  begin(pageBytes: number): number;
  scan(assets: boolean, xhtml: boolean, distinctLinks: boolean): number;
}

/** Views of the kernel's memory, which the next scan overwrites. */
export interface KernelOutput {
  text: Buffer;
  /** Each follows a NUL. */
  strings: Buffer;
  records: Uint32Array;
}

type Results = [number, number, number, number, number, number];

/** Runs the scanner's byte loop, which is in WebAssembly for its vectors and because it needs no warming up. */
export class Kernel {
  private readonly exports = instantiate<Exports>('html', {
    host: {
      decodeRareReference: this.decodeRareReference.bind(this),
      outOfMemory(): never {
        throw new DraglineError('The page is too large to scan in the memory available.');
      },
    },
  });

  /** It never shrinks. */
  get memoryBytes(): number {
    return this.exports.memory.buffer.byteLength;
  }

  scan(page: Uint8Array, assets: boolean, xhtml: boolean, distinctLinks: boolean): KernelOutput {
    this.view(this.exports.begin(page.length), page.length).set(page);
    const address = this.exports.scan(assets, xhtml, distinctLinks);
    const { buffer } = this.exports.memory;
    const results = new Uint32Array(buffer, address, 6) as Uint32Array & Results;
    return {
      text: this.view(results[0], results[1]),
      strings: this.view(results[2], results[3]),
      records: new Uint32Array(buffer, results[4], results[5] / Uint32Array.BYTES_PER_ELEMENT),
    };
  }

  /** Addresses from 2 GiB up arrive as negative numbers. */
  private view(address: number, length: number): Buffer {
    return Buffer.from(this.exports.memory.buffer, address >>> 0, length);
  }

  private decodeRareReference(start: number, length: number, inAttribute: number, output: number): number {
    const text = decodeReferences(this.view(start, length).toString('latin1'), inAttribute !== 0);
    return this.view(output, Buffer.byteLength(text)).write(text);
  }
}
