import { constants, crc32, gunzipSync, gzipSync } from 'node:zlib';
import { DraglineError, messageOf } from '../model/errors.js';
import { Deflater, MAX_DEFLATER_BYTES } from './deflate.js';

/** Deflate's own header would take most of what it could save on a request record. */
const MAX_STORED_BYTES = 768;
/** With no name or time (RFC 1952). */
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
/** Then the start of a final stored block (RFC 1951, section 3.2.4). */
const STORED_START = Uint8Array.of(...GZIP_HEADER, 1);
const MAX_DEFLATE_RATIO = 1032;

type Part = Uint8Array | string;

let deflater: Deflater | undefined;

function deflatedMember(parts: readonly Part[]): Uint8Array {
  deflater ??= new Deflater();
  const input = deflater.input.subarray(0, writeParts(parts, deflater.input, 0));
  const stream = deflater.deflate(input.length);
  // Codes that were made for text can make an image larger.
  if (stream.length > input.length) return uncompressedMember(parts, input.length);
  const member = Buffer.allocUnsafe(GZIP_HEADER.length + stream.length + 8);
  member.set(GZIP_HEADER);
  member.set(stream, GZIP_HEADER.length);
  return withTrailer(member, input);
}

function withTrailer(member: Buffer, input: Uint8Array): Buffer {
  member.writeUInt32LE(crc32(input), member.length - 8);
  member.writeUInt32LE(input.length, member.length - 4);
  return member;
}

function zlibMember(parts: readonly Part[], totalBytes: number, level: number): Uint8Array {
  const input = Buffer.allocUnsafe(totalBytes);
  writeParts(parts, input, 0);
  return gzipSync(input, { level, chunkSize: 1 << 20 });
}

/** Joins the parts, strings as UTF-8, into one gzip member. `totalBytes` is their size, for callers that know it. */
export function gzipMember(parts: readonly Part[], totalBytes = byteLengthOf(parts)): Uint8Array {
  if (totalBytes <= MAX_STORED_BYTES) return storedMember(parts, totalBytes);
  return totalBytes <= MAX_DEFLATER_BYTES ? deflatedMember(parts) : zlibMember(parts, totalBytes, 1);
}

/** For parts that are compressed already. Deflate would spend longer on them than on text, and gain nothing. */
export function uncompressedMember(parts: readonly Part[], totalBytes: number): Uint8Array {
  return totalBytes <= 0xffff ? storedMember(parts, totalBytes) : zlibMember(parts, totalBytes, 0);
}

export function byteLengthOf(parts: readonly Part[]): number {
  let bytes = 0;
  for (const part of parts) bytes += typeof part === 'string' ? Buffer.byteLength(part) : part.length;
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
  return withTrailer(member, member.subarray(start, writeParts(parts, member, start)));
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
