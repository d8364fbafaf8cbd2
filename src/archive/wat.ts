// Common Crawl's WAT: for each WARC record, a metadata record that describes it in JSON. Numbers are strings there.
import type { Outlink, ParsedDocument } from '../model/document.js';
import type { HeaderList } from '../model/headers.js';
import { parseRequest, parseResponse } from '../warc/http-message.js';
import { encodeRecord, endOfHead, newRecordId, type WarcRecord } from '../warc/record.js';

/** The attribute that holds the URL, for elements where it is not `src`. */
const URL_ATTRIBUTES = new Map(
  Object.entries({ a: 'href', area: 'href', link: 'href', form: 'action', object: 'data' }),
);
const SOURCE_ELEMENTS = new Set([
  'audio',
  'embed',
  'frame',
  'iframe',
  'img',
  'input',
  'script',
  'source',
  'track',
  'video',
]);
const META_PREFIX = 'metatag.';

export interface WatSource {
  /** A response, revisit or request record. */
  record: WarcRecord;
  /** What parsing made of a response. */
  document?: ParsedDocument | undefined;
  /** Where the record's gzip member lies. */
  container: { fileName: string; offset: number; length: number };
}

/** A file starts with `encodeWarcinfo`. */
export function encodeWat({ record, document, container }: WatSource): Uint8Array {
  const description = {
    Container: {
      Filename: container.fileName,
      Compressed: true,
      Offset: String(container.offset),
      'Gzip-Metadata': { 'Deflate-Length': String(container.length) },
    },
    Envelope: {
      Format: 'WARC',
      'WARC-Header-Metadata': Object.fromEntries([...record.fields].map(([name, value]) => [fieldName(name), value])),
      'Payload-Metadata': {
        'Actual-Content-Type': record.fields.get('content-type'),
        'Actual-Content-Length': String(record.block.length),
        ...(record.type === 'request'
          ? { 'HTTP-Request-Metadata': describeRequest(record) }
          : { 'HTTP-Response-Metadata': describeResponse(record, document) }),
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
    'Headers-Length': String(endOfHead(block)),
  };
}

function describeResponse({ block, fields }: WarcRecord, document: ParsedDocument | undefined): object {
  const { protocol, status, statusText, headers, payload } = parseResponse(block);
  return {
    'Response-Message': { Version: protocol, Status: String(status), Reason: statusText },
    Headers: headersOf(headers),
    'Headers-Length': String(endOfHead(block)),
    'Entity-Length': String(payload.length),
    'Entity-Digest': fields.get('warc-payload-digest'),
    'HTML-Metadata': document?.contentType.includes('html') ? describeHtml(document) : undefined,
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

function describeHtml({ title, description, keywords, metadata, links }: ParsedDocument): object {
  const metas = new Map(Object.entries({ description, keywords }).map(([name, value]) => [name, value ? [value] : []]));
  for (const [name, values] of Object.entries(metadata)) {
    if (name.startsWith(META_PREFIX)) metas.set(name.slice(META_PREFIX.length), values);
  }
  const written = links.filter((link) => !link.guess);
  return {
    Head: {
      Title: title,
      Metas: [...metas].flatMap(([name, values]) => values.map((content) => ({ name, content }))),
      Link: written.filter(({ via }) => via === 'link').map(describeLink),
      Scripts: written.filter(({ via }) => via === 'script').map(describeLink),
    },
    Links: written.filter(({ via }) => via !== 'link' && via !== 'script').map(describeLink),
  };
}

/** `path` is `ELEMENT@/attribute`, or the extractor's name for a link that no single attribute holds. */
function describeLink({ url, text, via, nofollow }: Outlink): object {
  const attribute = SOURCE_ELEMENTS.has(via) ? 'src' : URL_ATTRIBUTES.get(via);
  return {
    path: attribute ? `${via.toUpperCase()}@/${attribute}` : via,
    url,
    text: text || undefined,
    rel: nofollow ? 'nofollow' : undefined,
  };
}
