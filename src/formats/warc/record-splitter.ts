import { messageOf } from '../../model/errors.js';
import { endOfHead, parseRecordHead, RECORD_END, type RecordHead, type WarcRecord } from './record.js';

export const RECORD_START = 'WARC/';

const MAX_HEAD_BYTES = 256 << 10;
/** A record is held in memory whole, so this bounds what a file can make us allocate. */
const MAX_BLOCK_BYTES = 256 << 20;
const HOLD_BACK_BYTES = 128 << 10;
const VERSION_LINE = /^WARC\/\d\.\d{1,2}\r?\n/;
const VERSION_LINE_BYTES = 'WARC/0.18\r\n'.length;
const EMPTY: Buffer = Buffer.alloc(0);

/** `start` counts the bytes pushed before the record or the fault. */
export type Split = { record: WarcRecord; start: number } | { fault: string; start: number };

/** `more`: the stream goes on. `pause`: it may go on, but all so far is sound. `end`: nothing follows. */
export type Outlook = 'more' | 'pause' | 'end';

/** Cuts a stream of bytes into WARC records. After a fault it looks for the next version line. */
export class RecordSplitter {
  /** Unread bytes are `#store[#from, #to)`. Earlier ones are never overwritten, as records point into them. */
  #store = EMPTY;
  #from = 0;
  #to = 0;
  #position = 0;
  #head: RecordHead | null = null;
  #lost = false;

  get isIdle(): boolean {
    return this.#from === this.#to;
  }

  push(bytes: Buffer): void {
    if (this.isIdle) {
      [this.#store, this.#from, this.#to] = [bytes, 0, bytes.length];
      return;
    }
    if (this.#to + bytes.length > this.#store.length) {
      const unread = this.#unread();
      this.#store = Buffer.allocUnsafe(2 * unread.length + bytes.length);
      [this.#from, this.#to] = [0, unread.copy(this.#store)];
    }
    this.#to += bytes.copy(this.#store, this.#to);
  }

  *take(outlook: Outlook): Generator<Split> {
    for (let split = this.#next(outlook); split; split = this.#next(outlook)) yield split;
  }

  #next(outlook: Outlook): Split | null {
    if (!this.#head) {
      if (this.#lost && !this.#findVersionLine(outlook)) return null;
      while (!this.isIdle && isLineEnd(this.#store[this.#from])) this.#skip(1);
      if (this.isIdle) return null;
      const fault = this.#readHead(outlook);
      if (fault) return fault;
    }
    return this.#head && this.#readBlock(this.#head, outlook);
  }

  #readHead(outlook: Outlook): Split | null {
    const bytes = this.#unread().subarray(0, MAX_HEAD_BYTES);
    if (!RECORD_START.startsWith(bytes.toString('latin1', 0, RECORD_START.length))) {
      return this.#fault('no WARC record starts here', 1);
    }
    const headBytes = endOfHead(bytes);
    if (headBytes < 0) {
      if (bytes.length === MAX_HEAD_BYTES) return this.#fault('the record header has no end', MAX_HEAD_BYTES / 2);
      return outlook === 'end' ? this.#fault('the record is cut short', bytes.length) : null;
    }
    const intruder = startOfIntruder(bytes.subarray(0, headBytes));
    if (intruder > 0) return this.#fault('the record is cut short', intruder);
    try {
      this.#head = parseRecordHead(bytes);
      return null;
    } catch (error) {
      return this.#fault(messageOf(error), headBytes);
    }
  }

  #readBlock({ type, url, fields, headBytes, blockBytes }: RecordHead, outlook: Outlook): Split | null {
    if (blockBytes > MAX_BLOCK_BYTES) {
      return this.#fault(`the record has ${blockBytes} bytes, and the limit is ${MAX_BLOCK_BYTES}`, headBytes);
    }
    const bytes = this.#unread();
    const end = headBytes + blockBytes;
    if (bytes.length < end) return outlook === 'end' ? this.#fault('the record is cut short', headBytes) : null;
    const after = bytes.toString('latin1', end, end + RECORD_END.length + RECORD_START.length);
    const rest = after.replace(/^[\r\n]+/, '');
    // Unless another record follows, hold this one back: the checksum of its gzip member may yet fail.
    if (outlook === 'more' && !rest.startsWith(RECORD_START) && bytes.length < end + HOLD_BACK_BYTES) return null;
    if (!after.startsWith(RECORD_END) && !RECORD_START.startsWith(rest.slice(0, RECORD_START.length))) {
      return this.#fault('the record does not end where its Content-Length says', headBytes);
    }
    const start = this.#position;
    this.#skip(end + after.length - rest.length);
    this.#head = null;
    return { record: { type, url, fields, block: bytes.subarray(headBytes, end) }, start };
  }

  #findVersionLine(outlook: Outlook): boolean {
    const bytes = this.#unread();
    for (let at = bytes.indexOf(RECORD_START); at >= 0; at = bytes.indexOf(RECORD_START, at + 1)) {
      if (!VERSION_LINE.test(bytes.toString('latin1', at, at + VERSION_LINE_BYTES))) continue;
      this.#skip(at);
      this.#lost = false;
      return true;
    }
    this.#skip(outlook === 'end' ? bytes.length : Math.max(0, bytes.length - VERSION_LINE_BYTES));
    return false;
  }

  #fault(fault: string, skipBytes: number): Split {
    const start = this.#position;
    this.#skip(skipBytes);
    this.#head = null;
    this.#lost = true;
    return { fault, start };
  }

  #unread(): Buffer {
    return this.#store.subarray(this.#from, this.#to);
  }

  #skip(bytes: number): void {
    this.#from += bytes;
    this.#position += bytes;
  }
}

const isLineEnd = (byte: number | undefined): boolean => byte === 0x0d || byte === 0x0a;

/** Where a second record starts within a header, as it does when a writer was killed and then went on appending. */
function startOfIntruder(head: Buffer): number {
  const start = head.lastIndexOf(RECORD_START);
  if (start <= 0) return -1;
  const text = head.toString('latin1', start);
  return VERSION_LINE.test(text) && /^WARC-Type:/im.test(text) && /^WARC-Record-ID:/im.test(text) ? start : -1;
}
