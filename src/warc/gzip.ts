import { constants, crc32, createGzip, gunzipSync, gzipSync } from 'node:zlib';
import { DraglineError, messageOf } from '../model/errors.js';

/** On documentation pages level 2 costs no more than level 1 and is 3% smaller. libdeflate in WASM was slower. */
const OPTIONS = { level: 2, memLevel: 8 };
/** Deflating a request record takes 25 times as long as storing it, to save about 200 bytes. */
const MAX_STORED_BYTES = 768;
const MAX_REUSED_BYTES = 1 << 20;
/** A gzip header with no name or time, and the start of a final stored block (RFC 1952, RFC 1951 section 3.2.4). */
const STORED_START = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff, 1];
const MAX_DEFLATE_RATIO = 1032;

type Part = Uint8Array | string;

/** The parts of a zlib stream that `gzipSync` itself drives. They are not documented, so their absence is allowed for. */
interface ZlibInternals {
  _writeState?: Uint32Array;
  _handle?: {
    reset(): void;
    writeSync?(
      flush: number,
      input: Buffer,
      start: number,
      length: number,
      output: Buffer,
      at: number,
      room: number,
    ): void;
  };
}

/** One zlib state and two buffers for a thread's whole life, since `gzipSync` spends about 13 µs a call on set-up. */
class ReusedGzip {
  readonly #stream = createGzip(OPTIONS);
  readonly #input = Buffer.allocUnsafeSlow(MAX_REUSED_BYTES);
  /** Twice the input, which is far above deflate's worst case. */
  readonly #output = Buffer.allocUnsafeSlow(2 * MAX_REUSED_BYTES);

  compress(parts: readonly Part[]): Uint8Array {
    const input = this.#input;
    const output = this.#output;
    const length = writeParts(parts, input, 0);
    const { _handle: handle, _writeState: state } = this.#stream as ZlibInternals;
    if (!handle?.writeSync || !state) return gzipSync(input.subarray(0, length), OPTIONS);
    handle.reset();
    handle.writeSync(constants.Z_FINISH, input, 0, length, output, 0, output.length);
    const roomLeft = state[0] as number;
    return Buffer.from(output.subarray(0, output.length - roomLeft));
  }
}

let reused: ReusedGzip | undefined;

/** Joins the parts, strings as UTF-8, into one gzip member. `totalBytes` is their size, for callers that know it. */
export function gzipMember(parts: readonly Part[], totalBytes = byteLengthOf(parts)): Uint8Array {
  if (totalBytes <= MAX_STORED_BYTES) return storedMember(parts, totalBytes);
  if (totalBytes <= MAX_REUSED_BYTES) {
    reused ??= new ReusedGzip();
    return reused.compress(parts);
  }
  const input = Buffer.allocUnsafe(totalBytes);
  writeParts(parts, input, 0);
  return gzipSync(input, { ...OPTIONS, chunkSize: MAX_REUSED_BYTES });
}

/** For parts that are compressed already. Deflate would spend longer on them than on text, and gain nothing. */
export function uncompressedMember(parts: readonly Part[], totalBytes: number): Uint8Array {
  if (totalBytes <= 0xffff) return storedMember(parts, totalBytes);
  const input = Buffer.allocUnsafe(totalBytes);
  writeParts(parts, input, 0);
  return gzipSync(input, { level: 0, chunkSize: MAX_REUSED_BYTES });
}

export function byteLengthOf(parts: readonly Part[]): number {
  let bytes = 0;
  for (const part of parts) bytes += Buffer.byteLength(part);
  return bytes;
}

function writeParts(parts: readonly Part[], target: Buffer, start: number): number {
  let end = start;
  for (const part of parts) {
    if (typeof part === 'string') {
      end += target.write(part, end);
    } else {
      target.set(part, end);
      end += part.length;
    }
  }
  return end;
}

function storedMember(parts: readonly Part[], length: number): Uint8Array {
  const start = STORED_START.length + 4;
  const member = Buffer.allocUnsafe(start + length + 8);
  member.set(STORED_START);
  member.writeUInt16LE(length, start - 4);
  member.writeUInt16LE(length ^ 0xffff, start - 2);
  const end = writeParts(parts, member, start);
  member.writeUInt32LE(crc32(member.subarray(start, end)), end);
  member.writeUInt32LE(length, end + 4);
  return member;
}

export function gunzipMember(member: Uint8Array): Buffer {
  // The last four bytes give the size, so one buffer is enough. In a damaged member they may say anything.
  const view = new DataView(member.buffer, member.byteOffset, member.length);
  const claimedBytes = member.length < 4 ? 0 : view.getUint32(member.length - 4, true);
  const chunkSize = Math.min(claimedBytes, member.length * MAX_DEFLATE_RATIO, 64 << 20) + constants.Z_MIN_CHUNK;
  try {
    return gunzipSync(member, { chunkSize });
  } catch (error) {
    throw new DraglineError(`damaged gzip member: ${messageOf(error)}`);
  }
}
