import { DraglineError } from '../../model/errors.js';
import type { Exchange } from '../../model/exchange.js';
import { type HeaderList, headerValues, isNamed, trimBlanks } from '../../model/headers.js';
import { requestTarget } from '../../model/request-target.js';
import { originOf } from '../url/fingerprint.js';
import { webAddressOf } from '../url/resolve.js';
import { endOfHead } from './record.js';

/**
 * Payloads are stored without chunk framing and may be cut, so a framing header that would mislead a reader is
 * stored under this prefix. A header that arrives with the prefix gets it again; reading takes one off.
 */
const ORIGINAL = 'X-Dragline-Original-';

const NOT_IN_TOKEN = /[^\w!#$%&'*+.^`|~-]/g;
// Above U+00FF, writing Latin-1 would keep the low byte, which may be a line feed.
const NOT_IN_VALUE = /[\0\r\n\u0100-\uffff]/g;
/** Readers know only the syntax of HTTP/1, so HTTP/2 is written as HTTP/1.1 and named in WARC-Protocol. */
const PROTOCOL = /^HTTP\/[01]\.\d$/;
const STATUS_LINE = /^(HTTP\/[\d.]+)[ \t]+(\d{3})(?:[ \t]([^\r]*))?/i;

type ResponseMessage = Pick<Exchange, 'protocol' | 'status' | 'statusText' | 'headers' | 'payload'>;

export function encodeResponseHead(exchange: Exchange): Uint8Array {
  const { status, statusText, headers, payload } = exchange;
  const bodiless = payload.length === 0 && (status === 304 || exchange.method === 'HEAD');
  const statusLine = `${protocolOf(exchange)} ${String(status).padStart(3, '0')} ${cleanValue(statusText)}`;
  return encodeHead(statusLine, headers, bodiless ? null : payload.length);
}

export function encodeRequestHead(exchange: Exchange): Uint8Array {
  const requestLine = `${cleanToken(exchange.method)} ${targetOf(exchange.url)} ${protocolOf(exchange)}`;
  return encodeHead(requestLine, exchange.requestHeaders, 0);
}

function targetOf(url: string): string {
  const address = webAddressOf(url);
  if (address !== null) return address.slice(originOf(address).length);
  const parsed = URL.parse(url);
  return parsed?.pathname.startsWith('/') ? requestTarget(parsed) : '/';
}

function encodeHead(startLine: string, headers: HeaderList, payloadBytes: number | null): Uint8Array {
  let head = `${startLine}\r\n`;
  for (const header of headers) {
    const name = cleanToken(header[0]);
    const value = header[1];
    const misleads =
      isNamed(name, 'transfer-encoding') ||
      (isNamed(name, 'content-length') && payloadBytes !== null && value !== String(payloadBytes));
    head += `${misleads || name.startsWith(ORIGINAL) ? ORIGINAL : ''}${name}: ${cleanValue(value)}\r\n`;
  }
  return Buffer.from(`${head}\r\n`, 'latin1');
}

/** A test that fails is much quicker than a replacement that finds nothing. */
const replaced = (text: string, pattern: RegExp, mark: string): string =>
  pattern.test(text) ? text.replace(pattern, mark) : text;
const protocolOf = ({ protocol }: Exchange): string => (PROTOCOL.test(protocol) ? protocol : 'HTTP/1.1');
const cleanToken = (token: string): string => replaced(token, NOT_IN_TOKEN, '_') || '_';
const cleanValue = (value: string): string => replaced(value, NOT_IN_VALUE, ' ');

export function parseRequest(block: Buffer): Pick<Exchange, 'method' | 'requestHeaders'> {
  const { startLine, headers } = parseMessage(block);
  return { method: /^\S+/.exec(startLine)?.[0] ?? 'GET', requestHeaders: withOriginalNames(headers) };
}

export function parseResponse(block: Buffer): ResponseMessage {
  let message = parseMessage(block);
  // Tools that record the wire keep interim responses, such as 100 Continue, in front of the real one.
  while (/^HTTP\/\S+ 1\d\d/.test(message.startLine) && message.body.toString('latin1', 0, 5) === 'HTTP/') {
    message = parseMessage(message.body);
  }
  const [, protocol, status, statusText = ''] = STATUS_LINE.exec(message.startLine) ?? [];
  if (!protocol) throw new DraglineError('the response has no HTTP status line');
  const chunked = headerValues(message.headers, 'transfer-encoding').some((value) => /chunked/i.test(value));
  return {
    protocol,
    status: Number(status),
    statusText,
    headers: withOriginalNames(message.headers),
    payload: chunked ? dechunk(message.body) : message.body,
  };
}

function parseMessage(block: Buffer): { startLine: string; headers: HeaderList; body: Buffer } {
  const end = endOfHead(block);
  const headBytes = end < 0 ? block.length : end;
  const [startLine = '', ...lines] = block.toString('latin1', 0, headBytes).split('\n');
  const headers: [string, string][] = [];
  for (const line of lines) {
    const previous = headers.at(-1);
    const colon = line.indexOf(':');
    if (previous && (line[0] === ' ' || line[0] === '\t')) previous[1] += ` ${trimBlanks(line)}`;
    else if (colon > 0) headers.push([trimBlanks(line.slice(0, colon)), trimBlanks(line.slice(colon + 1))]);
  }
  return { startLine, headers, body: block.subarray(headBytes) };
}

function withOriginalNames(headers: HeaderList): HeaderList {
  return headers.map((header) =>
    header[0].startsWith(ORIGINAL) ? [header[0].slice(ORIGINAL.length), header[1]] : header,
  );
}

/** Some writers remove the framing and keep the header, so a body that is not framed comes back as it is. */
function dechunk(body: Buffer): Buffer {
  const payload = Buffer.allocUnsafe(body.length);
  let payloadBytes = 0;
  for (let at = 0; at < body.length; ) {
    const lineEnd = body.indexOf(0x0a, at);
    if (lineEnd < 0 && at > 0) break;
    const sizeLine = body.toString('latin1', at, Math.min(lineEnd + 1, at + 64));
    const size = /^([\da-f]{1,16})[ \t]*(?:;|\r?\n)/i.exec(sizeLine)?.[1];
    if (size === undefined) return body;
    const end = lineEnd + 1 + Number.parseInt(size, 16);
    if (end === lineEnd + 1) break;
    payloadBytes += body.copy(payload, payloadBytes, lineEnd + 1, Math.min(end, body.length));
    at = end + (body[end] === 0x0d ? 2 : 1);
    if (at <= body.length && body[at - 1] !== 0x0a) return body;
  }
  return payload.subarray(0, payloadBytes);
}
