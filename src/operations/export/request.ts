import { UsageError } from '../../model/errors.js';
import { compileFilter, type FilterOptions } from './filter.js';
import { FORMATS, type Format } from './format-names.js';
import { EXPORT_FORMATS } from './formats.js';

export interface SectionOptions extends FilterOptions {
  /** Longer sections are cut into several. */
  maxChars?: number | undefined;
}

export interface ExportOptions extends SectionOptions {
  /** `jsonl` by default. */
  format?: Format | undefined;
  /** The path of a file or folder, or a function that takes the bytes. */
  out?: string | ((bytes: Uint8Array) => Promise<void> | void) | undefined;
  /** Add the URLs that are no pages. */
  all?: boolean | undefined;
  threads?: number | undefined;
}

export type ExportRequest = ReturnType<typeof checkedRequest>;

export function checkMaxChars(maxChars: number | undefined): void {
  if (maxChars === undefined || (Number.isInteger(maxChars) && maxChars > 0)) return;
  throw new UsageError('`maxChars` must be a whole number, 1 or more.');
}

export function checkedRequest(options: ExportOptions) {
  const { format = 'jsonl', all = false, maxChars, threads } = options;
  if (!FORMATS.includes(format)) {
    throw new UsageError(`There is no format ${JSON.stringify(format)}. Choose from ${FORMATS.join(', ')}.`);
  }
  const { rows, defaultOut } = EXPORT_FORMATS[format];
  const { out = defaultOut } = options;
  if (!out || (defaultOut && typeof out !== 'string')) throw new UsageError('`out` needs a path.');
  if (all && !rows.takesAll) throw new UsageError('`all` is for the formats jsonl and csv.');
  if (maxChars !== undefined && format !== 'sections') throw new UsageError('`maxChars` is for the format sections.');
  checkMaxChars(maxChars);
  return { format, out, all, maxChars, threads, filter: compileFilter(options) };
}
