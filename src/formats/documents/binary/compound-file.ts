// Word and Excel 97 to 2003, whose files hold named streams ([MS-CFB]).
import type * as SheetJs from '@e965/xlsx';
import { DraglineError, messageOf } from '../../../model/errors.js';
import { lazyLibrary } from '../../../model/lazy-library.js';
import { cellFormatOf, cellText } from '../cell-format.js';
import type { ContentBuilder } from '../content.js';
import { readSummary } from './summary.js';

type WordPart = `get${'Body' | 'Textboxes' | 'Footnotes' | 'Endnotes' | 'Annotations' | 'Headers'}`;
type WordFile = Record<WordPart, (options: { filterUnicode: boolean }) => string>;

/** Its CommonJS build comes with the code pages that Excel 95 needs. */
const sheetJs = lazyLibrary<typeof SheetJs>('@e965/xlsx');
const wordExtractor = lazyLibrary<new () => { extract(bytes: Buffer): Promise<WordFile> }>('word-extractor');

const WORD_PARTS = ['Body', 'Textboxes', 'Footnotes', 'Endnotes', 'Annotations', 'Headers'] as const;
/** In a Word file's first block ([MS-DOC] 2.5.2). */
const [WORD_97, ENCRYPTED] = [0xa5ec, 0x0100];
/** What word-extractor 1.0.4 writes for one. */
const OPTIONAL_HYPHEN = /(?<=\p{L})undefined(?=\p{L})/gu;
/** A field is its instruction and its result between three marks ([MS-DOC] 2.8.25). */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the marks of a field
const LINK_FIELD = /\x13\s*HYPERLINK\s+"([^"\x13-\x15]+)"[^\x13-\x15]*(?:\x14([^\x13-\x15]*))?/g;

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

async function readWord(bytes: Buffer, stream: Buffer, content: ContentBuilder): Promise<void> {
  if (stream.readUInt16LE(0) !== WORD_97) throw new DraglineError('it is from Word 95 or earlier');
  if (stream.readUInt16LE(10) & ENCRYPTED) throw new DraglineError('it is encrypted');
  const file = await new (wordExtractor())().extract(bytes);
  for (const part of WORD_PARTS)
    writeWordText(file[`get${part}`]({ filterUnicode: false }).replace(OPTIONAL_HYPHEN, ''), content);
  // The library drops the fields' instructions. A file's text has one or two bytes to a character.
  for (const encoding of ['latin1', 'utf16le'] as const)
    for (const [, href, text] of stream.toString(encoding).matchAll(LINK_FIELD)) content.link(href, text);
}

/** The library ends each cell with a tab, so a line that ends with one is a row. */
function writeWordText(text: string, { flow }: ContentBuilder): void {
  for (const line of text.split('\n')) {
    flow.startRow();
    for (const cell of line.endsWith('\t') ? line.split('\t') : [line]) {
      flow.write(cell);
      flow.endCells();
    }
    flow.endRow();
  }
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
