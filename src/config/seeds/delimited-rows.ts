export interface Row {
  /** The line that the row starts on. */
  line: number;
  /** Trimmed and unquoted. */
  cells: string[];
}

const QUOTED_CELL = / *"([^"]*(?:""[^"]*)*)" */y;

/**
 * Splits text with LF line ends into rows, by RFC 4180 but leniently: a quote that does not enclose a whole cell is
 * an ordinary character. Comment lines and rows with only empty cells are left out.
 */
export function* delimitedRows(text: string, delimiter: string): Iterable<Row> {
  const plainCell = new RegExp(`[^${delimiter}\n]*`, 'y');
  const comment = /[ \t]*#[^\n]*/y;
  const matchAt = (syntax: RegExp, start: number): RegExpExecArray | null => {
    syntax.lastIndex = start;
    return syntax.exec(text);
  };
  const endsCell = (at: number): boolean => at === text.length || text[at] === delimiter || text[at] === '\n';

  for (let at = 0, line = 1; at < text.length; at++, line++) {
    if (matchAt(comment, at)) {
      at = comment.lastIndex;
      continue;
    }
    const row: Row = { line, cells: [] };
    for (; ; at++) {
      const quoted = matchAt(QUOTED_CELL, at)?.[1];
      if (quoted !== undefined && endsCell(QUOTED_CELL.lastIndex)) {
        row.cells.push(quoted.replaceAll('""', '"').trim());
        line += quoted.split('\n').length - 1;
        at = QUOTED_CELL.lastIndex;
      } else {
        row.cells.push(matchAt(plainCell, at)?.[0].trim() ?? '');
        at = plainCell.lastIndex;
      }
      if (at === text.length || text[at] === '\n') break;
    }
    if (row.cells.some((cell) => cell !== '')) yield row;
  }
}
