// Word and Excel 97 to 2003, whose files hold named streams ([MS-CFB]).
import type * as SheetJs from '@e965/xlsx';
import { DraglineError, messageOf } from '../../../model/errors.js';
import { lazyLibrary } from '../../../model/lazy-library.js';
import { cellFormatOf, cellText } from '../cell-format.js';
import type { ContentBuilder } from '../content.js';
import { readSummary } from './summary.js';
import { readWord } from './word.js';

/** Its CommonJS build comes with the code pages that Excel 95 needs. */
const sheetJs = lazyLibrary<typeof SheetJs>('@e965/xlsx');

export async function readCompoundFile(bytes: Buffer, content: ContentBuilder): Promise<void> {
  const { CFB } = sheetJs();
  const container = CFB.read(bytes, { type: 'buffer' });
  // With the slash, an embedded file's streams do not count.
  const streamOf = (name: string): Buffer | null => {
    const entry = CFB.find(container, `/${name}`);
    return entry && Buffer.from(entry.content ?? []);
  };
  const [summary, word] = [streamOf('\x05SummaryInformation'), streamOf('WordDocument')];
  if (summary) readSummary(summary, content);
  if (word) await readWord(bytes, word, content);
  else if (streamOf('Workbook') ?? streamOf('Book')) readWorkbook(bytes, content);
  else throw new DraglineError('it is in a binary Office format other than those of Word and Excel');
}

function openWorkbook(bytes: Buffer): SheetJs.WorkBook {
  try {
    return sheetJs().read(bytes, { dense: true, cellNF: true, cellText: false, cellFormula: false, UTC: true });
  } catch (error) {
    throw /password|encrypt/i.test(messageOf(error)) ? new DraglineError('it is encrypted') : error;
  }
}

function readWorkbook(bytes: Buffer, content: ContentBuilder): void {
  const workbook = openWorkbook(bytes);
  const system = workbook.Workbook?.WBProps?.date1904 ? 1904 : 1900;
  const textOf = ({ t: type, v: value = '', z: format }: SheetJs.CellObject): string => {
    if (type === 'n') return cellText(Number(value), cellFormatOf(format), system);
    return type === 'b' ? String(value).toUpperCase() : type === 'e' ? '' : String(value);
  };
  for (const name of workbook.SheetNames) {
    content.heading(1);
    content.write(`${name}\n`);
    const rows: SheetJs.CellObject[][] = workbook.Sheets[name]?.['!data'] ?? [];
    // forEach passes over the gaps in both lists.
    rows.forEach((cells) => {
      let lastColumn = 0;
      content.flow.startRow();
      cells.forEach((cell, column) => {
        content.flow.endCells(column - lastColumn);
        lastColumn = column;
        content.write([textOf(cell), ...(cell.c ?? []).map(({ t }) => t)].join(' ').replaceAll('\n', ' '));
        content.link(cell.l?.Target, textOf(cell));
      });
      content.flow.endRow();
    });
  }
}
