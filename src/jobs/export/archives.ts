// WARC, WET, WAT and WACZ. Stored records are checked and then copied as they are.
import type { WaczCapture } from '../../archive/wacz.js';
import { encodeWat } from '../../archive/wat.js';
import { encodeWet } from '../../archive/wet.js';
import { segmentName } from '../../contracts/segment-store.js';
import { isHtmlType } from '../../media/media-type.js';
import type { Capture } from '../../model/records.js';
import { parseRequest } from '../../warc/http-message.js';
import { decodeDocument, decodeDocumentText, decodeRecord } from '../../warc/read.js';
import type { WarcRecord } from '../../warc/record.js';
import { type CaptureReader, type Part, placeOf } from './capture-reader.js';

interface Stored {
  part: Part;
  member: Uint8Array;
  record: WarcRecord;
}

function readStored(reader: CaptureReader, capture: Capture, part: Part): Promise<Stored> {
  return reader.read(capture, part, (member) => ({ part, member, record: decodeRecord(member) }));
}

/** Null for a HEAD request, whose empty answer a replay would show in place of the page. */
async function readPair(reader: CaptureReader, capture: Capture): Promise<[response: Stored, request?: Stored] | null> {
  if (capture.requestBytes === 0) return [await readStored(reader, capture, 'response')];
  const request = await readStored(reader, capture, 'request');
  if (parseRequest(request.record.block).method === 'HEAD') return null;
  return [await readStored(reader, capture, 'response'), request];
}

const inWireOrder = ([response, request]: [Stored, Stored?]): Stored[] => (request ? [request, response] : [response]);

export async function warcMembers(reader: CaptureReader, capture: Capture): Promise<Uint8Array[] | null> {
  const pair = await readPair(reader, capture);
  if (!pair) return null;
  const rendering = capture.renderingBytes > 0 ? [await readStored(reader, capture, 'rendering')] : [];
  return [...inWireOrder(pair), ...rendering].map(({ member }) => member);
}

export async function watMembers(reader: CaptureReader, capture: Capture): Promise<Uint8Array[] | null> {
  const pair = await readPair(reader, capture);
  if (!pair) return null;
  const document = capture.documentBytes > 0 ? await reader.read(capture, 'document', decodeDocument) : undefined;
  const fileName = segmentName(capture.segmentId);
  return inWireOrder(pair).map(({ part, record }) =>
    encodeWat({ record, document, container: { fileName, ...placeOf(capture, part) } }),
  );
}

export async function wetMembers(reader: CaptureReader, capture: Capture): Promise<Uint8Array[] | null> {
  const document = await reader.read(capture, 'document', decodeDocumentText);
  if (document.text === '' && document.title === '') return null;
  const refersTo = (await reader.read(capture, 'response', decodeRecord)).fields.get('warc-record-id');
  return [encodeWet({ url: capture.url, fetchedAt: capture.fetchedAt, document, refersTo })];
}

export async function waczCapture(reader: CaptureReader, capture: Capture): Promise<WaczCapture | null> {
  const { url, fetchedAt, status, digest, contentType, revisit } = capture;
  // A browser can do nothing with a 304 that it did not ask for, and the original stands for that visit.
  const pair = status === 304 ? null : await readPair(reader, capture);
  if (!pair) return null;
  const isPage = capture.documentBytes > 0 && isHtmlType(contentType ?? '');
  const document = isPage ? await reader.read(capture, 'document', decodeDocumentText) : undefined;
  return {
    url,
    fetchedAt,
    status,
    digest,
    mediaType: revisit ? 'warc/revisit' : (contentType ?? 'unk'),
    response: pair[0].member,
    request: pair[1]?.member,
    page: document && { title: document.title, text: document.text },
  };
}
