// Each function returns whole WARC 1.1 records, one gzip member each, ready to append to a file.
import { hash } from 'node:crypto';
import type { ParsedDocument } from '../model/document.js';
import type { Exchange } from '../model/exchange.js';
import { headerValue } from '../model/headers.js';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../model/product.js';
import { DOCUMENT_MEDIA_TYPE, encodeDocumentBlock } from './document-block.js';
import { encodeRequestHead, encodeResponseHead } from './http-message.js';
import { encodeRecord, type NamedFields, newRecordId, type RecordOptions, targetUri, warcDate } from './record.js';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const REVISIT_PROFILES = 'http://netpreserve.org/warc/1.1/revisit/';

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

export function encodeCapture({ exchange, digest, document, revisitOf }: CaptureSource): EncodedCapture {
  const url = targetUri(exchange.url);
  const date = warcDate(exchange.fetchedAt);
  const responseId = newRecordId();
  const request = encodeRecord(
    {
      'WARC-Type': 'request',
      'WARC-Record-ID': newRecordId(),
      'WARC-Date': date,
      'WARC-Target-URI': url,
      'WARC-Concurrent-To': responseId,
      'Content-Type': 'application/http; msgtype=request',
    },
    [encodeRequestHead(exchange)],
  );
  const fields = {
    'WARC-Type': 'response',
    'WARC-Record-ID': responseId,
    'WARC-Date': date,
    'WARC-Target-URI': url,
    'WARC-IP-Address': exchange.address,
    'WARC-Protocol': exchange.protocol.startsWith('HTTP/2') ? 'h2' : null,
    'WARC-Payload-Digest': digest,
    'WARC-Truncated': exchange.truncated,
    'Content-Type': 'application/http; msgtype=response',
  };
  const head = encodeResponseHead(exchange);
  const response = revisitOf
    ? encodeRecord({ ...fields, ...revisitFields(exchange, revisitOf) }, [head])
    : encodeRecord(fields, [head, exchange.payload], { isCompressed: isCompressed(exchange) });
  return { request, response, document: document ? documentRecord(url, date, document, responseId) : null };
}

/** A small payload is outweighed by its headers, which do shrink. */
function isCompressed({ headers, payload }: Exchange): boolean {
  return payload.length > 8192 && /gzip|br|deflate/i.test(headerValue(headers, 'content-encoding') ?? '');
}

function revisitFields(exchange: Exchange, target: RevisitTarget): NamedFields {
  return {
    'WARC-Type': 'revisit',
    'WARC-Payload-Digest': target.digest,
    'WARC-Profile': REVISIT_PROFILES + (exchange.status === 304 ? 'server-not-modified' : 'identical-payload-digest'),
    'WARC-Refers-To-Target-URI': targetUri(target.url),
    'WARC-Refers-To-Date': warcDate(target.fetchedAt),
  };
}

/** A metadata record on its own, for a stored response that was parsed again. */
export function encodeDocument(url: string, fetchedAt: number, document: ParsedDocument): Uint8Array {
  return documentRecord(targetUri(url), warcDate(fetchedAt), document, null);
}

function documentRecord(url: string, date: string, document: ParsedDocument, responseId: string | null): Uint8Array {
  return encodeRecord(
    {
      'WARC-Type': 'metadata',
      'WARC-Record-ID': newRecordId(),
      'WARC-Date': date,
      'WARC-Target-URI': url,
      'WARC-Concurrent-To': responseId,
      'Content-Type': DOCUMENT_MEDIA_TYPE,
    },
    encodeDocumentBlock(document),
  );
}

/** A conversion record that holds a page's DOM after a browser ran its scripts. */
export function encodeRendering(url: string, fetchedAt: number, html: string): Uint8Array {
  return encodeRecord(
    {
      'WARC-Type': 'conversion',
      'WARC-Record-ID': newRecordId(),
      'WARC-Date': warcDate(fetchedAt),
      'WARC-Target-URI': targetUri(url),
      'Content-Type': 'text/html; charset=utf-8',
    },
    [html],
  );
}
