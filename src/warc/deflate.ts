import { growTo, instantiate } from '../model/wasm.js';
import { blockCodes, DISTANCE_SYMBOLS, TOKENS } from './deflate-codes.js';

type Table = 'TOKEN_WORDS' | 'TOKEN_COUNTS' | 'DISTANCE_WORDS' | 'DISTANCE_COUNTS' | 'HEADER_WORDS';

/** assembly/deflate. */
type Kernel = Record<Table, { value: number }> & {
  firstFreeByte(): number;
  deflate(start: number, end: number, output: number, headerWords: number, isLast: boolean): number;
};

export const MAX_DEFLATER_BYTES = 1 << 20;
/** No byte of input takes more than 15 bits, and the header and the frame take under 400 bytes. */
const MAX_OUTPUT_BYTES = 2 * MAX_DEFLATER_BYTES + 512;
/** The kernel reads a little past the end of its input. */
const SLACK_BYTES = 32;
/** Leaves room for a gzip header. */
export const STREAM_START = 10;
/** Working out new codes takes about as long as compressing ten megabytes. */
const MOST_BYTES_PER_CODE = 256 << 20;

/**
 * Compression is the largest cost of a crawl. On web pages this is over twice as fast as zlib's level 1, for output
 * that is under a tenth larger; libdeflate in WebAssembly was no faster than zlib. It writes each input with the codes
 * that suited those before it, so it builds no tree for each record.
 */
export class Deflater {
  /** Write here, then call `deflate`. */
  readonly input: Buffer;
  /** A block starts at STREAM_START, and has room for a gzip trailer after it. */
  readonly output: Buffer;
  private readonly kernel = instantiate<Kernel>('deflate');
  private headerWords = 0;
  private countedBytes = 0;
  private bytesPerCode = 0;

  constructor() {
    const { memory, firstFreeByte } = this.kernel;
    const outputStart = firstFreeByte() + MAX_DEFLATER_BYTES + SLACK_BYTES;
    growTo(memory, outputStart + MAX_OUTPUT_BYTES);
    this.input = Buffer.from(memory.buffer, firstFreeByte(), MAX_DEFLATER_BYTES);
    this.output = Buffer.from(memory.buffer, outputStart, MAX_OUTPUT_BYTES);
  }

  /** Returns where the block ends in `output`. Blocks may be joined into one stream, up to one that `isLast`. */
  deflate(length: number, isLast = true): number {
    const { input, output, kernel } = this;
    if (this.countedBytes >= this.bytesPerCode) this.renewCodes();
    this.countedBytes += length;
    const start = input.byteOffset;
    const end = kernel.deflate(start, start + length, output.byteOffset + STREAM_START, this.headerWords, isLast);
    return end - output.byteOffset;
  }

  private table(name: Table, length: number): Int32Array {
    return new Int32Array(this.kernel.memory.buffer, this.kernel[name].value, length);
  }

  /** Soon at first, and then ever more rarely. */
  private renewCodes(): void {
    const counts = [this.table('TOKEN_COUNTS', TOKENS), this.table('DISTANCE_COUNTS', DISTANCE_SYMBOLS)] as const;
    const { tokens, distances, header } = blockCodes(...counts);
    this.table('TOKEN_WORDS', tokens.length).set(tokens);
    this.table('DISTANCE_WORDS', distances.length).set(distances);
    this.table('HEADER_WORDS', header.length).set(header);
    for (const table of counts) table.fill(0);
    this.headerWords = header.length;
    this.bytesPerCode = Math.min(32 * this.countedBytes + 1, MOST_BYTES_PER_CODE);
    this.countedBytes = 0;
  }
}
