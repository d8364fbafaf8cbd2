// Writes Nutch segments as Hadoop does, so that the tests need no Java.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';

const SYNC = Buffer.from('0123456789abcdef');
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function int(value: number) {
  const buffer = Buffer.alloc(4);
  buffer.writeInt32BE(value);
  return buffer;
}

function length(value: number) {
  if (value < 128) return [value];
  const digits = int(value).subarray(int(value).findIndex((byte) => byte > 0));
  return [-112 - digits.length, ...digits];
}

const text = (value) => bytes(length(Buffer.byteLength(value)), value);

export interface Page {
  url: string;
  body?: Uint8Array | string;
  type?: string;
  metadata?: Record<string, string | string[]>;
}

export function content({ url, body = '', type = 'text/html', metadata = {} }: Page, legacy = false) {
  const pairs = Object.entries(metadata).map(([name, value]) => [name, [value].flat()]);
  const fields = bytes(
    text(url),
    text(url),
    int(Buffer.byteLength(body)),
    body,
    text(type),
    int(pairs.length),
    ...pairs.flatMap(([name, values]) => [text(name), int(values.length), ...values.map(text)]),
  );
  const packed = deflateSync(bytes([2], fields));
  return legacy ? bytes(int(packed.length), packed) : bytes(int(-1), fields);
}

export function crawlDatum(status: number, fetchedAt: number, protocolCode?: string) {
  const time = Buffer.alloc(8);
  time.writeBigInt64BE(BigInt(fetchedAt));
  const metadata = protocolCode
    ? bytes([1, 0], int(1), [0x8c], text('nutch.protocol.code'), [0x8c], text(protocolCode))
    : [0];
  return bytes([7, status], time, Buffer.alloc(18), metadata);
}

/** The header, then one part for each entry. A block holds one or more entries, so it gives fewer. */
export function sequenceFile(valueClass: string, entries, { compression = 'record', codec = 'DefaultCodec' } = {}) {
  const header = bytes(
    'SEQ\x06',
    text('org.apache.hadoop.io.Text'),
    text(`org.apache.nutch.${valueClass}`),
    [Number(compression !== 'none'), Number(compression === 'block')],
    compression === 'none' ? [] : text(`org.apache.hadoop.io.compress.${codec}`),
    int(1),
    text('name'),
    text('value'),
    SYNC,
  );
  if (compression === 'block') {
    return [header, ...[entries.slice(0, 2), entries.slice(2)].filter((some) => some.length).map(block)];
  }
  const records = entries.map(([url, value], index) => {
    const stored = compression === 'record' ? deflateSync(value) : value;
    const sync = index % 4 === 3 ? bytes(int(-1), SYNC) : [];
    return bytes(int(text(url).length + stored.length), int(text(url).length), text(url), stored, sync);
  });
  return [header, ...records];
}

function block(entries) {
  const columns = [entries.map(([url]) => text(url)), entries.map(([, value]) => value)];
  const streams = columns.flatMap((column) => [bytes(...column.map((item) => length(item.length))), bytes(...column)]);
  return bytes(int(-1), SYNC, length(entries.length), ...streams.map((stream) => text(deflateSync(stream))));
}

export const contentFile = (pages: Page[], options?) =>
  sequenceFile(
    'protocol.Content',
    pages.map((page) => [page.url, content(page)]),
    options,
  );

export function writeSegment(path: string, folders: Record<string, Buffer[]>, part = 'part-00000') {
  for (const [folder, parts] of Object.entries(folders)) {
    mkdirSync(join(path, folder, part), { recursive: true });
    writeFileSync(join(path, folder, part, 'data'), Buffer.concat(parts));
  }
  return path;
}
