import type { Failure } from '../failure.js';
import type { OutgoingRequest } from '../request.js';
import type { Reply } from '../response-parser.js';
import type { Cancellation } from './cancellation.js';

/** How long a connection is kept when the server does not say how long it will wait. */
export const DEFAULT_IDLE_MS = 30_000;

/** An open connection, in either version of HTTP. It never keeps the process alive: a fetch's deadline does. */
export interface Connection {
  /** The server's IP address; null behind a proxy. */
  readonly address: string | null;
  /** It takes more requests while one is under way. */
  readonly isMultiplexed: boolean;
  /** How long it may lie unused from now on; 0 when it must not be used again. */
  readonly idleMs: number;
  /** Called when it can take no more requests. */
  onClose: (() => void) | null;
  send(request: OutgoingRequest, maxBytes: number, cancellation: Cancellation): Promise<Reply | Failure>;
  /** Takes no more requests, and closes once those under way have ended. */
  close(): void;
}

export const STALE_CONNECTION: Failure = {
  code: 'stale-connection',
  message: 'a reused connection ended without a reply',
};
