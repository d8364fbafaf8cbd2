const USUAL_BYTES = 1 << 18;
const MOST_KEPT_BYTES = 1 << 22;

/** UTF-8 output whose memory serves page after page. */
export class OutputBuffer {
  bytes = Buffer.allocUnsafeSlow(USUAL_BYTES);
  length = 0;

  /** Empties the buffer, and gives back the memory that a huge page took. */
  clear(): void {
    if (this.bytes.length > MOST_KEPT_BYTES) this.bytes = Buffer.allocUnsafeSlow(USUAL_BYTES);
    this.length = 0;
  }

  protected reserve(moreBytes: number): void {
    if (this.length + moreBytes <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + moreBytes, this.bytes.length * 2));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
  }

  /** Room must have been reserved. */
  protected write(text: string): void {
    if (text.length === 1 && text.charCodeAt(0) < 0x80) this.bytes[this.length++] = text.charCodeAt(0);
    else this.length += this.bytes.write(text, this.length);
  }
}
