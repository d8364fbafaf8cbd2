/** A stated length is believed up to here; past it, memory follows the bytes that really arrive. */
const TRUSTED_BYTES = 1 << 20;
const MIN_GUESS_BYTES = 16 * 1024;

/** Gathers a body of at most `maxBytes` in memory of its own. */
export class BodyBuffer {
  private buffer: Buffer | null = null;
  length = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly statedBytes: number | null,
  ) {}

  /** Fewer bytes have arrived than the response stated. */
  get isShort(): boolean {
    return this.length < (this.statedBytes ?? 0);
  }

  /** Copies the bytes. False when some did not fit. */
  append(bytes: Uint8Array): boolean {
    const fits = this.length + bytes.length <= this.maxBytes;
    const kept = fits ? bytes : bytes.subarray(0, this.maxBytes - this.length);
    this.reserve(this.length + kept.length).set(kept, this.length);
    this.length += kept.length;
    return fits;
  }

  bytes(): Buffer {
    if (!this.buffer) return Buffer.alloc(0);
    if (this.length === this.buffer.length) return this.buffer;
    // A user's plugin could read past the body's end.
    this.buffer.fill(0, this.length);
    return this.buffer.subarray(0, this.length);
  }

  private reserve(neededBytes: number): Buffer {
    if (this.buffer && neededBytes <= this.buffer.length) return this.buffer;
    const wantedBytes =
      this.statedBytes !== null && this.statedBytes >= neededBytes
        ? Math.min(this.statedBytes, Math.max(TRUSTED_BYTES, neededBytes * 8))
        : Math.max(MIN_GUESS_BYTES, neededBytes, 2 * (this.buffer?.length ?? 0));
    const bytes = Math.min(wantedBytes, this.maxBytes);
    const larger = Buffer.allocUnsafeSlow(bytes);
    this.buffer?.copy(larger, 0, 0, this.length);
    this.buffer = larger;
    return larger;
  }
}
