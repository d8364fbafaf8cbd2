import type { Exchange, Truncation } from '../../model/exchange.js';
import { headerValue } from '../../model/headers.js';
import { BodyBuffer } from './body-buffer.js';
import type { Failure } from './failure.js';
import { addHeaderLine, framingOf, isPersistent, parseStatusLine, type ResponseHead } from './response-head.js';

export type Reply = Pick<Exchange, 'protocol' | 'status' | 'statusText' | 'headers' | 'payload' | 'truncated'>;

export const MAX_HEAD_BYTES = 256 * 1024;
/** For the status line with any junk before it, and for the lines between two chunks. */
const MAX_FRAMING_BYTES = 16 * 1024;
const CHUNK_SIZE = /^[ \t]*(?:0x)?([\da-f]+)[ \t\r]*(?:;|$)/i;
export const NOT_HTTP: Failure = { code: 'protocol', message: 'the reply is not HTTP' };
/** Lines are decoded this many bytes at a time, since a call for each line costs more than reading it. */
const HEAD_STRETCH_BYTES = 1024;
const FRAMING_STRETCH_BYTES = 32;

type State = 'status' | 'headers' | 'sized-body' | 'open-body' | 'chunk-size' | 'chunk' | 'trailers';

/**
 * Reads one HTTP/1.x response from bytes split in any way, without I/O. It is our own because undici and node:http
 * both reject replies that browsers show, such as a header name with a space or a repeated Content-Length.
 */
export class ResponseParser {
  /** Once the response is complete: whether another may follow on the same connection. */
  isReusable = false;
  /** Whether any byte has arrived. */
  hasBegun = false;

  private state: State = 'status';
  private result: Reply | Failure | null = null;
  private head: ResponseHead | null = null;
  private body: BodyBuffer | null = null;
  private partialLine = '';
  private headBytes = 0;
  /** Line bytes since the state last changed. */
  private lineBytes = 0;
  private remainingBytes = 0;
  private lastHeaderWasKept = false;

  constructor(
    private readonly method: string,
    private readonly maxBytes: number,
  ) {}

  /** Null while more is needed. It keeps no reference to `bytes`. */
  push(bytes: Buffer): Reply | Failure | null {
    this.hasBegun ||= bytes.length > 0;
    let at = 0;
    while (at < bytes.length && !this.result) {
      at = this.isInBody ? this.readBody(bytes, at) : this.readLines(bytes, at);
    }
    if (at < bytes.length) this.isReusable = false;
    return this.result;
  }

  /** The server closed the connection in good order. */
  end(): Reply | Failure {
    if (this.result) return this.result;
    const { state, head, partialLine } = this;
    if (state === 'open-body' || (state === 'chunk-size' && /^0+\s*$/.test(partialLine))) return this.finish(null);
    // Small servers often leave out the blank line after a redirect.
    const isRedirect = head && head.status >= 300 && head.status < 400 && headerValue(head.headers, 'location');
    if (state === 'headers' && isRedirect && partialLine === '') return this.finish(null);
    const hasJunk = state === 'status' && (this.lineBytes > partialLine.length || !/^(H|$)/i.test(partialLine));
    if (hasJunk) return NOT_HTTP;
    const when = this.hasBegun ? 'in the middle of the response head' : 'without a reply';
    return this.cut('disconnect') ?? { code: 'reset', message: `the server closed the connection ${when}` };
  }

  /** What has arrived so far, or null if the head has not. */
  cut(truncation: Truncation): Reply | null {
    if (!this.body) return null;
    return this.finish(this.state === 'trailers' ? null : truncation);
  }

  private get isInBody(): boolean {
    return this.state === 'sized-body' || this.state === 'chunk' || this.state === 'open-body';
  }

  private readBody(bytes: Buffer, start: number): number {
    const body = this.body as BodyBuffer;
    const end = Math.min(bytes.length, start + this.remainingBytes);
    const fits = body.append(bytes.subarray(start, end));
    this.remainingBytes -= end - start;
    const willOverflow = this.state !== 'open-body' && this.remainingBytes > 0 && body.length === this.maxBytes;
    if (!fits || willOverflow) this.finish('length');
    else if (this.remainingBytes === 0 && this.state === 'chunk') this.enter('chunk-size');
    else if (this.remainingBytes === 0) this.finish(null, true);
    return end;
  }

  private readLines(bytes: Buffer, start: number): number {
    const stretch = bytes.toString('latin1', start, start + (this.body ? FRAMING_STRETCH_BYTES : HEAD_STRETCH_BYTES));
    let at = 0;
    while (at < stretch.length && !this.result && !this.isInBody) at = this.readLine(stretch, at);
    return start + at;
  }

