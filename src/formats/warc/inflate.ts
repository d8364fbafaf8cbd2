import { growTo, instantiate } from '../../model/wasm.js';

/** assembly/inflate. */
interface Kernel {
  firstFreeByte(): number;
  inflate(input: number, inputBytes: number, output: number, outputBytes: number): boolean;
  checksumOf(start: number, bytes: number): number;
}

const MAX_BYTES = 1 << 20;
/** The kernel goes a little past the end of its input and of its output. */
const ROOM_BYTES = MAX_BYTES + 512;
/** The first four bytes of a gzip member with no optional fields (RFC 1952). */
const PLAIN_HEADER = 0x1f8b0800;
const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;

/** For most records, zlib takes longer to set up a stream and its tables than this does to inflate them. */
export class Inflater {
  private readonly kernel = instantiate<Kernel>('inflate');
  private readonly input = this.kernel.firstFreeByte();
  private readonly output = this.input + ROOM_BYTES;
  private readonly bytes: Buffer;

  constructor() {
    growTo(this.kernel.memory, this.output + ROOM_BYTES);
    this.bytes = Buffer.from(this.kernel.memory.buffer);
  }

  /** The next call overwrites the result. There is none for a member that is large, unusual or damaged. */
  gunzip(member: Uint8Array): Buffer | undefined {
    const { kernel, input, output, bytes } = this;
    const streamBytes = member.length - HEADER_BYTES - TRAILER_BYTES;
    if (streamBytes <= 0 || member.length > MAX_BYTES) return undefined;
    bytes.set(member, input);
    const trailer = input + HEADER_BYTES + streamBytes;
    const size = bytes.readUInt32LE(trailer + 4);
    if (bytes.readUInt32BE(input) !== PLAIN_HEADER || size > MAX_BYTES) return undefined;
    if (!kernel.inflate(input + HEADER_BYTES, streamBytes, output, size)) return undefined;
    return kernel.checksumOf(output, size) === bytes.readInt32LE(trailer)
      ? bytes.subarray(output, output + size)
      : undefined;
  }
}
