import type { Options } from 'csv-stringify/sync';
import { lazyLibrary } from './lazy-library.js';

export type CsvCell = string | number | boolean | null | undefined;

/** C0 and C1 controls but tab and line feed, and the marks that reorder text. */
const STEERING = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;
/** Wider than the library's `escape_formulas`: spreadsheets skip leading blanks. */
const FORMULA_START = /^(?=[\t\n]|\s*[=+\-@＝＋－＠])/;

const OPTIONS: Options = {
  record_delimiter: '\r\n',
  // A spreadsheet may be set to split at semicolons or tabs.
  quoted_match: /[;\t\n]/,
  cast: { boolean: String, string: (text) => text.replace(STEERING, '').replace(FORMULA_START, "'") },
};

const csv = lazyLibrary<typeof import('csv-stringify/sync')>('csv-stringify/sync');

/** One record of RFC 4180. Controls are dropped, and what a spreadsheet would take for a formula gets an apostrophe. */
export function csvRow(cells: readonly CsvCell[]): string {
  return csv().stringify([cells], OPTIONS);
}
