import { constants, crc32, deflateRawSync } from 'node:zlib';
import type { StagedFile } from '../warc/staged-file.js';

const BLOCK_BYTES = 512;
const NAME_BYTES = 100;
const BATCH_BYTES = 1 << 20;
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);

/**
 * Writes a POSIX tar archive as a single gzip member, since streaming readers stop after the first. Each batch is
 * deflated on its own and ends on a byte boundary, so the writer is synchronous and holds one batch.
 */
export class TarGz {
  readonly #file: StagedFile;
  #batch: Uint8Array[] = [];
  #batchBytes = 0;
  #totalBytes = 0;
  #crc = 0;

  constructor(file: StagedFile) {
    this.#file = file;
    file.append(GZIP_HEADER);
  }

  /** `path` is ASCII. */
  add(path: string, content: Uint8Array, modifiedAt: number): void {
    if (path.length > NAME_BYTES) this.#entry('PaxHeader', 'x', paxPath(path), modifiedAt);
    this.#entry(path, '0', content, modifiedAt);
    if (this.#batchBytes >= BATCH_BYTES) this.#flush(constants.Z_SYNC_FLUSH);
  }

  end(): void {
    this.#batch.push(Buffer.alloc(2 * BLOCK_BYTES));
    this.#flush(constants.Z_FINISH);
    const trailer = Buffer.alloc(8);
    trailer.writeUInt32LE(this.#crc, 0);
    trailer.writeUInt32LE(this.#totalBytes % 2 ** 32, 4);
    this.#file.append(trailer);
  }

  #entry(path: string, type: string, content: Uint8Array, modifiedAt: number): void {
    const padding = Buffer.alloc(-content.length & (BLOCK_BYTES - 1));
    this.#batch.push(ustarHeader(path, type, content.length, modifiedAt), content, padding);
    this.#batchBytes += BLOCK_BYTES + content.length;
  }

  #flush(finishFlush: number): void {
    const bytes = Buffer.concat(this.#batch);
    [this.#batch, this.#batchBytes] = [[], 0];
    this.#crc = crc32(bytes, this.#crc);
    this.#totalBytes += bytes.length;
    this.#file.append(deflateRawSync(bytes, { level: 3, finishFlush }));
  }
}

function ustarHeader(path: string, type: string, size: number, modifiedAt: number): Buffer {
  const header = Buffer.alloc(BLOCK_BYTES);
  const octal = (value: number, offset: number, digits: number): number =>
    header.write(value.toString(8).padStart(digits, '0'), offset, digits);
  header.write(path, 0, NAME_BYTES);
  octal(0o644, 100, 7);
  octal(0, 108, 7); // Owner.
  octal(0, 116, 7); // Group.
  octal(size, 124, 11);
  octal(Math.floor(modifiedAt / 1000), 136, 11);
  header.fill(' ', 148, 156); // The checksum counts its own field as spaces.
  header.write(type, 156);
  header.write('ustar\u000000', 257);
  octal(
    header.reduce((sum, byte) => sum + byte, 0),
    148,
    6,
  );
  header[154] = 0;
  return header;
}

/** A pax record starts with its own length, digits included. */
function paxPath(path: string): Buffer {
  const rest = ` path=${path}\n`;
  const length = rest.length + String(rest.length + String(rest.length).length).length;
  return Buffer.from(length + rest);
}
