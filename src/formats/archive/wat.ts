// Common Crawl's WAT: for each WARC record, a metadata record that describes it in JSON. Numbers are strings there.

import type { HeaderList } from '../../model/headers.js';
import type { HtmlLink, HtmlMeta, HtmlScan } from '../html/scan.js';
import { parseRequest, parseResponse } from '../warc/http-message.js';
import { encodeRecord, endOfHead, newRecordId, RECORD_END, type WarcRecord } from '../warc/record.js';
import { payloadDigest } from '../warc/write.js';

/** The attribute that holds the URL, for elements where it is not `src`. */
const URL_ATTRIBUTES = new Map(
  Object.entries({ a: 'href', area: 'href', link: 'href', form: 'action', object: 'data' }),
);
/** A scan does not say which attribute named a meta tag, so it is taken to be the one that its standard gives. */
const META_PROPERTY = /^(?:og|fb|article|book|profile|music|video):/;
const META_PRAGMA = /^(?:content-(?:type|language|security-policy)|default-style|refresh|set-cookie|x-ua-compatible)$/;
/** Of a member with no file name or other extras, as in every segment (RFC 1952). */
const GZIP_BYTES = { header: 10, footer: 8 };

export interface WatSource {
  /** A response, revisit or request record. */
  record: WarcRecord;
  /** The markup of a response. */
  html?: HtmlScan | null;
  /** The record's gzip member, and where it lies. */
  container: { fileName: string; offset: number; member: Uint8Array };
}

/** A file starts with `encodeWarcinfo`. */
export function encodeWat({ record, html, container }: WatSource): Uint8Array {
  const { fileName, offset, member } = container;
  const footer = Buffer.from(member.subarray(-GZIP_BYTES.footer));
  const inflatedBytes = footer.readUInt32LE(4);
  const description = {
    Container: {
      Filename: fileName,
      Compressed: true,
      Offset: String(offset),
      'Gzip-Metadata': {
        'Deflate-Length': String(member.length),
        'Header-Length': String(GZIP_BYTES.header),
        'Footer-Length': String(GZIP_BYTES.footer),
        'Inflated-CRC': String(footer.readInt32LE(0)),
        'Inflated-Length': String(inflatedBytes),
      },
    },
    Envelope: {
      Format: 'WARC',
      'WARC-Header-Length': String(inflatedBytes - record.block.length - RECORD_END.length),
      'WARC-Header-Metadata': Object.fromEntries([...record.fields].map(([name, value]) => [fieldName(name), value])),
      'Payload-Metadata': {
        'Actual-Content-Type': record.fields.get('content-type'),
        'Actual-Content-Length': String(record.block.length),
        'Block-Digest': payloadDigest(record.block),
        'Trailing-Slop-Length': String(RECORD_END.length),
        ...(record.type === 'request'
          ? { 'HTTP-Request-Metadata': describeRequest(record) }
          : { 'HTTP-Response-Metadata': describeResponse(record, html) }),
      },
    },
  };
  return encodeRecord(
    {
      'WARC-Type': 'metadata',
      'WARC-Target-URI': record.url,
      'WARC-Date': record.fields.get('warc-date'),
      'WARC-Record-ID': newRecordId(),
      'WARC-Refers-To': record.fields.get('warc-record-id'),
      'Content-Type': 'application/json',
    },
    [JSON.stringify(description), '\n'],
    '1.0',
  );
}

/** The standard's spelling of a lower-case field name, since readers of the JSON look it up exactly. */
function fieldName(name: string): string {
  return name.replace(/\b(?:(?:warc|id|ip|uri)\b|\w)/g, (start) => start.toUpperCase());
}

function describeRequest({ block }: WarcRecord): object {
  const [Method, Path, Version] = block.toString('latin1', 0, block.indexOf('\r\n')).split(' ');
  return {
    'Request-Message': { Method, Path, Version },
    Headers: headersOf(parseRequest(block).requestHeaders),
    ...describeEntity(block, block.subarray(endOfHead(block))),
  };
}

function describeResponse({ block, url }: WarcRecord, html: WatSource['html']): object {
  const { protocol, status, statusText, headers, payload } = parseResponse(block);
  return {
    'Response-Message': { Version: protocol, Status: String(status), Reason: statusText },
    Headers: headersOf(headers),
    ...describeEntity(block, payload),
    'HTML-Metadata': html ? describeHtml(html, url) : undefined,
  };
}

function describeEntity(block: Buffer, entity: Uint8Array): object {
  return {
    'Headers-Length': String(endOfHead(block)),
    'Entity-Length': String(entity.length),
    'Entity-Digest': payloadDigest(entity),
    'Entity-Trailing-Slop-Length': '0',
  };
}

/** A repeated header has a list of values. */
function headersOf(headers: HeaderList): Record<string, string | string[]> {
  const byName = new Map<string, string | string[]>();
  for (const [name, value] of headers) {
    const earlier = byName.get(name);
    if (Array.isArray(earlier)) earlier.push(value);
    else byName.set(name, earlier === undefined ? value : [earlier, value]);
  }
  return Object.fromEntries(byName);
}

function describeHtml({ title, baseHref, metas, links }: HtmlScan, pageUrl: string): object {
  const baseUrl = URL.parse(baseHref ?? '', pageUrl)?.href ?? pageUrl;
  const linksOf = (accepts: (tag: string) => boolean): object[] =>
    links.filter(({ tag }) => accepts(tag)).map((link) => describeLink(link, baseUrl));
  return {
    Head: {
      Title: title,
      Base: baseHref ?? undefined,
      Metas: metas.map(describeMeta),
      Link: linksOf((tag) => tag === 'link'),
      Scripts: linksOf((tag) => tag === 'script'),
    },
    Links: linksOf((tag) => tag !== 'link' && tag !== 'script'),
  };
}

function describeMeta({ name, content }: HtmlMeta): object {
  if (META_PRAGMA.test(name)) return { 'http-equiv': name, content };
  return META_PROPERTY.test(name) ? { property: name, content } : { name, content };
}

function describeLink({ href, tag, text, rel, type }: HtmlLink, baseUrl: string): object {
  return {
    path: `${tag.toUpperCase()}@/${URL_ATTRIBUTES.get(tag) ?? 'src'}`,
    url: URL.parse(href, baseUrl)?.href ?? href,
    [tag === 'a' ? 'text' : 'alt']: text || undefined,
    rel: rel || undefined,
    type: type || undefined,
  };
}
