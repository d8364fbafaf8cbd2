// Hadoop's SequenceFile, version 6: plain, compressed by record, or compressed by block.
import type { Damage } from '../../model/damage.js';
import { DraglineError, messageOf } from '../../model/errors.js';
import { FileWindow } from '../warc/file-window.js';
import { DataInput, inflateValue, MAX_VALUE_BYTES } from './data-input.js';

const VERSION = 6;
const MAX_HEADER_BYTES = 64 << 10;
/** Both write plain zlib streams. */
const CODECS = ['org.apache.hadoop.io.compress.DefaultCodec', 'org.apache.hadoop.io.compress.DeflateCodec'];
const SYNC_ESCAPE = Uint8Array.of(0xff, 0xff, 0xff, 0xff);
const MAX_LENGTH_BYTES = 5;

export interface SequenceEntry {
  /** The bytes of a Text key, without their length. */
  key: Buffer;
  value: Buffer;
  /** Where the record, or the block that holds it, starts. */
  offset: number;
}

interface Header {
  compression: 'none' | 'record' | 'block';
  /** The escape and the file's own marker, which Hadoop puts between records every so often. */
  sync: Buffer;
  length: number;
}

interface Read {
  entries: Iterable<SequenceEntry>;
  end: number;
}

/** Yields the entries of a file with Text keys and values of `valueClass`, and goes on after damage. */
export async function* readSequenceFile(
  path: string,
  valueClass: string,
): AsyncGenerator<SequenceEntry | { damage: Damage }> {
  const file = await FileWindow.open(path);
  let header: Header | undefined;
  try {
    for (let offset = 0; offset < file.size || !header; ) {
      try {
        if (header) {
          const read = await readNext(file, offset, header);
          yield* read.entries;
          offset = read.end;
        } else {
          header = parseHeader(await file.from(0, MAX_HEADER_BYTES), valueClass);
          offset = header.length;
        }
      } catch (error) {
        yield { damage: { file: path, offset, message: messageOf(error) } };
        if (!header) return;
        offset = await findNext(file, offset + 1, header);
      }
    }
  } finally {
    await file.close();
  }
}

function parseHeader(bytes: Buffer, valueClass: string): Header {
  if (bytes.toString('latin1', 0, 3) !== 'SEQ') throw new DraglineError('not a Hadoop SequenceFile');
  const input = new DataInput(bytes);
  const version = input.bytes(4)[3];
  if (version !== VERSION) throw new DraglineError(`SequenceFile version ${version} is not supported`);
  for (const expected of ['org.apache.hadoop.io.Text', valueClass]) {
    const found = input.text();
    if (found !== expected) throw new DraglineError(`expected ${expected}, found ${JSON.stringify(found)}`);
  }
  const [compressed, byBlock] = input.bytes(2);
  const codec = compressed ? input.text() : undefined;
  if (codec !== undefined && !CODECS.includes(codec)) {
    throw new DraglineError(`the codec ${JSON.stringify(codec)} is not supported, only DefaultCodec`);
  }
  for (let texts = 2 * input.int(); texts > 0; texts--) input.textBytes();
  const sync = Buffer.concat([SYNC_ESCAPE, input.bytes(16)]);
  return { compression: byBlock ? 'block' : compressed ? 'record' : 'none', sync, length: input.position };
}

async function readNext(file: FileWindow, offset: number, header: Header): Promise<Read> {
  const { sync, compression } = header;
  const isSync = (await file.from(offset, sync.length)).subarray(0, sync.length).equals(sync);
  if (compression !== 'block')
    return isSync ? { entries: [], end: offset + sync.length } : readRecord(file, offset, header);
  if (!isSync) throw new DraglineError('a block starts without its sync marker');
  return readBlock(file, offset, offset + sync.length);
}

async function exactly(file: FileWindow, offset: number, length: number): Promise<Buffer> {
  if (length < 0 || length > MAX_VALUE_BYTES) throw new DraglineError('a length is out of range');
  if (offset + length > file.size) throw new DraglineError('the file ends inside a record');
  return (await file.from(offset, length)).subarray(0, length);
}

async function readRecord(file: FileWindow, offset: number, header: Header): Promise<Read> {
  const lengths = await exactly(file, offset, 8);
  const input = new DataInput(await exactly(file, offset + 8, lengths.readInt32BE(0)));
  const key = input.textBytes();
  if (input.position !== lengths.readInt32BE(4)) throw new DraglineError('the key does not have its stated length');
  const stored = input.bytes(input.leftBytes);
  const value = header.compression === 'record' ? inflateValue(stored) : stored;
  return { entries: [{ key, value, offset }], end: offset + 8 + input.position };
}

/** A count, then four zlib streams: the lengths of the keys, the keys, the lengths of the values, the values. */
async function readBlock(file: FileWindow, offset: number, start: number): Promise<Read> {
  let end = start;
  const nextLength = async (): Promise<number> => {
    const input = new DataInput(await file.from(end, MAX_LENGTH_BYTES));
    const length = input.length();
    end += input.position;
    return length;
  };
  const nextStream = async (): Promise<DataInput> => {
    const length = await nextLength();
    end += length;
    return new DataInput(inflateValue(await exactly(file, end - length, length)));
  };
  const count = await nextLength();
  const [keyLengths, keys] = [await nextStream(), await nextStream()];
  const [valueLengths, values] = [await nextStream(), await nextStream()];
  function* entries(): Generator<SequenceEntry> {
    for (let index = 0; index < count; index++) {
      const key = new DataInput(keys.bytes(keyLengths.length())).textBytes();
      yield { key, value: values.bytes(valueLengths.length()), offset };
    }
  }
  return { entries: entries(), end };
}

/**
 * Hadoop itself would skip to the next sync marker, which may be 100 kB away. A record is known sooner by its key:
 * a URL whose length agrees with the one before it.
 */
async function findNext(file: FileWindow, from: number, header: Header): Promise<number> {
  if (header.compression === 'block') return file.find(header.sync, from);
  const scheme = Buffer.from('://');
  for (let at = await file.find(scheme, from); at < file.size; at = await file.find(scheme, at + 1)) {
    const earliest = Math.max(from, at - 32);
    const bytes = await file.from(earliest, 64);
    for (let start = 0; earliest + start + 9 < at; start++) {
      if (looksLikeRecord(bytes.subarray(start))) return earliest + start;
    }
  }
  return file.size;
}

function looksLikeRecord(bytes: Buffer): boolean {
  const keyBytes = bytes.readInt32BE(4);
  if (keyBytes < 2 || keyBytes > 0xffff || bytes.readInt32BE(0) <= keyBytes) return false;
  const input = new DataInput(bytes.subarray(8));
  try {
    return input.length() + input.position === keyBytes;
  } catch {
    return false;
  }
}
