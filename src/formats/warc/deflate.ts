import { growTo, instantiate } from '../../model/wasm.js';
import { type BlockCodes, blockCodes, DISTANCE_SYMBOLS, TOKENS, wastedBits } from './deflate-codes.js';

type Table = 'TOKEN_WORDS' | 'TOKEN_COUNTS' | 'DISTANCE_WORDS' | 'DISTANCE_COUNTS' | 'HEADER_WORDS';

/** assembly/deflate. */
type Kernel = Record<Table, { value: number }> & {
  firstFreeByte(): number;
  deflate(start: number, end: number, output: number, headerWords: number, isLast: boolean): number;
  checksum(start: number, end: number, earlier: number): number;
};

export const MAX_DEFLATER_BYTES = 1 << 20;
/** No byte of input takes more than 15 bits, and the header and the frame take under 400 bytes. */
const MAX_OUTPUT_BYTES = 2 * MAX_DEFLATER_BYTES + 512;
/** The kernel reads a little past the end of its input. */
const SLACK_BYTES = 48;
/** Leaves room for a gzip header. */
export const STREAM_START = 10;
/** Working out new codes takes about as long as compressing ten megabytes. */
const MOST_BYTES_PER_CODE = 256 << 20;
const LARGE_BYTES = 256 << 10;
/** A large input is compressed a second time if that would leave less than this of it. */
const WORTHWHILE_SHARE = 0.85;

/**
 * Compression is the largest cost of a crawl. On web pages this is over twice as fast as zlib's level 1, for output
 * that is 6% to 13% larger; libdeflate in WebAssembly was no faster than zlib. It writes each input with the codes
 * that suited those before it, so it builds no tree for each record.
 */
export class Deflater {
  /** Write here, then call `deflate`. */
  readonly input: Buffer;
  /** A block starts at STREAM_START, and has room for a gzip trailer after it. */
  readonly output: Buffer;
  private readonly kernel = instantiate<Kernel>('deflate');
  private readonly tokenCounts: Int32Array;
  private readonly distanceCounts: Int32Array;
  /** The first input sets them. */
  private codes!: BlockCodes;
  private countedBytes = 0;
  private bytesPerCode = 0;

  constructor() {
    const { memory, firstFreeByte } = this.kernel;
    const outputStart = firstFreeByte() + MAX_DEFLATER_BYTES + SLACK_BYTES;
    growTo(memory, outputStart + MAX_OUTPUT_BYTES);
    this.input = Buffer.from(memory.buffer, firstFreeByte(), MAX_DEFLATER_BYTES);
    this.output = Buffer.from(memory.buffer, outputStart, MAX_OUTPUT_BYTES);
    this.tokenCounts = this.table('TOKEN_COUNTS', TOKENS);
    this.distanceCounts = this.table('DISTANCE_COUNTS', DISTANCE_SYMBOLS);
  }

  /** Returns where the block ends in `output`. Blocks may be joined into one stream, up to one that `isLast`. */
  deflate(length: number, isLast = true): number {
    if (this.countedBytes >= this.bytesPerCode) this.renewCodes();
    if (length >= LARGE_BYTES) return this.deflateLarge(length, isLast);
    this.countedBytes += length;
    return this.writeBlock(length, isLast);
  }

  /** The input's CRC-32, carried on from `earlier`, in a third of the time that Node 20's takes. It spoils the input. */
  checksum(length: number, earlier = 0): number {
    const start = this.input.byteOffset;
    return this.kernel.checksum(start, start + length, earlier) >>> 0;
  }

  /** One that is unlike the pages around it, such as a table of numbers, gets codes of its own. It never shapes theirs. */
  private deflateLarge(length: number, isLast: boolean): number {
    const { tokenCounts, distanceCounts, codes } = this;
    const earlier = [tokenCounts.slice(), distanceCounts.slice()] as const;
    this.clearCounts();
    let end = this.writeBlock(length, isLast);
    const bestEnd = end - (wastedBits(tokenCounts, codes.tokens) + wastedBits(distanceCounts, codes.distances)) / 8;
    if (bestEnd < WORTHWHILE_SHARE * Math.min(end, length)) {
      this.useCodes(blockCodes(tokenCounts, distanceCounts));
      end = this.writeBlock(length, isLast);
      this.useCodes(codes);
    }
    tokenCounts.set(earlier[0]);
    distanceCounts.set(earlier[1]);
    return end;
  }

  private writeBlock(length: number, isLast: boolean): number {
    const { input, output, kernel, codes } = this;
    const start = input.byteOffset;
    const end = kernel.deflate(start, start + length, output.byteOffset + STREAM_START, codes.header.length, isLast);
    return end - output.byteOffset;
  }

  private table(name: Table, length: number): Int32Array {
    return new Int32Array(this.kernel.memory.buffer, this.kernel[name].value, length);
  }

  private clearCounts(): void {
    this.tokenCounts.fill(0);
    this.distanceCounts.fill(0);
  }

  private useCodes(codes: BlockCodes): void {
    const { tokens, distances, header } = codes;
    this.table('TOKEN_WORDS', tokens.length).set(tokens);
    this.table('DISTANCE_WORDS', distances.length).set(distances);
    this.table('HEADER_WORDS', header.length).set(header);
    this.codes = codes;
  }

  /** Soon at first, and then ever more rarely. */
  private renewCodes(): void {
    this.useCodes(blockCodes(this.tokenCounts, this.distanceCounts));
    this.clearCounts();
    this.bytesPerCode = Math.min(32 * this.countedBytes + 1, MOST_BYTES_PER_CODE);
    this.countedBytes = 0;
  }
}
