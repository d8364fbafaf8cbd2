import { wordsOf } from './ascii.js';

const USUAL_BYTES = 1 << 20;
const MOST_KEPT_BYTES = 1 << 22;

/** UTF-8 output whose memory serves page after page. */
export class OutputBuffer {
  bytes = Buffer.allocUnsafeSlow(USUAL_BYTES);
  length = 0;
  protected words = wordsOf(this.bytes);

  /** Empties the buffer, and gives back the memory that a huge page took. */
  clear(): void {
    this.length = 0;
    if (this.bytes.length > MOST_KEPT_BYTES) this.resize(USUAL_BYTES);
  }

  protected reserve(moreBytes: number): void {
    if (this.length + moreBytes > this.bytes.length) this.resize((this.length + moreBytes) * 2);
  }

  private resize(capacityBytes: number): void {
    const bytes = Buffer.allocUnsafeSlow(capacityBytes);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
    this.words = wordsOf(bytes);
  }

  /** Room must have been reserved. */
  protected write(text: string): void {
    if (text.length === 1 && text.charCodeAt(0) < 0x80) this.bytes[this.length++] = text.charCodeAt(0);
    else this.length += this.bytes.write(text, this.length);
  }
}