  private readLine(stretch: string, start: number): number {
    const lineFeed = stretch.indexOf('\n', start);
    const end = lineFeed < 0 ? stretch.length : lineFeed + 1;
    if (!this.admitLineBytes(end - start)) return end;
    const line = this.partialLine + stretch.slice(start, lineFeed < 0 ? end : lineFeed);
    this.partialLine = lineFeed < 0 ? line : '';
    if (lineFeed < 0) return end;
    let length = line.length;
    while (length > 0 && line.charCodeAt(length - 1) === 0x0d) length--;
    const text = line.slice(0, length);
    if (this.state === 'status') this.onStatusLine(text);
    else if (this.state === 'headers') this.onHeaderLine(text);
    else if (this.state === 'chunk-size') this.onChunkSize(text);
    else if (text === '') this.finish(null, true);
    return end;
  }

  private admitLineBytes(count: number): boolean {
    this.lineBytes += count;
    if (!this.body) this.headBytes += count;
    if (this.state === 'status' && this.lineBytes > MAX_FRAMING_BYTES) this.result = NOT_HTTP;
    else if (this.state === 'headers' && this.headBytes > MAX_HEAD_BYTES) {
      this.fail(`the response head is larger than ${MAX_HEAD_BYTES / 1024} KB`);
    } else if (this.state === 'chunk-size' && this.lineBytes > MAX_FRAMING_BYTES) this.onBrokenChunk();
    else if (this.state === 'trailers' && this.lineBytes > MAX_HEAD_BYTES) this.finish(null);
    return this.result === null;
  }

  private onStatusLine(line: string): void {
    this.head = parseStatusLine(line);
    if (!this.head) return;
    if (this.head.status < 100 || this.head.status > 999) this.fail('the status code is not a three-digit number');
    else this.enter('headers');
  }

  private onHeaderLine(line: string): void {
    const head = this.head as ResponseHead;
    if (line !== '') this.lastHeaderWasKept = addHeaderLine(head, line, this.lastHeaderWasKept);
    else if (head.status < 200) this.enter('status');
    else this.beginBody(head);
  }

  private beginBody(head: ResponseHead): void {
    const framing = framingOf(head);
    if (this.method === 'HEAD' || this.method === 'CONNECT') this.finish(null, true);
    // A body announced against the rules may still be on its way, and would be taken for the next response.
    else if (head.status === 204 || head.status === 304) this.finish(null, framing === 0 || framing === 'close');
    else if (framing === null) this.fail('the response has Content-Length headers that disagree');
    else if (framing === 0) this.finish(null, true);
    else {
      const statedBytes = typeof framing === 'number' ? framing : null;
      this.body = new BodyBuffer(this.maxBytes, statedBytes);
      this.remainingBytes = statedBytes ?? Number.POSITIVE_INFINITY;
      this.enter(framing === 'chunked' ? 'chunk-size' : framing === 'close' ? 'open-body' : 'sized-body');
    }
  }

  /** The line break after a chunk's data arrives here as an empty line, so a missing or doubled one does no harm. */
  private onChunkSize(line: string): void {
    if (line === '') return;
    const digits = CHUNK_SIZE.exec(line)?.[1];
    if (digits !== undefined) {
      this.remainingBytes = Number.parseInt(digits, 16);
      this.enter(this.remainingBytes === 0 ? 'trailers' : 'chunk');
    } else if (line.trim() !== '') this.onBrokenChunk();
  }

  private onBrokenChunk(): void {
    if (this.body?.length) this.finish('unspecified');
    else this.fail('the body is called chunked but does not start with a chunk');
  }

  private enter(state: State): void {
    this.state = state;
    this.lineBytes = 0;
  }

  private fail(message: string): void {
    this.result = { code: 'protocol', message };
  }

  private finish(truncated: Truncation | null, endedCleanly = false): Reply {
    const head = this.head as ResponseHead;
    const { protocol, status, statusText, headers } = head;
    // With both chunks and a length, a proxy on the way may have seen another end than we did (RFC 9112, section 6.1).
    const isAmbiguous = this.state === 'trailers' && headerValue(headers, 'content-length') !== undefined;
    this.isReusable = endedCleanly && !isAmbiguous && isPersistent(head);
    const reply = { protocol, status, statusText, headers, payload: this.body?.bytes() ?? Buffer.alloc(0), truncated };
    this.result = reply;
    return reply;
  }
}
