// Each function returns whole WARC 1.1 records, one gzip member each, ready to append to a file.
import { hash } from 'node:crypto';
import type { ParsedDocument } from '../model/document.js';
import type { Exchange } from '../model/exchange.js';
import { headerValue } from '../model/headers.js';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../model/product.js';
import { DOCUMENT_MEDIA_TYPE, encodeDocumentBlock } from './document-block.js';
import { encodeRequestHead, encodeResponseHead } from './http-message.js';
import { encodeRecord, fieldLine, newRecordId, packRecord, type RecordOptions, targetUri, warcDate } from './record.js';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const REVISIT_PROFILES = 'http://netpreserve.org/warc/1.1/revisit/';
const REQUEST_TYPE = fieldLine('Content-Type', 'application/http; msgtype=request');
const RESPONSE_TYPE = fieldLine('Content-Type', 'application/http; msgtype=response');
const DOCUMENT_TYPE = fieldLine('Content-Type', DOCUMENT_MEDIA_TYPE);
const RENDERING_TYPE = fieldLine('Content-Type', 'text/html; charset=utf-8');

/** The earlier capture that holds the payload of a revisit. */
export interface RevisitTarget {
  url: string;
  fetchedAt: number;
  digest: string;
}

export interface CaptureSource {
  exchange: Exchange;
  /** `payloadDigest(exchange.payload)`. */
  digest: string;
  document?: ParsedDocument | undefined;
  /** The document's text as UTF-8, if it is at hand. */
  textBytes?: Uint8Array | undefined;
  revisitOf?: RevisitTarget | undefined;
}

export interface EncodedCapture {
  request: Uint8Array;
  /** A response record, or a revisit record when `revisitOf` was given. */
  response: Uint8Array;
  document: Uint8Array | null;
}

/** SHA-1 in Base32, the form that web archives compare. */
export function payloadDigest(payload: Uint8Array): string {
  let digest = 'sha1:';
  let bits = 0;
  let bitCount = 0;
  for (const byte of hash('sha1', payload, 'buffer')) {
    bits = (bits << 8) | byte;
    for (bitCount += 8; bitCount >= 5; bitCount -= 5) digest += BASE32[(bits >>> (bitCount - 5)) & 31];
  }
  return digest;
}

export function encodeWarcinfo(fileName: string, version: RecordOptions['version'] = '1.1'): Uint8Array {
  return encodeRecord(
    {
      'WARC-Type': 'warcinfo',
      'WARC-Record-ID': newRecordId(),
      'WARC-Date': warcDate(Date.now()),
      'WARC-Filename': fileName,
      'Content-Type': 'application/warc-fields',
    },
    [
      `software: ${PRODUCT_NAME}/${PRODUCT_VERSION}\r\n`,
      `format: WARC File Format ${version}\r\n`,
      `conformsTo: https://iipc.github.io/warc-specifications/specifications/warc-format/warc-${version}/\r\n`,
    ],
    { version },
  );
}

/** The fields that place a record: its date and its URL. */
function placeLines(url: string, fetchedAt: number): string {
  return `WARC-Date: ${warcDate(fetchedAt)}\r\nWARC-Target-URI: ${targetUri(url)}\r\n`;
}

function startLines(type: string, id: string, place: string): string {
  return `WARC/1.1\r\nWARC-Type: ${type}\r\nWARC-Record-ID: ${id}\r\n${place}`;
}

/** This runs for every page, so it writes headers as text, and cleans only the values that came from outside. */
export function encodeCapture({ exchange, digest, document, textBytes, revisitOf }: CaptureSource): EncodedCapture {
  const place = placeLines(exchange.url, exchange.fetchedAt);
  const responseId = newRecordId();
  const beside = `${place}WARC-Concurrent-To: ${responseId}\r\n`;
  const request = packRecord(startLines('request', newRecordId(), beside) + REQUEST_TYPE, [
    encodeRequestHead(exchange),
  ]);
  const lines =
    startLines(revisitOf ? 'revisit' : 'response', responseId, place) +
    fieldLine('WARC-IP-Address', exchange.address) +
    (exchange.protocol.startsWith('HTTP/2') ? 'WARC-Protocol: h2\r\n' : '') +
    fieldLine('WARC-Payload-Digest', revisitOf?.digest ?? digest) +
    fieldLine('WARC-Truncated', exchange.truncated) +
    RESPONSE_TYPE;
  const head = encodeResponseHead(exchange);
  const response = revisitOf
    ? packRecord(lines + revisitLines(exchange, revisitOf), [head])
    : packRecord(lines, [head, exchange.payload], isCompressed(exchange));
  return { request, response, document: document ? documentRecord(beside, document, textBytes) : null };
}

/** A small payload is outweighed by its headers, which do shrink. */
function isCompressed({ headers, payload }: Exchange): boolean {
  return payload.length > 8192 && /gzip|br|deflate/i.test(headerValue(headers, 'content-encoding') ?? '');
}

function revisitLines(exchange: Exchange, target: RevisitTarget): string {
  const profile = exchange.status === 304 ? 'server-not-modified' : 'identical-payload-digest';
  return (
    `WARC-Profile: ${REVISIT_PROFILES}${profile}\r\n` +
    `WARC-Refers-To-Target-URI: ${targetUri(target.url)}\r\n` +
    `WARC-Refers-To-Date: ${warcDate(target.fetchedAt)}\r\n`
  );
}

/** A metadata record on its own, for a stored response that was parsed again. */
export function encodeDocument(url: string, fetchedAt: number, document: ParsedDocument): Uint8Array {
  return documentRecord(placeLines(url, fetchedAt), document);
}

function documentRecord(place: string, document: ParsedDocument, textBytes?: Uint8Array): Uint8Array {
  const lines = startLines('metadata', newRecordId(), place) + DOCUMENT_TYPE;
  return packRecord(lines, encodeDocumentBlock(document, textBytes));
}

/** A conversion record that holds a page's DOM after a browser ran its scripts. */
export function encodeRendering(url: string, fetchedAt: number, html: string): Uint8Array {
  return packRecord(startLines('conversion', newRecordId(), placeLines(url, fetchedAt)) + RENDERING_TYPE, [html]);
}
