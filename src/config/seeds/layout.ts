import { tryParseSeedUrl } from '../../formats/url/seed-url.js';
import { forEachRow, type Row } from './delimited-rows.js';

/** Where a seed list keeps its URLs. */
export interface SeedLayout {
  delimiter: string;
  /** The lines before this one are the title and header. */
  firstLine: number;
  urlColumn: number;
  /** Empty without a header. */
  columnNames: string[];
}

const SAMPLE_ROWS = 50;
const MAX_TITLE_ROWS = 10;
const ABSOLUTE = /^[a-z][\w+.-]*:\/|^https?\W?\/\//i;
/** A host with a dot or a port. */
const BARE_HOST =
  /^(?:\/\/)?(?:(?:[^\s/?#:,;@]+\.\p{L}[\p{L}\p{M}\d-]+\.?|localhost|\d+(?:\.\d+){3}|\[[\da-f:.]+\])(?::\d+)?|[a-z][\w-]*:\d+)(?:[/?#]|$)/iu;
/** In lower case, as hosts are written and titles are not. */
const ONE_WORD_HOST = /^[a-z][a-z\d-]*(?:[/?#]|$)/;
const INVISIBLE = /[\u200b\u200e\u200f\u202a-\u202e\u2060]/g;
const URL_NAME = /^(?:(?:seed|start|page)[ _-]?)?ur[li]s?$/i;
const URL_LIKE_NAME =
  /^(?:.*[ _-])?(?:ur[li]s?|seeds?|links?|address|web ?sites?|sites?|home ?page|domains?|hosts?|loc)$/i;

/** The URL in a cell, without the quotes or brackets round it or a comment after it. */
export function urlTextOf(cell: string): string {
  const commentAt = cell.search(/\s#/);
  // Text that was copied from a web page or a chat may bring invisible spaces and marks of direction.
  const text = (commentAt < 0 ? cell : cell.slice(0, commentAt).trimEnd()).replace(INVISIBLE, '');
  return /^["'<“‘„].*["'>”’“]$/.test(text) ? text.slice(1, -1).trim() : text;
}

/** Whether the text is meant as a URL, well-formed or not. */
export function resemblesUrl(text: string): boolean {
  return ABSOLUTE.test(text) || (BARE_HOST.test(text) && !/^nutch\.(?:score|fetchInterval)/i.test(text));
}

/** Whether the text starts with a host such as `intranet`. */
export function isBareHost(text: string): boolean {
  return ONE_WORD_HOST.test(text);
}

/** Judges by the first rows. `isCsv` settles whether a comma in a URL's path starts another column. */
export function detectSeedLayout(text: string, isCsv: boolean): SeedLayout {
  const tables = [',', ';'].map((delimiter) => tableOf(text, delimiter));
  const lines = tableOf(text, '\t');
  if (separatesCleanly(lines)) return lines.layout;
  const empty = tables.find(({ rows }) => rows.length === 0);
  if (empty) return empty.layout;
  return tables
    .filter((table) => hasColumns(table, isCsv))
    .reduce((widest, table) => (widthOf(table) > widthOf(widest) ? table : widest), lines).layout;
}

interface Table {
  layout: SeedLayout;
  /** The first rows after the header. */
  rows: Row[];
}

function tableOf(text: string, delimiter: string): Table {
  const sample: Row[] = [];
  forEachRow(text, delimiter, (row) => sample.push(row) < SAMPLE_ROWS);
  const start = firstSeedRow(sample.slice(0, MAX_TITLE_ROWS + 1).map((row) => row.cells.map(urlTextOf)));
  const rows = sample.slice(start);
  const cells = rows[0]?.cells.map(urlTextOf) ?? [];
  const above = sample[start - 1]?.cells ?? [];
  const candidates = [
    namedUrlColumn(above),
    cells.findIndex((cell) => ABSOLUTE.test(cell)),
    cells.findIndex(resemblesUrl),
  ];
  const urlColumn = candidates.find((column) => hasUrlsIn(rows, column)) ?? 0;
  // A title stands only above a header. Without one, every row is a seed or a bad line.
  const hasHeader = namedUrlColumn(above) >= 0 || namesColumns(above, urlColumn, rows);
  const firstLine = (hasHeader ? rows[0]?.line : sample[0]?.line) ?? Number.POSITIVE_INFINITY;
  return { rows, layout: { delimiter, firstLine, urlColumn, columnNames: hasHeader ? above : [] } };
}

/** For a header in words that we do not know. */
function namesColumns(names: string[], urlColumn: number, rows: Row[]): boolean {
  const urlName = names[urlColumn];
  if (!urlName || isBareHost(urlName) || /[/@]/.test(urlName)) return false;
  return names.filter(Boolean).length > 1 && rows.some(({ cells }) => cells.length > 1);
}

/** A column name or a title such as "seeds.csv" can pass for a host, so a header is sought first. */
function firstSeedRow(rows: string[][]): number {
  const headsUrls = (names: string[], index: number): boolean =>
    rows.slice(index + 1).some((cells) => resemblesUrl(cells[namedUrlColumn(names)] ?? ''));
  const holdsSeed = (cells: string[], index: number): boolean =>
    cells.some((cell) => ABSOLUTE.test(cell) || (index > 0 && !headsUrls(cells, index) && resemblesUrl(cell)));
  const headerAt = rows.slice(0, Math.max(0, rows.findIndex(holdsSeed))).findLastIndex(headsUrls);
  // "Our sites" may be a title with the real header below it; "URL" is the header whatever follows.
  if (rows[headerAt]?.some((name) => URL_NAME.test(name))) return headerAt + 1;
  const firstWithUrl = rows.findIndex((cells, index) => index > headerAt && cells.some(resemblesUrl));
  const isHeaderAlone = firstWithUrl < 0 && rows.length === 1 && rows[0]?.some((name) => URL_NAME.test(name));
  if (isHeaderAlone) return 1;
  return Math.max(0, firstWithUrl);
}

function hasUrlsIn(rows: Row[], column: number): boolean {
  return rows.some((row) => resemblesUrl(urlTextOf(row.cells[column] ?? '')));
}

function namedUrlColumn(names: string[]): number {
  const exact = names.findIndex((name) => URL_NAME.test(name));
  if (exact >= 0 || names.some((name) => ABSOLUTE.test(name))) return exact;
  // These only end like a column's name: example.com/useful-links, and at the start of a line, test-site.
  const isSeed = (name: string, column: number): boolean =>
    resemblesUrl(name) || /^\S*[/@]/.test(name) || (column === 0 && /^[a-z\d-]+-(?!ur[li])[a-z]+$/.test(name));
  return names.findIndex((name, column) => URL_LIKE_NAME.test(name) && !isSeed(name, column));
}

/** The columns that the header or every row has; none if no row holds a URL. */
function widthOf(table: Table): number {
  if (!hasUrlsIn(table.rows, table.layout.urlColumn)) return 0;
  return Math.max(table.layout.columnNames.length, Math.min(...table.rows.map((row) => row.cells.length)));
}

/** A tab is never part of a URL, so tabs that set a URL apart outrank any commas. */
function separatesCleanly(table: Table): boolean {
  return widthOf(table) > 0 && table.rows.some((row) => row.cells.slice(1).some(Boolean));
}

/** URLs may hold commas and semicolons, so these split a line only on further evidence. */
function hasColumns({ layout, rows }: Table, isCsv: boolean): boolean {
  if (layout.columnNames.length > 0) return layout.columnNames.length > 1;
  if (isCsv || layout.urlColumn > 0) return true;
  const isOneUrl = ({ cells }: Row): boolean =>
    cells.slice(1).every((cell) => cell !== '' && !/\s/.test(cell) && !ABSOLUTE.test(cell)) &&
    tryParseSeedUrl(cells.join(layout.delimiter)) !== null;
  return rows.some((row) => row.cells.length > 1 && !isOneUrl(row));
}
