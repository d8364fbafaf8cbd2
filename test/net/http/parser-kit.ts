import { ResponseParser } from '../../../src/net/http/response-parser.js';

/** Feeds the pieces and then the end of the connection, overwriting each piece after use as a socket would. */
export function parseResponse(pieces: Uint8Array[], { method = 'GET', maxBytes = 1 << 25 } = {}) {
  const parser = new ResponseParser(method, maxBytes);
  for (const piece of pieces) {
    const bytes = Buffer.from(piece);
    parser.push(bytes);
    bytes.fill('#');
  }
  const outcome = parser.end();
  if ('code' in outcome) return outcome;
  return { ...outcome, text: Buffer.from(outcome.payload).toString('latin1'), isReusable: parser.isReusable };
}
