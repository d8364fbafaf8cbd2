// The formats that are lines of text made from the stored documents alone.

import { decodeDocument, decodeDocumentText } from '../../formats/warc/read.js';
import { csvRow } from '../../model/csv.js';
import type { KnownUrl } from '../../storage/store/reader.js';
import { isStoredPage, pageRow, type StoredPage, urlRow } from '../page-rows.js';
import type { CaptureReader } from './capture-reader.js';

const CSV_COLUMNS = [
  'id',
  'url',
  'state',
  'status',
  'contentType',
  'title',
  'description',
  'keywords',
  'language',
  'depth',
  'referrer',
  'fetchedAt',
  'digest',
  'representative',
  'canonical',
  'redirectTo',
  'reason',
  'detail',
  'text',
] as const;
type CsvFields = Partial<Record<(typeof CSV_COLUMNS)[number], string | number | null>>;

export const csvHeader = (): string => csvRow(CSV_COLUMNS);

/** JSON leaves DEL and the C1 controls as they are, and some terminals obey those. */
export function jsonLine(value: object): string {
  return `${JSON.stringify(value).replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`)}\n`;
}

export async function jsonlRow(reader: CaptureReader, known: KnownUrl): Promise<string> {
  if (!isStoredPage(known)) return jsonLine(urlRow(known));
  return jsonLine(pageRow(known, await reader.read(known.capture, 'document', decodeDocument)));
}

export async function csvLine(reader: CaptureReader, known: KnownUrl): Promise<string> {
  const fields: CsvFields = isStoredPage(known)
    ? pageRow(known, { ...(await reader.read(known.capture, 'document', decodeDocumentText)), links: [] })
    : urlRow(known);
  return csvRow(CSV_COLUMNS.map((column) => fields[column]));
}

export async function edgeLines(reader: CaptureReader, { record, capture }: StoredPage): Promise<string> {
  const { links } = await reader.read(capture, 'document', decodeDocument);
  const source = record.url;
  return links
    .map(({ url, text, via, nofollow, guess }) => jsonLine({ source, target: url, text, via, nofollow, guess }))
    .join('');
}
