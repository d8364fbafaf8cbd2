// Reads a stored page again, under today's rules.

import { decodeDocument, decodeExchange, decodeRecord } from '../../formats/warc/read.js';
import type { ParsedDocument } from '../../model/document.js';
import type { Exchange } from '../../model/exchange.js';
import type { Capture, UrlRecord } from '../../model/records.js';
import { captureBytes } from '../../storage/segments/captures.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';

export interface StoredPage {
  exchange: Exchange;
  document: ParsedDocument;
  rendering: string | null;
}

export async function readStored(segments: SegmentStore, capture: Capture): Promise<StoredPage> {
  const bytes = await segments.read(capture.segmentId, capture.start, captureBytes(capture));
  let end = 0;
  const next = (length: number): Uint8Array => {
    end += length;
    return bytes.subarray(end - length, end);
  };
  const request = next(capture.requestBytes);
  return {
    exchange: decodeExchange(next(capture.responseBytes), request),
    document: decodeDocument(next(capture.documentBytes)),
    rendering: capture.renderingBytes > 0 ? decodeRecord(next(capture.renderingBytes)).block.toString() : null,
  };
}

/** How format 1, which lacks the exclusion `plugin-crash`, tells of one. */
const STORED_CRASH = /^the plugin [^:]* stopped its worker: /;

/** It hung or killed a worker, and here there is no other thread to go on with. */
export const isSetAside = ({ detail }: Pick<UrlRecord, 'detail'>, exclusion: string | null | undefined): boolean =>
  exclusion === 'plugin-crash' || (exclusion === 'plugin' && STORED_CRASH.test(detail ?? ''));
