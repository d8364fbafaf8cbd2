import { constants, gunzipSync } from 'node:zlib';
import { DraglineError, messageOf } from '../../model/errors.js';
import { Deflater, MAX_DEFLATER_BYTES, STREAM_START } from './deflate.js';
import { Inflater } from './inflate.js';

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
  const member = borrowMember(plain);
  // A large one has memory of its own already.
  return plain.totalBytes > MAX_DEFLATER_BYTES ? member : Buffer.from(member);
}

/** As `memberOf`, but the next call may overwrite the result. */
export function borrowMember(plain: PlainMember): Uint8Array {
  const { parts, totalBytes, isCompressed } = plain;
  deflater ??= new Deflater();
  if (totalBytes > MAX_DEFLATER_BYTES) return largeMember(deflater, plain);
  const { input, output } = deflater;
  writeParts(parts, input);
  const bytes = new Uint8Array(input.buffer, input.byteOffset, totalBytes);
  const end = writeBlocks(deflater, bytes, isCompressed, true);
  output.set(GZIP_HEADER);
  const checksum = deflater.checksum(totalBytes);
  return new Uint8Array(output.buffer, output.byteOffset, writeTrailer(output, end, checksum, totalBytes));
}

/** Goes through the deflater piece by piece, so that the plain bytes are never joined. */
function largeMember(deflater: Deflater, { parts, totalBytes, isCompressed }: PlainMember): Uint8Array {
  const { input, output } = deflater;
  const pieces: Uint8Array[] = [GZIP_HEADER];
  let checksum = 0;
  let bytesLeft = totalBytes;
  for (const bytes of refills(input, parts)) {
    bytesLeft -= bytes.length;
    let end = writeBlocks(deflater, bytes, isCompressed, bytesLeft === 0);
    checksum = deflater.checksum(bytes.length, checksum);
    if (bytesLeft === 0) end = writeTrailer(output, end, checksum, totalBytes);
    pieces.push(Buffer.from(output.subarray(STREAM_START, end)));
  }
  return Buffer.concat(pieces);
}

/** Fills `buffer` again and again with the parts' next bytes. */
function* refills(buffer: Buffer, parts: readonly Part[]): Generator<Buffer> {
  let filled = 0;
  for (const part of parts) {
    for (let rest = typeof part === 'string' ? Buffer.from(part) : part; rest.length > 0; ) {
      const fitting = rest.subarray(0, buffer.length - filled);
      buffer.set(fitting, filled);
      filled = (filled + fitting.length) % buffer.length;
      rest = rest.subarray(fitting.length);
      if (filled === 0) yield buffer;
    }
  }
  if (filled > 0) yield buffer.subarray(0, filled);
}

/** `bytes` is the start of the deflater's input. Returns where the blocks end in its output. */
function writeBlocks(deflater: Deflater, bytes: Uint8Array, isCompressed: boolean, isLast: boolean): number {
  const end = isCompressed || bytes.length <= MAX_STORED_BYTES ? Infinity : deflater.deflate(bytes.length, isLast);
  // Codes that were made for text can make an image larger.
  return end - STREAM_START > bytes.length ? writeStored(bytes, deflater.output, isLast) : end;
}

/** RFC 1951, section 3.2.4. Returns where the blocks end. */
function writeStored(bytes: Uint8Array, output: Buffer, isLast: boolean): number {
  let end = STREAM_START;
  let rest = bytes;
  for (;;) {
    const fits = rest.length <= STORED_BLOCK_BYTES;
    const block = fits ? rest : rest.subarray(0, STORED_BLOCK_BYTES);
    output[end] = Number(fits && isLast);
    output.writeUInt16LE(block.length, end + 1);
    end = output.writeUInt16LE(block.length ^ 0xffff, end + 3);
    output.set(block, end);
    end += block.length;
    if (fits) return end;
    rest = rest.subarray(block.length);
  }
}

/** The size is modulo 2^32 (RFC 1952). */
function writeTrailer(output: Buffer, start: number, checksum: number, totalBytes: number): number {
  return output.writeUInt32LE(totalBytes >>> 0, output.writeUInt32LE(checksum, start));
}

export function byteLengthOf(parts: readonly Part[]): number {
  let bytes = 0;
  for (const part of parts) bytes += typeof part === 'string' ? Buffer.byteLength(part) : part.length;
  return bytes;
}

function writeParts(parts: readonly Part[], target: Buffer): void {
  let end = 0;
  for (const part of parts) {
    if (typeof part === 'string') end += target.write(part, end);
    else {
      target.set(part, end);
      end += part.length;
    }
  }
}

let inflater: Inflater | undefined;

export function gunzipMember(member: Uint8Array): Buffer {
  inflater ??= new Inflater();
  const borrowed = inflater.gunzip(member);
  return borrowed ? Buffer.from(borrowed) : gunzipByZlib(member);
}

/** As `gunzipMember`, but the next call of either may overwrite the result. */
export function borrowGunzipped(member: Uint8Array): Buffer {
  inflater ??= new Inflater();
  return inflater.gunzip(member) ?? gunzipByZlib(member);
}

function gunzipByZlib(member: Uint8Array): Buffer {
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
