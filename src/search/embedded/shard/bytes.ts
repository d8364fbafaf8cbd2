// Whole numbers in seven bits a byte (LEB128), and text after its length.

export class ByteWriter {
  length = 0;
  private buffer = Buffer.allocUnsafe(1 << 12);

  /** Up to 2^31. */
  number(value: number): void {
    if (this.length + 5 > this.buffer.length) this.reserve(5);
    const { buffer } = this;
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) buffer[this.length++] = rest | 0x80;
    buffer[this.length++] = rest;
  }

  /** Up to 2^53. */
  largeNumber(value: number): void {
    this.number(Math.floor(value / 2 ** 28));
    this.number(value % 2 ** 28);
  }

  text(text: string): void {
    const bytes = Buffer.from(text);
    this.number(bytes.length);
    this.copy(bytes, 0, bytes.length);
  }

  copy(source: Uint8Array, start: number, end: number): void {
    this.reserve(end - start);
    const { buffer, length } = this;
    // A view costs more than a few bytes do.
    if (end - start > 48) buffer.set(source.subarray(start, end), length);
    else for (let i = start; i < end; i++) buffer[length + i - start] = source[i] as number;
    this.length += end - start;
  }

  bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  private reserve(more: number): void {
    if (this.length + more <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(Math.max(2 * this.length, this.length + more + 5));
    larger.set(this.bytes());
    this.buffer = larger;
  }
}

export class ByteReader {
  private view: DataView | undefined;

  constructor(
    readonly bytes: Buffer,
    public at = 0,
  ) {}

  number(): number {
    let byte = this.bytes[this.at++] as number;
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = this.bytes[this.at++] as number;
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  largeNumber(): number {
    return this.number() * 2 ** 28 + this.number();
  }

  text(): string {
    const length = this.number();
    this.at += length;
    return this.bytes.toString('utf8', this.at - length, this.at);
  }

  skipNumbers(count: number): void {
    const { bytes } = this;
    let [at, left] = [this.at, count];
    if (left > 16) {
      // Four bytes at a time: the product adds up their high bits, and each byte without one ends a number.
      this.view ??= new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      for (const { view } = this; left >= 4; at += 4)
        left -= 4 - (Math.imul((view.getInt32(at, true) >>> 7) & 0x01010101, 0x01010101) >>> 24);
    }
    while (left > 0) left -= 1 - ((bytes[at++] as number) >> 7);
    this.at = at;
  }
}
