import { inflateSync } from 'node:zlib';
import { DraglineError } from '../../model/errors.js';

/** Bounds what a damaged or hostile length can make us allocate. */
export const MAX_VALUE_BYTES = 256 << 20;

export function inflateValue(bytes: Buffer): Buffer {
  return inflateSync(bytes, { maxOutputLength: MAX_VALUE_BYTES });
}

/** Reads Java's big-endian numbers and Hadoop's variable-length ones. Reading past the end throws. */
export class DataInput {
  position = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get leftBytes(): number {
    return this.#bytes.length - this.position;
  }

  bytes(length: number): Buffer {
    if (length < 0 || length > this.leftBytes) throw new DraglineError('a field runs past the end of its record');
    this.position += length;
    return this.#bytes.subarray(this.position - length, this.position);
  }

  byte(): number {
    return this.bytes(1).readInt8();
  }

  int(): number {
    return this.bytes(4).readInt32BE();
  }

  long(): number {
    return Number(this.bytes(8).readBigInt64BE());
  }

  /** A WritableUtils variable-length integer. Only lengths are stored so, and a negative one is damage. */
  length(): number {
    const first = this.byte();
    if (first >= 0) return first;
    if (first > -113 || first < -116) throw new DraglineError('a length is out of range');
    const bytes = this.bytes(-112 - first);
    return bytes.readUIntBE(0, bytes.length);
  }

  textBytes(): Buffer {
    return this.bytes(this.length());
  }

  text(): string {
    return this.textBytes().toString();
  }
}
