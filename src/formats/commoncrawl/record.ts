import { isUtf8 } from 'node:buffer';
import { encode } from 'cborg';
import type { Exchange } from '../../model/exchange.js';
import type { HeaderList } from '../../model/headers.js';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../../model/product.js';
import { getHost } from '../url/parts.js';
import type { DumpOptions } from './options.js';

/** Tag 55799, which marks a file as CBOR (RFC 8949, section 3.4.6). */
const SELF_DESCRIBE = Uint8Array.of(0xd9, 0xd9, 0xf7);
export const MAX_INLINKS = 5000;
/** cborg sorts keys unless told that all are equal, and the schema fixes their order. */
const IN_GIVEN_ORDER = { mapSorter: (): number => 0 };

/** CBOR's major types 2 and 3, in the first byte of a length. */
const STRING_TYPES = { bytes: 0x40, text: 0x60 };

/** Text is valid UTF-8. */
export interface Body {
  type: 'text' | 'bytes';
  bytes: Uint8Array;
}

export interface RecordSource {
  exchange: Exchange;
  body: Body;
  key: string;
  importedAt: number;
  inlinks: readonly string[] | undefined;
}

/** The bytes of one record's file, in parts. */
export function encodeDumpRecord(source: RecordSource, options: DumpOptions): Uint8Array[] {
  const { body, key, importedAt, inlinks } = source;
  const tail = { key, imported: String(importedAt), ...(inlinks && { inlinks: inlinks.slice(0, MAX_INLINKS) }) };
  if (options.jsonInCbor) {
    return [SELF_DESCRIBE, encode(JSON.stringify({ ...headOf(source, jsonBody(body), options), ...tail }, null, 2))];
  }
  // The body is spliced in over an empty one, which saves decoding, encoding and copying nearly all of the bytes.
  const frame = encode({ ...headOf(source, { body: '' }, options), ...tail }, IN_GIVEN_ORDER);
  // The empty string takes one byte, as does the start of the tail's own map.
  const bodyAt = frame.length - encode(tail).length;
  const length = encode(body.bytes.length).map((byte, index) => (index === 0 ? byte | STRING_TYPES[body.type] : byte));
  return [SELF_DESCRIBE, frame.subarray(0, bodyAt), length, body.bytes, frame.subarray(bodyAt + 1)];
}

function jsonBody({ type, bytes }: Body): object {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return type === 'text' ? { body: buffer.toString() } : { body: buffer.toString('base64'), bodyEncoding: 'base64' };
}

/** The fields up to the response's body, which comes last. */
function headOf({ exchange }: RecordSource, bodyFields: object, options: DumpOptions): object {
  const { client = {} } = options;
  const responseHeaders = options.simpleDateFormat ? withEpochDate(exchange.headers) : exchange.headers;
  return {
    url: exchange.url,
    timestamp: String(exchange.fetchedAt),
    request: {
      method: exchange.method,
      client: {
        hostname: client.hostname ?? '',
        address: client.address ?? '',
        software: `${PRODUCT_NAME}/${PRODUCT_VERSION}`,
        robots: 'classic',
        contact: { name: client.contactName ?? '', email: client.contactEmail ?? '' },
      },
      headers: headersOf(exchange.requestHeaders, options),
      body: null,
    },
    response: {
      status: String(exchange.status),
      server: { hostname: getHost(exchange.url) ?? '', address: exchange.address ?? '' },
      headers: headersOf(responseHeaders, options),
      ...bodyFields,
    },
  };
}

function headersOf(headers: HeaderList, { jsonArray }: DumpOptions): object {
  const pairs = headers.map(([name, value]): [string, string] => [name, asText(value)]);
  if (jsonArray) return pairs;
  // Repeats are joined as RFC 9110, section 5.3 allows, under the first spelling of their name.
  const byName = new Map<string, [string, string]>();
  for (const pair of pairs) {
    const earlier = byName.get(pair[0].toLowerCase());
    if (earlier) earlier[1] += `, ${pair[1]}`;
    else byName.set(pair[0].toLowerCase(), pair);
  }
  return Object.fromEntries(byName.values());
}

/** Header values are bytes, which today's servers mostly mean as UTF-8. */
function asText(value: string): string {
  if (!/[\x80-\xff]/.test(value)) return value;
  const bytes = Buffer.from(value, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : value;
}

function withEpochDate(headers: HeaderList): HeaderList {
  return headers.map(([name, value]) => {
    const epochMs = name.toLowerCase() === 'date' ? Date.parse(value) : Number.NaN;
    return [name, Number.isNaN(epochMs) ? value : String(epochMs)];
  });
}
