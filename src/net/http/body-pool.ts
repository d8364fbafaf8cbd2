const LEAST_SIZE_BITS = 12;
const MOST_SIZE_BITS = 20;
/** Of each size, so that a burst of large bodies leaves room for small ones. */
const MOST_SPARE_BYTES = 2 << 20;
const MOST_SPARES = 48;

const sizeBitsFor = (bytes: number): number => Math.max(LEAST_SIZE_BITS, 32 - Math.clz32(Math.max(bytes, 1) - 1));

/**
 * Memory for bodies, which is used again. Left to V8, the bodies that outlive a minor collection set off a full one
 * every few dozen megabytes, and each new body lands in memory that the processor's caches have lost.
 */
export class BodyPool {
  /** By the bits of their size, which is a power of two. */
  private readonly spares = Array.from({ length: MOST_SIZE_BITS + 1 }, (): Buffer[] => []);
  private readonly lent = new WeakMap<ArrayBufferLike, Buffer>();

  /** At least this many bytes, which may hold an earlier body. They need not be given back. */
  take(bytes: number): Buffer {
    if (bytes > 1 << MOST_SIZE_BITS) return Buffer.allocUnsafeSlow(bytes);
    const sizeBits = sizeBitsFor(bytes);
    const buffer = this.spares[sizeBits]?.pop() ?? Buffer.allocUnsafeSlow(1 << sizeBits);
    this.lent.set(buffer.buffer, buffer);
    return buffer;
  }

  /** Nothing may read `body` after this. Memory from elsewhere is left alone. */
  giveBack(body: Uint8Array): void {
    const buffer = this.lent.get(body.buffer);
    if (!buffer) return;
    this.lent.delete(body.buffer);
    const spares = this.spares[sizeBitsFor(buffer.length)] as Buffer[];
    if (spares.length < Math.min(MOST_SPARES, MOST_SPARE_BYTES / buffer.length)) spares.push(buffer);
  }
}
