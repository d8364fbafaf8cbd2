// A zip file of stored entries (PKWARE APPNOTE 6.3). fflate cannot write Zip64, which an archive over 4 GB needs.
import { crc32 } from 'node:zlib';
import type { StagedFile } from '../warc/staged-file.js';

const ZIP64_VERSION = 45;
const UNIX = 3 << 8;
const FILE_MODE = 0o100644 * 2 ** 16;
/** In a 32-bit field: the value is in the Zip64 extra field. Every size is put there, so one layout fits all. */
const SEE_ZIP64 = 0xffffffff;

type Field = readonly [bytes: 2 | 4 | 8, value: number];

interface Entry {
  name: Buffer;
  offset: number;
  size: number;
  crc: number;
}

/** Entries are written one after another. Their names are ASCII. */
export class ZipWriter {
  readonly #file: StagedFile;
  readonly #dosTime: number;
  readonly #entries: Entry[] = [];

  constructor(file: StagedFile, modifiedAt: Date) {
    this.#file = file;
    this.#dosTime = dosTime(modifiedAt);
  }

  /** Starts an entry, and returns the function that adds to it until the next is started. */
  start(name: string): (bytes: Uint8Array) => void {
    const entry: Entry = { name: Buffer.from(name), offset: this.#file.size, size: 0, crc: 0 };
    this.#entries.push(entry);
    this.#file.append(this.#localHeader(entry));
    return (bytes) => {
      this.#file.append(bytes);
      entry.size += bytes.length;
      entry.crc = crc32(bytes, entry.crc);
    };
  }

  end(): void {
    const file = this.#file;
    const start = file.size;
    for (const entry of this.#entries) {
      file.writeAt(entry.offset, this.#localHeader(entry));
      file.append(this.#centralHeader(entry));
    }
    const [end, count] = [file.size, this.#entries.length];
    // The Zip64 end record, its locator, and the classic end record.
    file.append(pack([4, 0x06064b50], [8, 44], [2, UNIX | ZIP64_VERSION], [2, ZIP64_VERSION], [8, 0]));
    file.append(pack([8, count], [8, count], [8, end - start], [8, start]));
    file.append(pack([4, 0x07064b50], [4, 0], [8, end], [4, 1]));
    file.append(pack([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, end - start], [4, SEE_ZIP64], [2, 0]));
  }

  #localHeader(entry: Entry): Buffer {
    const extra = zip64Extra(entry.size, entry.size);
    return Buffer.concat([pack([4, 0x04034b50]), this.#sharedFields(entry, extra), entry.name, extra]);
  }

  #centralHeader(entry: Entry): Buffer {
    const extra = zip64Extra(entry.size, entry.size, entry.offset);
    const start = pack([4, 0x02014b50], [2, UNIX | ZIP64_VERSION]);
    const place = pack([2, 0], [2, 0], [2, 0], [4, FILE_MODE], [4, SEE_ZIP64]);
    return Buffer.concat([start, this.#sharedFields(entry, extra), place, entry.name, extra]);
  }

  #sharedFields({ crc, name }: Entry, extra: Buffer): Buffer {
    return Buffer.concat([
      pack([2, ZIP64_VERSION], [2, 0], [2, 0], [4, this.#dosTime]), // No flags, no compression.
      pack([4, crc], [4, SEE_ZIP64], [4, SEE_ZIP64], [2, name.length], [2, extra.length]),
    ]);
  }
}

function zip64Extra(...values: number[]): Buffer {
  return pack([2, 1], [2, 8 * values.length], ...values.map((value): Field => [8, value]));
}

function pack(...fields: Field[]): Buffer {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const wide = Buffer.alloc(8);
      wide.writeBigUInt64LE(BigInt(value));
      return wide.subarray(0, bytes);
    }),
  );
}

function dosTime(date: Date): number {
  const day = (Math.max(0, date.getFullYear() - 1980) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return day * 2 ** 16 + ((date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1));
}
