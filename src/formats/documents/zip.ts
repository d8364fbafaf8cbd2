// Reads by the central directory (PKWARE APPNOTE, section 4.3). fflate's reader trusts the declared sizes and ignores
// the encryption flag; node:zlib stops at a cap on what really comes out.
import { inflateRawSync } from 'node:zlib';
import { codeOf, DraglineError } from '../../model/errors.js';

interface Entry {
  flags: number;
  method: number;
  packedBytes: number;
  headerOffset: number;
}

const END_OF_DIRECTORY = Buffer.from('PK\x05\x06', 'latin1');
const DIRECTORY_ENTRY = 0x02014b50;
const ZIP64_LOCATOR = 0x07064b50;
const IN_ZIP64_FIELD = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];

export class ZipArchive {
  private readonly entries = new Map<string, Entry>();
  private unpackedBytes = 0;

  /** `maxBytes` caps all that is read from the archive, taken together. */
  constructor(
    private readonly bytes: Buffer,
    private readonly maxBytes: number,
  ) {
    const end = bytes.lastIndexOf(END_OF_DIRECTORY);
    if (end < 0) throw new DraglineError('it is cut short');
    try {
      this.readDirectory(end);
    } catch {
      throw new DraglineError('its zip directory is damaged');
    }
  }

  /** Names ignore case, as they do in OOXML packages. */
  has(name: string): boolean {
    return this.entries.has(name.toLowerCase());
  }

  read(name: string): Buffer {
    const entry = this.entries.get(name.toLowerCase());
    if (!entry) throw new DraglineError(`its part ${name} is missing`);
    if (entry.flags & 1) throw new DraglineError('it is encrypted');
    if (entry.method !== STORED && entry.method !== DEFLATED) {
      throw new DraglineError(`its part ${name} uses the unsupported compression method ${entry.method}`);
    }
    const room = this.maxBytes - this.unpackedBytes;
    const data = this.unpack(name, entry, room);
    if (!data || data.length > room) throw new DraglineError(`it unpacks to more than ${this.maxBytes} bytes`);
    this.unpackedBytes += data.length;
    return data;
  }

  private unpack(name: string, { method, packedBytes, headerOffset }: Entry, room: number): Buffer | null {
    const { bytes } = this;
    try {
      const start = headerOffset + 30 + bytes.readUInt16LE(headerOffset + 26) + bytes.readUInt16LE(headerOffset + 28);
      const packed = bytes.subarray(start, start + packedBytes);
      return method === STORED ? packed : inflateRawSync(packed, { maxOutputLength: Math.min(room + 1, 2 ** 31) });
    } catch (error) {
      if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return null;
      throw new DraglineError(`its part ${name} is damaged`);
    }
  }

  private readDirectory(end: number): void {
    const { bytes } = this;
    const isZip64 = end >= 20 && bytes.readUInt32LE(end - 20) === ZIP64_LOCATOR;
    let at = isZip64 ? this.uint64(this.uint64(end - 12) + 48) : bytes.readUInt32LE(end + 16);
    while (bytes.readUInt32LE(at) === DIRECTORY_ENTRY) {
      const nameEnd = at + 46 + bytes.readUInt16LE(at + 28);
      const extraEnd = nameEnd + bytes.readUInt16LE(at + 30);
      const sizes = [24, 20, 42].map((field) => bytes.readUInt32LE(at + field));
      const [, packedBytes = 0, headerOffset = 0] = this.widened(sizes, nameEnd, extraEnd);
      const name = bytes.toString('utf8', at + 46, nameEnd).replaceAll('\\', '/');
      const [flags, method] = [bytes.readUInt16LE(at + 8), bytes.readUInt16LE(at + 10)];
      this.entries.set(name.toLowerCase(), { flags, method, packedBytes, headerOffset });
      at = extraEnd + bytes.readUInt16LE(at + 32);
    }
    if (this.entries.size === 0) throw new RangeError('no entries');
  }

  /** Values too large for their field stand, in the same order, in the extra field with id 1. */
  private widened(values: number[], extraStart: number, extraEnd: number): number[] {
    for (let at = extraStart; at + 4 <= extraEnd; at += 4 + this.bytes.readUInt16LE(at + 2)) {
      if (this.bytes.readUInt16LE(at) !== 1) continue;
      let wide = 0;
      return values.map((value) => (value === IN_ZIP64_FIELD ? this.uint64(at + 4 + 8 * wide++) : value));
    }
    return values;
  }

  private uint64(offset: number): number {
    return Number(this.bytes.readBigUInt64LE(offset));
  }
}
