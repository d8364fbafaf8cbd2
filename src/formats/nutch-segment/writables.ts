// The two Nutch classes that a segment's `content` and `crawl_fetch` hold.
import { DraglineError } from '../../model/errors.js';
import { DataInput, inflateValue } from './data-input.js';

export const CONTENT_CLASS = 'org.apache.nutch.protocol.Content';
export const CRAWL_DATUM_CLASS = 'org.apache.nutch.crawl.CrawlDatum';
export const PROTOCOL_CODE_KEY = 'nutch.protocol.code';

export interface Content {
  url: string;
  /** After transfer and content decoding. */
  body: Buffer;
  mediaType: string;
  /** Response headers mixed with Nutch's own keys. */
  metadata: [name: string, value: string][];
}

export interface CrawlDatum {
  /** Nutch's own code, such as 33 for `fetch_success`. */
  status: number;
  fetchedAt: number;
  /** The HTTP status, which later Nutch releases keep. */
  protocolCode: string | undefined;
}

export function parseContent(value: Buffer): Content {
  let input = new DataInput(value);
  const versionOrSize = input.int();
  if (versionOrSize >= 0) {
    // Before Nutch 1.0, Content compressed itself and had a version byte inside.
    input = new DataInput(inflateValue(input.bytes(versionOrSize)));
    const version = input.byte();
    if (version !== 2) throw new DraglineError(`Content version ${version} is not supported`);
  } else if (versionOrSize !== -1) {
    throw new DraglineError(`Content version ${versionOrSize} is not supported`);
  }
  const url = input.text();
  input.textBytes(); // The base URL.
  const body = input.bytes(input.int());
  const mediaType = input.text();
  const metadata: Content['metadata'] = [];
  for (let names = input.int(); names > 0; names--) {
    const name = input.text();
    for (let values = input.int(); values > 0; values--) metadata.push([name, input.text()]);
  }
  return { url, body, mediaType, metadata };
}

export function parseCrawlDatum(value: Buffer): CrawlDatum {
  const input = new DataInput(value);
  input.byte(); // The version. All of them start with these fields.
  const status = input.byte();
  const fetchedAt = input.long();
  // Values in the metadata map carry no length and may be of any Java class, so the map cannot be walked.
  // After the key come a class byte and the text's length, 3.
  const key = value.indexOf(PROTOCOL_CODE_KEY);
  const start = key + PROTOCOL_CODE_KEY.length + 2;
  const protocolCode = key >= 0 && value[start - 1] === 3 ? value.toString('latin1', start, start + 3) : undefined;
  return { status, fetchedAt, protocolCode };
}
