// Reads single records whose place is known. Damage throws a DraglineError; scan.ts reads whole files.
import type { ParsedDocument } from '../../model/document.js';
import { DraglineError } from '../../model/errors.js';
import type { Exchange, Truncation } from '../../model/exchange.js';
import { DOCUMENT_MEDIA_TYPE, type DocumentText, parseDocumentLinks, parseDocumentText } from './document-block.js';
import { borrowGunzipped, gunzipMember } from './gzip.js';
import { parseRequest, parseResponse } from './http-message.js';
import { parseRecordHead, type WarcRecord } from './record.js';

const TRUNCATIONS: readonly Truncation[] = ['length', 'time', 'disconnect'];

export function decodeRecord(member: Uint8Array): WarcRecord {
  return recordOf(gunzipMember(member));
}

function recordOf(bytes: Buffer): WarcRecord {
  const { type, url, fields, headBytes, blockBytes } = parseRecordHead(bytes);
  if (bytes.length < headBytes + blockBytes) throw new DraglineError('the record is shorter than its Content-Length');
  return { type, url, fields, block: bytes.subarray(headBytes, headBytes + blockBytes) };
}

/** A revisit record gives an empty payload. Without the request record, the request is a GET with no headers. */
export function decodeExchange(responseMember: Uint8Array, requestMember?: Uint8Array | null): Exchange {
  return exchangeOf(decodeRecord(responseMember), requestMember ? decodeRecord(requestMember) : undefined);
}

export function exchangeOf(response: WarcRecord, request?: WarcRecord): Exchange {
  if (response.type !== 'revisit') expectType(response, 'response');
  if (request) expectType(request, 'request');
  const truncated = response.fields.get('warc-truncated');
  return {
    url: response.url,
    fetchedAt: dateOf(response),
    address: response.fields.get('warc-ip-address') ?? null,
    ...(request ? parseRequest(request.block) : { method: 'GET', requestHeaders: [] }),
    ...parseResponse(response.block),
    ...(response.fields.get('warc-protocol') === 'h2' && { protocol: 'HTTP/2' }),
    truncated: truncated === undefined ? null : (TRUNCATIONS.find((known) => known === truncated) ?? 'unspecified'),
  };
}

/** WARC-Date in epoch milliseconds. */
function dateOf(record: WarcRecord): number {
  const epochMs = Date.parse(record.fields.get('warc-date') ?? '');
  if (Number.isNaN(epochMs)) throw new DraglineError('the record has no valid WARC-Date');
  return epochMs;
}

export function decodeDocument(member: Uint8Array): ParsedDocument {
  return documentOf(borrowBlock(member));
}

export function documentOf(block: Buffer): ParsedDocument {
  return { ...parseDocumentText(block), links: parseDocumentLinks(block) };
}

/** Cheaper than `decodeDocument`, since the links are skipped unparsed. */
export function decodeDocumentText(member: Uint8Array): DocumentText {
  return parseDocumentText(borrowBlock(member));
}

export function documentBlock(member: Uint8Array): Buffer {
  return blockOfDocument(decodeRecord(member));
}

/** For a caller that keeps none of its bytes. */
function borrowBlock(member: Uint8Array): Buffer {
  return blockOfDocument(recordOf(borrowGunzipped(member)));
}

function blockOfDocument(record: WarcRecord): Buffer {
  expectType(record, 'metadata');
  if (record.fields.get('content-type') !== DOCUMENT_MEDIA_TYPE) {
    throw new DraglineError('the metadata record holds no parsed document');
  }
  return record.block;
}

function expectType(record: WarcRecord, type: string): void {
  if (record.type !== type) throw new DraglineError(`expected a ${type} record, found ${JSON.stringify(record.type)}`);
}
