import { createRequire } from 'node:module';

export interface Row {
  /** The line that the row starts on. */
  line: number;
  /** Trimmed and unquoted. */
  cells: string[];
  /** A quote does not enclose a whole cell, so the cells cannot be trusted. */
  hasStrayQuote: boolean;
}

/** Hands over the rows of text with LF line ends until `take` returns false, without comments and empty rows. */
export function forEachRow(text: string, delimiter: string, take: (row: Row) => boolean): void {
  const Papa: typeof import('papaparse') = createRequire(import.meta.url)('papaparse');
  const input = text.trimEnd();
  let [lastLine, nextBreak] = [1, input.indexOf('\n')];
  Papa.parse<string[]>(input, {
    delimiter,
    newline: '\n',
    comments: '#',
    // The fast mode splits the whole text, even for its first rows.
    fastMode: false,
    step({ data, errors, meta }, parser) {
      for (; nextBreak >= 0 && nextBreak < meta.cursor - 1; lastLine++) nextBreak = input.indexOf('\n', nextBreak + 1);
      const line = data.reduce((start, cell) => start - (cell.match(/\n/g)?.length ?? 0), lastLine);
      const cells = data.map((cell) => cell.trim());
      const isComment = errors.length === 0 && /^[ \t]+#/.test(data.join(delimiter));
      const hasStrayQuote = errors.length > 0 || data.some((cell) => /^ +"[^"]*$/.test(cell));
      if (!isComment && (hasStrayQuote || cells.some(Boolean)) && !take({ line, cells, hasStrayQuote })) parser.abort();
    },
  });
}
