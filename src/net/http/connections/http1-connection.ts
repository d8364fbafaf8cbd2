import type { Socket } from 'node:net';
import { type HeaderList, headerValue } from '../../../model/headers.js';
import { type Failure, failureOf } from '../failure.js';
import { type OutgoingRequest, requestHead } from '../request.js';
import { NOT_HTTP, type Reply, ResponseParser } from '../response-parser.js';
import type { Cancellation } from './cancellation.js';
import { type Connection, DEFAULT_IDLE_MS, STALE_CONNECTION } from './connection.js';

const MAX_IDLE_MS = 120_000;

/** Carries one HTTP/1.1 exchange at a time. */
export class Http1Connection implements Connection {
  readonly isMultiplexed = false;
  idleMs = DEFAULT_IDLE_MS;
  onClose: (() => void) | null = null;

  private current: { parser: ResponseParser; resolve(outcome: Reply | Failure): void } | null = null;
  private isReused = false;

  constructor(
    private readonly socket: Socket,
    readonly address: string | null,
  ) {
    socket.unref();
    socket.on('data', (bytes: Buffer) => this.receive(bytes));
    socket.on('end', () => this.lose(null));
    socket.on('error', (error) => this.lose(failureOf(error, 'reset')));
    socket.on('close', () => this.lose({ code: 'reset', message: 'the connection was closed' }));
  }

  send(request: OutgoingRequest, maxBytes: number, cancellation: Cancellation): Promise<Reply | Failure> {
    return new Promise((resolve) => {
      const { method, body } = request;
      const parser = new ResponseParser(method, maxBytes);
      this.current = { parser, resolve };
      const target = request.isForwarded ? request.url.origin + request.target : request.target;
      const head = requestHead(method, target, request.headers, request.secretHeaders);
      this.socket.write(body ? Buffer.concat([Buffer.from(head, 'latin1'), body]) : head, 'latin1');
      cancellation.onCancel((reason) => {
        if (this.current?.parser === parser) this.settle((reason.code === 'timeout' && parser.cut('time')) || reason);
      });
    });
  }

  /** `bytes` may be overwritten once this returns. */
  receive(bytes: Buffer): void {
    // Bytes that nobody asked for would be taken for the next response.
    if (!this.current) this.close();
    const outcome = this.current?.parser.push(bytes);
    if (outcome) this.settle(outcome);
  }

  close(): void {
    this.idleMs = 0;
    if (!this.current) this.socket.destroy();
    this.onClose?.();
  }

  /** `failure` is null when the server closed in good order. */
  private lose(failure: Failure | null): void {
    const parser = this.current?.parser;
    if (!parser) this.close();
    else if (this.isReused && !parser.hasBegun) this.settle(STALE_CONNECTION);
    else this.settle(failure ? (parser.cut('disconnect') ?? failure) : parser.end());
  }

  private settle(outcome: Reply | Failure): void {
    if (!this.current) return;
    const { parser, resolve } = this.current;
    // Junk on a reused connection is the late surplus of the response before, and says nothing about this URL.
    const isLeftover = this.isReused && outcome === NOT_HTTP;
    this.current = null;
    this.isReused = true;
    // A server may answer before it has read the whole request.
    const canGoOn = this.idleMs > 0 && parser.isReusable && this.socket.writableLength === 0;
    if (canGoOn && 'headers' in outcome) this.idleMs = hintedIdleMs(outcome.headers) ?? this.idleMs;
    if (!canGoOn || this.idleMs === 0) this.close();
    resolve(isLeftover ? STALE_CONNECTION : outcome);
  }
}

/** Stops short of the server's own limit, so that a request does not cross its closing of the connection. */
function hintedIdleMs(headers: HeaderList): number | null {
  const seconds = /\btimeout\s*=\s*(\d+)/i.exec(headerValue(headers, 'keep-alive') ?? '')?.[1];
  if (seconds === undefined) return null;
  const limitMs = Number(seconds) * 1000;
  return Math.min(Math.max(limitMs - 1000, limitMs / 2), MAX_IDLE_MS);
}
