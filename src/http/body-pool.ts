const LEAST_SIZE_BITS = 12;
const MOST_SIZE_BITS = 20;
const MOST_SPARE_BYTES = 8 << 20;

const sizeBitsFor = (bytes: number): number => Math.max(LEAST_SIZE_BITS, 32 - Math.clz32(Math.max(bytes, 1) - 1));

/**
 * Memory for bodies, which is used again. Left to V8, the bodies that outlive a minor collection set off a full one
 * every few dozen megabytes, and each new body lands in memory that the processor's caches have lost.
 */
export class BodyPool {
  /** By the bits of their size, which is a power of two. */
  private readonly spares = Array.from({ length: MOST_SIZE_BITS + 1 }, (): Buffer[] => []);
  private readonly lent = new WeakMap<ArrayBufferLike, Buffer>();
  private spareBytes = 0;

  /** At least this many bytes, which may hold an earlier body. They need not be given back. */
  take(bytes: number): Buffer {
    if (bytes > 1 << MOST_SIZE_BITS) return Buffer.allocUnsafeSlow(bytes);
    const sizeBits = sizeBitsFor(bytes);
    const spare = this.spares[sizeBits]?.pop();
    const buffer = spare ?? Buffer.allocUnsafeSlow(1 << sizeBits);
    if (spare) this.spareBytes -= spare.length;
    this.lent.set(buffer.buffer, buffer);
    return buffer;
  }

  /** Nothing may read `body` after this. Memory from elsewhere is left alone. */
  giveBack(body: Uint8Array): void {
    const buffer = this.lent.get(body.buffer);
    if (!buffer) return;
    this.lent.delete(body.buffer);
    if (this.spareBytes + buffer.length > MOST_SPARE_BYTES) return;
    this.spareBytes += buffer.length;
    this.spares[sizeBitsFor(buffer.length)]?.push(buffer);
  }
}
