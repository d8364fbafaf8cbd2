export type CsvCell = string | number | boolean | null | undefined;

/** C0 and C1 controls but tab and line feed, and the marks that reorder text. */
const STEERING = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
/** Spreadsheets skip leading blanks, and those in East Asia also take the full-width signs. */
const FORMULA_START = /^[\t\n]|^\s*[=+\-@＝＋－＠]/;
/** A spreadsheet may be set to split at semicolons or tabs, so these are quoted too. */
const NEEDS_QUOTES = /[",;\t\n]/;

function csvCell(cell: CsvCell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const plain = cell.replace(STEERING, '');
  const text = FORMULA_START.test(plain) ? `'${plain}` : plain;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * One record of RFC 4180, with its CRLF. Control characters are dropped, and text that a spreadsheet would take for
 * a formula gets an apostrophe in front.
 */
export function csvRow(cells: readonly CsvCell[]): string {
  return `${cells.map(csvCell).join(',')}\r\n`;
}
