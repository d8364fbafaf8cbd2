// The export formats. A new one is an entry here, with a function that encodes one row.
import type { WaczCapture } from '../../formats/archive/wacz.js';
import type { Capture } from '../../model/records.js';
import type { CrawlReader } from '../../storage/store/reader.js';
import type { PageRow } from '../page-rows.js';
import { waczCapture, warcMembers, watMembers, wetMembers } from './archives.js';
import type { CaptureReader } from './capture-reader.js';
import type { Filter } from './filter.js';
import type { Format } from './format-names.js';
import { csvHeader, csvLine, edgeLines, jsonlRow, type RowOptions, readPageRow } from './rows.js';
import { selectCaptures, selectIndexed, selectPages, selectUrls } from './selection.js';

/** A URL, a page or a response. */
export interface ExportRow {
  capture: Capture | null;
  record?: { id: number };
}

interface RowSource<Row> {
  noun: 'page' | 'response';
  /** It can add the URLs that are no pages. */
  takesAll?: true;
  select(reader: CrawlReader, filter: Filter, all: boolean): AsyncIterable<Row[]>;
}

/** It may run on any thread. Null leaves the row out. */
type Encoder<Row, Value> = (reader: CaptureReader, row: Row, options: RowOptions) => Promise<Value | null>;

export type ExportFormat<Row = ExportRow> = {
  rows: RowSource<Row>;
  /** What it counts, if that is not its rows. */
  noun?: string;
  /** `text` has each page's main content, and `markdown` also builds a tree of it. */
  content?: 'text' | 'markdown';
  /** For a format that cannot go to a stream. */
  defaultOut?: string;
} & (
  | {
      output: 'lines';
      /** It stands first, even with no rows. */
      header?(): string;
      /** It stands before the first row, and is made from it. */
      opening?: Encoder<Row, string>;
      encode: Encoder<Row, string[]>;
    }
  | { output: 'parquet'; encode: Encoder<Row, PageRow> }
  | { output: 'warc'; version: '1.0' | '1.1'; encode: Encoder<Row, Uint8Array[]> }
  | { output: 'folder'; encode: Encoder<Row, { url: string; text: string }> }
  | { output: 'wacz'; encode: Encoder<Row, WaczCapture> }
);

/** Checks that the encoder takes the format's rows. Those who pass them on need not know their type. */
const define = <Row extends ExportRow>(format: ExportFormat<Row>) => format as unknown as ExportFormat;
const content = () => import('./content.js');
const llmsTxt = () => import('./llms-txt.js');

const URLS = { noun: 'page', takesAll: true, select: selectUrls } as const;
const PAGES = { noun: 'page', select: selectPages } as const;
const INDEXED = { noun: 'page', select: selectIndexed } as const;
const responses = (isForReplay: boolean): RowSource<{ capture: Capture }> => ({
  noun: 'response',
  select: (reader, filter) => selectCaptures(reader, filter, isForReplay),
});

export const EXPORT_FORMATS: Record<Format, ExportFormat> = {
  jsonl: define({ rows: URLS, content: 'text', output: 'lines', encode: jsonlRow }),
  csv: define({ rows: URLS, output: 'lines', header: csvHeader, encode: csvLine }),
  parquet: define({
    rows: PAGES,
    content: 'text',
    output: 'parquet',
    defaultOut: 'crawl.parquet',
    encode: readPageRow,
  }),
  markdown: define({
    rows: INDEXED,
    content: 'markdown',
    output: 'folder',
    defaultOut: 'markdown',
    encode: async (...input) => (await content()).markdownFile(...input),
  }),
  sections: define({
    rows: INDEXED,
    content: 'markdown',
    noun: 'section',
    output: 'lines',
    encode: async (...input) => (await content()).sectionLines(...input),
  }),
  'llms-txt': define({
    rows: INDEXED,
    content: 'text',
    output: 'lines',
    opening: async (...input) => (await llmsTxt()).llmsHeader(...input),
    encode: async (...input) => (await llmsTxt()).llmsLine(...input),
  }),
  graph: define({ rows: PAGES, noun: 'link', output: 'lines', encode: edgeLines }),
  warc: define({ rows: responses(false), output: 'warc', version: '1.1', encode: warcMembers }),
  wet: define({ rows: PAGES, output: 'warc', version: '1.0', encode: wetMembers }),
  wat: define({ rows: responses(false), output: 'warc', version: '1.0', encode: watMembers }),
  wacz: define({ rows: responses(true), output: 'wacz', defaultOut: 'crawl.wacz', encode: waczCapture }),
};
