// Walks the members of a gzip file (RFC 1952). Node's gunzip joins them silently, and gives up at the first fault.
import { constants, crc32, createInflateRaw, type InflateRaw, inflateRawSync } from 'node:zlib';
import { messageOf } from '../../model/errors.js';
import type { FileWindow } from './file-window.js';

export const GZIP_MAGIC = Uint8Array.of(0x1f, 0x8b, 8);

const FLAG = { headerCrc: 2, extra: 4, name: 8, comment: 16, reserved: 0xe0 };
const TRAILER_BYTES = 8;
const LOOK_AHEAD_BYTES = 256 << 10;
const MAX_AT_ONCE_BYTES = 8 << 20;
/** Small, since it may inflate a thousandfold. */
const STEP_BYTES = 32 << 10;

export type MemberOutcome = { kind: 'whole'; end: number } | { kind: 'cut' | 'corrupt'; message: string };

const CUT: MemberOutcome = { kind: 'cut', message: 'the file ends inside a gzip member' };

/** Yields the content of the member at `offset` piece by piece. Only the outcome says whether it can be trusted. */
export async function* inflateMember(file: FileWindow, offset: number): AsyncGenerator<Buffer, MemberOutcome> {
  const bytes = await file.from(offset, LOOK_AHEAD_BYTES);
  const headerBytes = gzipHeaderLength(bytes);
  if (headerBytes < 0) return bytes.length < 10 ? CUT : { kind: 'corrupt', message: 'no gzip member starts here' };
  const inflated = inflateAtOnce(bytes.subarray(headerBytes));
  if (!inflated) return yield* inflateInSteps(file, offset + headerBytes);
  const outcome = await checkTrailer(file, offset + headerBytes + inflated.engine.bytesWritten, crc32(inflated.buffer));
  if (outcome.kind !== 'corrupt') yield inflated.buffer;
  return outcome;
}

/** The offset of the next member whose content starts with `prefix`, or the size of the file. */
export async function findMember(file: FileWindow, offset: number, prefix: string): Promise<number> {
  let at = await file.find(GZIP_MAGIC, offset);
  while (at < file.size && !contentStartsWith((await file.from(at, 1024)).subarray(0, 1024), prefix)) {
    at = await file.find(GZIP_MAGIC, at + 1);
  }
  return at;
}

function contentStartsWith(bytes: Buffer, prefix: string): boolean {
  const headerBytes = gzipHeaderLength(bytes);
  if (headerBytes < 0) return false;
  try {
    const content = inflateRawSync(bytes.subarray(headerBytes), { finishFlush: constants.Z_SYNC_FLUSH });
    return content.toString('latin1', 0, prefix.length) === prefix;
  } catch {
    return false;
  }
}

/** -1 unless a gzip member starts here. */
export function gzipHeaderLength(bytes: Buffer): number {
  const flags = bytes[3] ?? 0;
  if (bytes.length < 12 || bytes.compare(GZIP_MAGIC, 0, 3, 0, 3) !== 0 || flags & FLAG.reserved) return -1;
  let end = flags & FLAG.extra ? 12 + bytes.readUInt16LE(10) : 10;
  for (const text of [FLAG.name, FLAG.comment]) {
    if (flags & text) end = bytes.indexOf(0, end) + 1;
    if (end === 0) return -1;
  }
  return flags & FLAG.headerCrc ? end + 2 : end;
}

/** The usual case, with no trip to the thread pool. Null for a member that is large, cut or corrupt. */
function inflateAtOnce(bytes: Buffer): { buffer: Buffer; engine: InflateRaw } | null {
  try {
    const inflated: unknown = inflateRawSync(bytes, { info: true, maxOutputLength: MAX_AT_ONCE_BYTES });
    return inflated as { buffer: Buffer; engine: InflateRaw };
  } catch {
    return null;
  }
}

async function* inflateInSteps(file: FileWindow, start: number): AsyncGenerator<Buffer, MemberOutcome> {
  const inflate = createInflateRaw({ chunkSize: 64 << 10 });
  const pieces: Buffer[] = [];
  let settle: (error?: Error | null) => void = () => {};
  inflate.on('data', (piece: Buffer) => pieces.push(piece)).on('error', (error) => settle(error));
  let crc = 0;
  try {
    for (let at = start; at < file.size; ) {
      const step = (await file.from(at, STEP_BYTES)).subarray(0, STEP_BYTES);
      const error = await new Promise((resolve) => {
        settle = resolve;
        inflate.write(step, resolve);
      });
      for (const piece of pieces.splice(0)) {
        crc = crc32(piece, crc);
        yield piece;
      }
      if (error) return { kind: 'corrupt', message: `corrupt gzip data: ${messageOf(error)}` };
      at += step.length;
      // Input that zlib did not take lies beyond the end of the deflate stream.
      if (start + inflate.bytesWritten < at) return await checkTrailer(file, start + inflate.bytesWritten, crc);
    }
    return CUT;
  } finally {
    inflate.destroy();
  }
}

async function checkTrailer(file: FileWindow, offset: number, crc: number): Promise<MemberOutcome> {
  const trailer = await file.from(offset, TRAILER_BYTES);
  if (trailer.length < TRAILER_BYTES) return CUT;
  if (trailer.readUInt32LE(0) !== crc) return { kind: 'corrupt', message: 'corrupt gzip data: wrong checksum' };
  return { kind: 'whole', end: offset + TRAILER_BYTES };
}
