import { constants, crc32, gunzipSync, gzipSync } from 'node:zlib';
import { copyBytes } from '../model/copy-bytes.js';
import { DraglineError, messageOf } from '../model/errors.js';
import { Deflater, MAX_DEFLATER_BYTES, STREAM_START } from './deflate.js';

/** Deflate's own header would take most of what it could save on a request record. */
const MAX_STORED_BYTES = 768;
/** With no name or time (RFC 1952). */
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
const STORED_BLOCK_BYTES = 0xffff;
const MAX_DEFLATE_RATIO = 1032;

type Part = Uint8Array | string;

/** What is to become one gzip member. */
export interface PlainMember {
  parts: readonly Part[];
  totalBytes: number;
  /** Deflate would spend longer on such parts than on text, and gain nothing. */
  isCompressed: boolean;
}

let deflater: Deflater | undefined;

/** Joins the parts, strings as UTF-8, into one gzip member. */
export function gzipMember(parts: readonly Part[]): Uint8Array {
  return memberOf({ parts, totalBytes: byteLengthOf(parts), isCompressed: false });
}

export function memberOf(plain: PlainMember): Uint8Array {
  return Buffer.from(borrowMember(plain));
}

/** As `memberOf`, but the next call overwrites the result. */
export function borrowMember({ parts, totalBytes, isCompressed }: PlainMember): Uint8Array {
  if (totalBytes > MAX_DEFLATER_BYTES) return zlibMember(parts, totalBytes, isCompressed ? 0 : 1);
  deflater ??= new Deflater();
  const { input, output } = deflater;
  const bytes = new Uint8Array(input.buffer, input.byteOffset, writeParts(parts, input, 0));
  let end = isCompressed || totalBytes <= MAX_STORED_BYTES ? Infinity : deflater.deflate(totalBytes);
  // Codes that were made for text can make an image larger.
  if (end - STREAM_START > totalBytes) end = writeStored(bytes, output);
  output.set(GZIP_HEADER);
  output.writeUInt32LE(crc32(bytes), end);
  return new Uint8Array(output.buffer, output.byteOffset, output.writeUInt32LE(totalBytes, end + 4));
}

/** RFC 1951, section 3.2.4. Returns where the stream ends. */
function writeStored(bytes: Uint8Array, output: Buffer): number {
  let end = STREAM_START;
  let rest = bytes;
  for (;;) {
    const isLast = rest.length <= STORED_BLOCK_BYTES;
    const block = isLast ? rest : rest.subarray(0, STORED_BLOCK_BYTES);
    output[end] = Number(isLast);
    output.writeUInt16LE(block.length, end + 1);
    end = output.writeUInt16LE(block.length ^ 0xffff, end + 3);
    output.set(block, end);
    end += block.length;
    if (isLast) return end;
    rest = rest.subarray(block.length);
  }
}

function zlibMember(parts: readonly Part[], totalBytes: number, level: number): Uint8Array {
  const input = Buffer.allocUnsafe(totalBytes);
  writeParts(parts, input, 0);
  return gzipSync(input, { level, chunkSize: 1 << 20 });
}

export function byteLengthOf(parts: readonly Part[]): number {
  let bytes = 0;
  for (const part of parts) bytes += typeof part === 'string' ? Buffer.byteLength(part) : part.length;
  return bytes;
}

export function writeParts(parts: readonly Part[], target: Buffer, start: number): number {
  let end = start;
  for (const part of parts)
    end = typeof part === 'string' ? end + target.write(part, end) : copyBytes(part, target, end);
  return end;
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
