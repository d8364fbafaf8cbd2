import http2 from 'node:http2';
import type { Socket } from 'node:net';
import type { Truncation } from '../../../model/exchange.js';
import { type HeaderList, headerValue } from '../../../model/headers.js';
import { BodyBuffer } from '../body-buffer.js';
import { type Failure, failureOf } from '../failure.js';
import type { OutgoingRequest } from '../request.js';
import { MAX_HEAD_BYTES, type Reply } from '../response-parser.js';
import type { Cancellation } from './cancellation.js';
import { type Connection, DEFAULT_IDLE_MS, STALE_CONNECTION } from './connection.js';

const { NGHTTP2_CANCEL, NGHTTP2_PROTOCOL_ERROR } = http2.constants;
/** The default window of 64 KB would cost a round trip for each 64 KB of a body. */
const WINDOW_BYTES = 4 << 20;
/** RFC 9113, section 8.2.2. */
const HTTP1_ONLY = new Set(['host', 'connection', 'keep-alive', 'proxy-connection', 'te', 'http2-settings']);

/** Carries any number of exchanges at once. */
export class Http2Connection implements Connection {
  readonly isMultiplexed = true;
  idleMs = DEFAULT_IDLE_MS;
  onClose: (() => void) | null = null;

  private readonly session: http2.ClientHttp2Session;
  private openStreams = 0;
  private hasAnswered = false;

  constructor(
    private readonly socket: Socket,
    readonly address: string | null,
    origin: string,
  ) {
    this.session = http2.connect(origin, {
      createConnection: () => socket,
      maxHeaderListPairs: 4096,
      settings: { enablePush: false, initialWindowSize: WINDOW_BYTES, maxHeaderListSize: MAX_HEAD_BYTES },
    });
    this.session.once('connect', () => this.session.destroyed || this.session.setLocalWindowSize(WINDOW_BYTES));
    for (const event of ['error', 'goaway', 'close']) this.session.on(event, () => this.close());
    this.session.unref();
  }

  async send(request: OutgoingRequest, maxBytes: number, cancellation: Cancellation): Promise<Reply | Failure> {
    const isReused = this.hasAnswered;
    this.openStreams++;
    try {
      const stream = this.session.request(fieldsOf(request), { endStream: !request.body });
      if (request.body) stream.end(request.body);
      const outcome = await readStream(stream, maxBytes, cancellation);
      // Silence on one stream may be a dead connection, which must not swallow later requests too.
      if (cancellation.isCancelled) this.close();
      else if ('status' in outcome) this.hasAnswered = true;
      else if (isReused && outcome.code === 'reset' && this.idleMs === 0) return STALE_CONNECTION;
      return outcome;
    } catch (error) {
      return isReused && (this.session.closed || this.session.destroyed)
        ? STALE_CONNECTION
        : failureOf(error, 'protocol');
    } finally {
      this.openStreams--;
      if (this.idleMs === 0) this.close();
    }
  }

  close(): void {
    this.idleMs = 0;
    this.onClose?.();
    if (this.openStreams > 0) return;
    this.session.destroy();
    this.socket.destroy();
  }
}

function fieldsOf({ url, method, target, headers, secretHeaders }: OutgoingRequest): http2.OutgoingHttpHeaders {
  const fields = new Map([
    [':method', method],
    [':authority', url.host],
    [':scheme', 'https'],
    [':path', target],
  ]);
  for (const [spelling, value] of [...headers, ...secretHeaders]) {
    const name = spelling.toLowerCase();
    if (HTTP1_ONLY.has(name)) continue;
    fields.set(name, fields.has(name) ? `${fields.get(name)}${name === 'cookie' ? ';' : ','} ${value}` : value);
  }
  return Object.fromEntries(fields);
}

function readStream(
  stream: http2.ClientHttp2Stream,
  maxBytes: number,
  cancellation: Cancellation,
): Promise<Reply | Failure> {
  return new Promise((resolve) => {
    let response: { status: number; headers: HeaderList; body: BodyBuffer } | null = null;
    let failure: Failure = { code: 'reset', message: 'the server closed the stream without a reply' };
    let isSettled = false;
    const settle = (truncated: Truncation | null): void => {
      if (isSettled) return;
      isSettled = true;
      if (response) {
        const { status, headers, body } = response;
        resolve({ protocol: 'HTTP/2', status, statusText: '', headers, payload: body.bytes(), truncated });
      } else resolve(failure);
      if (!stream.closed) stream.close(NGHTTP2_CANCEL);
    };
    stream.on('response', (fields: http2.IncomingHttpHeaders, _flags: number, rawFields: string[]) => {
      const headers = headersOf(rawFields);
      const status = Number(fields[':status']);
      const hasBody = stream.sentHeaders[':method'] !== 'HEAD' && status !== 204 && status !== 304;
      const statedBytes = (hasBody && Number(headerValue(headers, 'content-length'))) || null;
      response = { status, headers, body: new BodyBuffer(maxBytes, statedBytes) };
    });
    stream.on('data', (bytes: Buffer) => isSettled || response?.body.append(bytes) || settle('length'));
    stream.on('error', (error) => {
      failure = failureOf(error, stream.rstCode === NGHTTP2_PROTOCOL_ERROR ? 'protocol' : 'reset');
    });
    stream.on('end', () => response && settle(stream.rstCode || response.body.isShort ? 'disconnect' : null));
    stream.on('close', () => settle('disconnect'));
    cancellation.onCancel((reason) => {
      failure = reason;
      if (reason.code !== 'timeout') response = null;
      settle('time');
    });
  });
}

function headersOf(rawFields: readonly string[]): HeaderList {
  const headers: [string, string][] = [];
  for (let at = 0; at < rawFields.length; at += 2) {
    const name = rawFields[at] as string;
    if (!name.startsWith(':')) headers.push([name, rawFields[at + 1] as string]);
  }
  return headers;
}
