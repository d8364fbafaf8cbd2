import { createRequire } from 'node:module';
import { decoderOf, detectCharset } from '../media/charset.js';

const CHUNK_BYTES = 64 * 1024;
/** Deflate expands at most 1,032 times, so one step yields at most about 4 MB. */
const GZIP_STEP_BYTES = 4096;
/** A `.gz` file that the server compressed once more has two. */
const MAX_GZIP_LAYERS = 2;

/** Says, once the chunks have been read, whether the body went on past the cap or its gzip stream broke off. */
export interface Progress {
  cut: boolean;
}

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

function* pieces(chunks: Iterable<Uint8Array>, pieceBytes: number): Generator<Uint8Array> {
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += pieceBytes) yield chunk.subarray(start, start + pieceBytes);
  }
}

function* limited(chunks: Iterable<Uint8Array>, maxBytes: number, progress: Progress): Generator<Uint8Array> {
  let room = maxBytes;
  for (const chunk of chunks) {
    yield chunk.length > room ? chunk.subarray(0, room) : chunk;
    room -= chunk.length;
    if (room < 0) {
      progress.cut = true;
      return;
    }
  }
}

/** node:zlib cannot stream synchronously. Bytes from before a fault are kept. */
function* gunzipped(chunks: Iterable<Uint8Array>, progress: Progress): Generator<Uint8Array> {
  const { Gunzip }: typeof import('fflate') = createRequire(import.meta.url)('fflate');
  const output: Uint8Array[] = [];
  const gunzip = new Gunzip((chunk) => chunk.length > 0 && output.push(chunk));
  try {
    for (const piece of pieces(chunks, GZIP_STEP_BYTES)) {
      gunzip.push(piece);
      yield* output.splice(0);
    }
    gunzip.push(new Uint8Array(0), true);
  } catch {
    progress.cut = true;
  }
  yield* output;
}

function* prepended(first: Uint8Array, rest: Generator<Uint8Array>): Generator<Uint8Array> {
  yield first;
  yield* rest;
}

/** The body in chunks, unpacked when its magic bytes say gzip, up to `maxBytes`. */
export function* byteChunks(body: Uint8Array, maxBytes: number, progress: Progress): Generator<Uint8Array> {
  let first = body;
  let chunks: Iterable<Uint8Array> = [body];
  for (let layer = 0; layer < MAX_GZIP_LAYERS && isGzip(first); layer++) {
    const unpacked = limited(gunzipped(chunks, progress), maxBytes, progress);
    first = unpacked.next().value ?? new Uint8Array(0);
    chunks = prepended(first, unpacked);
  }
  yield* pieces(limited(chunks, maxBytes, progress), CHUNK_BYTES);
}

/** Null unless the first bytes are a UTF-16 byte-order mark or an ASCII character in UTF-16. */
export function utf16Of(start: Uint8Array): 'utf-16le' | 'utf-16be' | null {
  const [first, second] = start;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : null;
}

/** The body as text, in chunks. Undeclared text is UTF-8, as the sitemap protocol and XML both say. */
export function* textChunks(body: Uint8Array, maxBytes: number, progress: Progress): Generator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for (const chunk of byteChunks(body, maxBytes, progress)) {
    decoder ??= decoderOf(utf16Of(chunk) ?? detectCharset(chunk, undefined, { fallback: 'utf-8' }));
    yield decoder.decode(chunk, { stream: true });
  }
}
