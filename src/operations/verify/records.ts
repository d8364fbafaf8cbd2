// Holds the bytes of a segment against what the database says of them.

import { gunzipMember } from '../../formats/warc/gzip.js';
import { decodeDocument, decodeRecord, exchangeOf } from '../../formats/warc/read.js';
import { parseRecordHead, RECORD_END, targetUri, type WarcRecord } from '../../formats/warc/record.js';
import { payloadDigest } from '../../formats/warc/write.js';
import { DraglineError } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import { captureBytes } from '../../storage/segments/captures.js';
import { type SegmentUse, usedSegments } from '../../storage/segments/rows.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { Storage } from '../../storage/storage.js';

export interface SegmentSurvey extends SegmentUse {
  /** Null when the file is missing. */
  size: number | null;
}

export interface Flaw {
  offset: number;
  message: string;
}

/** Far above the size of a warcinfo record. */
const MAX_HEAD_BYTES = 16_384;

/** Sizes are read after the rows, so in a running crawl a sound file is never shorter than its row says. */
export async function surveySegments({ database, segments }: Storage, firstId = 0): Promise<SegmentSurvey[]> {
  const rows = await usedSegments(database, firstId);
  const listed = new Set(await segments.list());
  const surveys: SegmentSurvey[] = [];
  for (const row of rows) surveys.push({ ...row, size: listed.has(row.id) ? await segments.size(row.id) : null });
  return surveys;
}

export function sizeFlaw({ size, committedBytes, sealed }: SegmentSurvey): Flaw | null {
  if (size === null) return { offset: 0, message: 'the file is missing' };
  if (size < committedBytes) return { offset: size, message: `the file is cut short; it had ${committedBytes} bytes` };
  // The tail of an open segment is work that has not been committed yet.
  return sealed && size > committedBytes ? { offset: committedBytes, message: 'the file should end here' } : null;
}

function flawAt(offset: number, check: () => void): Flaw | null {
  try {
    check();
    return null;
  } catch (error) {
    if (!(error instanceof DraglineError)) throw error;
    return { offset, message: error.message };
  }
}

/** Whether a warcinfo record, and nothing else, comes before the first capture; a flaw if what is there is unreadable. */
export async function inspectHead(segments: SegmentStore, survey: SegmentSurvey): Promise<boolean | Flaw> {
  const { id, firstStart, size } = survey;
  if (firstStart === 0 || firstStart > Math.min(MAX_HEAD_BYTES, size ?? 0)) return false;
  const member = await segments.read(id, 0, firstStart);
  let isAlone = false;
  const flaw = flawAt(0, () => {
    const bytes = gunzipMember(member);
    const { type, headBytes, blockBytes } = parseRecordHead(bytes);
    isAlone = type === 'warcinfo' && bytes.length === headBytes + blockBytes + RECORD_END.length;
  });
  return flaw ?? isAlone;
}

function expectRecord(member: Uint8Array, type: string, capture: Capture): WarcRecord {
  const record = decodeRecord(member);
  if (record.type !== type) throw new DraglineError(`expected a ${type} record, found a ${record.type} record`);
  if (record.url !== targetUri(capture.url)) throw new DraglineError(`the record here is that of ${record.url}`);
  return record;
}

function checkResponse(member: Uint8Array, capture: Capture): void {
  const record = expectRecord(member, capture.revisit ? 'revisit' : 'response', capture);
  const { status, fetchedAt, payload } = exchangeOf(record);
  if (status !== capture.status || fetchedAt !== capture.fetchedAt) {
    throw new DraglineError('the record has another status or date than the database');
  }
  const digests = [record.fields.get('warc-payload-digest'), capture.revisit ? capture.digest : payloadDigest(payload)];
  if (digests.some((digest) => digest !== capture.digest)) throw new DraglineError('the payload has another digest');
}

/** The first flaw in a capture's records. Each is a gzip member, whose CRC-32 covers its header and its block. */
export async function captureFlaw(segments: SegmentStore, capture: Capture): Promise<Flaw | null> {
  const bytes = await segments.read(capture.segmentId, capture.start, captureBytes(capture));
  const records: [length: number, check: (member: Uint8Array) => unknown][] = [
    [capture.requestBytes, (member) => expectRecord(member, 'request', capture)],
    [capture.responseBytes, (member) => checkResponse(member, capture)],
    [capture.documentBytes, decodeDocument],
    [capture.renderingBytes, (member) => expectRecord(member, 'conversion', capture)],
  ];
  let at = 0;
  for (const [length, check] of records) {
    const flaw = length > 0 && flawAt(capture.start + at, () => check(bytes.subarray(at, at + length)));
    if (flaw) return flaw;
    at += length;
  }
  return null;
}
