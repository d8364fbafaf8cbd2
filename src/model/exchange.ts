import type { HeaderList } from './headers.js';

/** Why a body is incomplete, in the words of WARC-Truncated (WARC 1.1, section 5.15). */
export type Truncation = 'length' | 'time' | 'disconnect' | 'unspecified';

/** One HTTP request and its response, from the network or from an archive. */
export interface Exchange {
  url: string;
  method: string;
  /** Epoch milliseconds. */
  fetchedAt: number;
  /** The IP address that answered, if known. */
  address: string | null;
  /** As sent, without credentials and cookies. */
  requestHeaders: HeaderList;
  /** Such as `HTTP/1.1`. */
  protocol: string;
  status: number;
  statusText: string;
  headers: HeaderList;
  /** The body without chunk framing, still in its Content-Encoding. */
  payload: Uint8Array;
  truncated: Truncation | null;
}
