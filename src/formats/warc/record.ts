import { randomUUID } from 'node:crypto';
import { DraglineError } from '../../model/errors.js';
import { byteLengthOf, memberOf, type PlainMember } from './gzip.js';

export interface WarcRecord {
  /** WARC-Type, in lower case. */
  type: string;
  /** WARC-Target-URI without angle brackets, or an empty string. */
  url: string;
  /** Named fields by lower-case name. Repeated WARC-Concurrent-To values are joined by a space; otherwise the first wins. */
  fields: ReadonlyMap<string, string>;
  block: Buffer;
}

export interface RecordHead extends Omit<WarcRecord, 'block'> {
  headBytes: number;
  blockBytes: number;
}

/** Fields to write, in order. One without a value is left out. */
export type NamedFields = Readonly<Record<string, string | null | undefined>>;

/** Scripts for Common Crawl's WET and WAT files look for `WARC/1.0`. */
export type WarcVersion = '1.0' | '1.1';

export const RECORD_END = '\r\n\r\n';
const RECORD_END_BYTES = Buffer.from(RECORD_END);

// biome-ignore lint/suspicious/noControlCharactersInRegex: these would end the field
const CONTROLS = /[\x00-\x1f\x7f]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a URI has none of these (WARC 1.1, section 5.14)
const NOT_IN_URI = /[\x00-\x20\x7f]/g;

const SERIAL = { first: 1000, last: 9999 };
let idStart = '';
let serial = SERIAL.last;

/** A random UUID that ends in a serial number. Three wholly new ones for each page take a third of its headers' time. */
export function newRecordId(): string {
  if (serial++ === SERIAL.last) [idStart, serial] = [`<urn:uuid:${randomUUID()}`.slice(0, -4), SERIAL.first];
  return `${idStart}${serial}>`;
}

let latestSecond = { epochMs: Number.NaN, text: '' };

/** As `toISOString`, which takes microseconds, so it is called once for each second. */
export function warcDate(epochMs: number): string {
  const whole = Math.trunc(epochMs);
  const fraction = ((whole % 1000) + 1000) % 1000;
  if (whole - fraction !== latestSecond.epochMs)
    latestSecond = { epochMs: whole - fraction, text: new Date(whole).toISOString().slice(0, -'000Z'.length) };
  return `${latestSecond.text}${String(fraction).padStart(3, '0')}Z`;
}

export function targetUri(url: string): string {
  return url.replace(NOT_IN_URI, encodeURIComponent);
}

/** A line of a record's header, or nothing when there is no value. */
export function fieldLine(name: string, value: string | null | undefined): string {
  return value ? `${name}: ${value.replace(CONTROLS, ' ')}\r\n` : '';
}

/** One record as one gzip member. Strings in the block are written as UTF-8. */
export function encodeRecord(
  fields: NamedFields,
  block: readonly (Uint8Array | string)[],
  version: WarcVersion = '1.1',
): Uint8Array {
  let lines = `WARC/${version}\r\n`;
  for (const name in fields) {
    // WARC 1.0 has no fractions of a second.
    const value = version === '1.0' && name === 'WARC-Date' ? fields[name]?.replace(/\.\d+/, '') : fields[name];
    lines += fieldLine(name, value);
  }
  return memberOf(plainRecord(lines, block));
}

/** `lines` is the header without Content-Length, and must be safe as it is. */
export function plainRecord(lines: string, block: readonly (Uint8Array | string)[], isCompressed = false): PlainMember {
  const blockBytes = byteLengthOf(block);
  const head = `${lines}Content-Length: ${blockBytes}\r\n\r\n`;
  const totalBytes = Buffer.byteLength(head) + blockBytes + RECORD_END.length;
  return { parts: [head, ...block, RECORD_END_BYTES], totalBytes, isCompressed };
}

/** The offset just after the first blank line, or -1. Sloppy writers end lines with a bare line feed. */
export function endOfHead(bytes: Buffer): number {
  for (let end = bytes.indexOf(0x0a); end >= 0; end = bytes.indexOf(0x0a, end + 1)) {
    if (bytes[end + 1] === 0x0a) return end + 2;
    if (bytes[end + 1] === 0x0d && bytes[end + 2] === 0x0a) return end + 3;
  }
  return -1;
}

/** Reads the version line and named fields that `bytes` starts with. */
export function parseRecordHead(bytes: Buffer): RecordHead {
  if (bytes.toString('latin1', 0, 5) !== 'WARC/') throw new DraglineError('no WARC record starts here');
  const headBytes = endOfHead(bytes);
  if (headBytes < 0) throw new DraglineError('the record is cut short in its header');
  const fields = parseFields(bytes.toString('utf8', 0, headBytes));
  const type = fields.get('warc-type');
  if (!type) throw new DraglineError('the record has no WARC-Type');
  const length = fields.get('content-length') ?? '';
  if (!/^\d{1,15}$/.test(length)) throw new DraglineError('the record has no valid Content-Length');
  const url = withoutBrackets(fields.get('warc-target-uri') ?? '');
  return { type: type.toLowerCase(), url, fields, headBytes, blockBytes: Number(length) };
}

function parseFields(head: string): Map<string, string> {
  const fields = new Map<string, string>();
  let name = '';
  for (const line of head.split('\n')) {
    if (line[0] === ' ' || line[0] === '\t') {
      if (name) fields.set(name, `${fields.get(name)} ${line.trim()}`.trimStart());
      continue;
    }
    const colon = line.indexOf(':');
    if (colon < 1) continue;
    name = line.slice(0, colon).trimEnd().toLowerCase();
    const value = line.slice(colon + 1).trim();
    const earlier = fields.get(name);
    if (earlier === undefined) fields.set(name, value);
    else if (name === 'warc-concurrent-to') fields.set(name, `${earlier} ${value}`);
    else name = '';
  }
  return fields;
}

/** The grammar of WARC 1.0 put brackets round URIs by mistake, and wget 1.19 and later follow it. */
function withoutBrackets(uri: string): string {
  return uri.startsWith('<') && uri.endsWith('>') ? uri.slice(1, -1) : uri;
}
