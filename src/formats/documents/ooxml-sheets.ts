import { type CellFormat, cellFormatOf, cellText } from './cell-format.js';
import type { ContentBuilder } from './content.js';
import type { Part } from './ooxml-package.js';
import { readRuns } from './ooxml-text.js';
import { joinRuns, type Position, positionOf, type Run } from './raised-text.js';
import { type Attributes, prefixed, visitPart } from './xml-part.js';

const PHONETIC_GUIDES = new Set(['rPh']);
const MOST_COLUMN_LETTERS = 3;
const HEADER_OR_FOOTER = /^(?:odd|even|first)(?:Header|Footer)$/;

/** Each sheet's name, then one line for each row. */
export function readWorkbook(workbook: Part, content: ContentBuilder): void {
  const strings = workbook.related('sharedStrings').flatMap(sharedStringsOf);
  const formats = workbook.related('styles').flatMap(cellFormatsOf);
  let system: 1900 | 1904 = 1900;
  const textOf = ({ t: type = 'n', s: style }: Attributes, value: string): string => {
    if (type === 's') return strings[Number.parseInt(value, 10)] ?? '';
    if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
    if (type === 'd') return value.replace(/T00:00:00(?:\.0+)?Z?$/, '').replace('T', ' ');
    const isNumber = type === 'n' && value !== '' && Number.isFinite(Number(value));
    return isNumber ? cellText(Number(value), formats[Number(style ?? 0)] ?? cellFormatOf(), system) : unescaped(value);
  };
  visitPart(workbook.archive, workbook.path, {
    open(name, attributes) {
      if (name === 'workbookPr' && /^(?:1|true)$/.test(attributes.date1904 ?? '')) system = 1904;
      const sheet = name === 'sheet' && workbook.byId(prefixed(attributes, 'id'));
      if (!sheet) return;
      content.heading(1);
      content.write(`${attributes.name ?? ''}\n`);
      readSheet(sheet, textOf, content);
      for (const part of sheet.related('drawing', 'comments')) readRuns(part, content);
    },
  });
}

/** By the number of a cell's style. */
function cellFormatsOf({ archive, path }: Part): CellFormat[] {
  const codes = new Map<string | undefined, string | undefined>();
  const formats: CellFormat[] = [];
  visitPart(archive, path, {
    open(name, { numFmtId: id, formatCode }, parent) {
      if (name === 'numFmt' && parent === 'numFmts') codes.set(id, formatCode);
      if (name === 'xf' && parent === 'cellXfs') formats.push(cellFormatOf(codes.get(id) ?? Number(id)));
      return undefined;
    },
  });
  return formats;
}

/** Gathers a string, whose runs may be raised or lowered. */
class RichText {
  private readonly runs: Run[] = [];
  private text = '';
  private position: Position = 'baseline';

  open(name: string, attributes: Attributes): void {
    if (name === 'vertAlign') this.position = positionOf(attributes.val);
    else if (name === 'r') this.endRun();
  }

  add(text: string): void {
    this.text += text;
  }

  take(): string {
    const { text, runs } = this;
    this.text = '';
    if (runs.length > 0) runs.push({ text, position: this.position });
    this.position = 'baseline';
    return runs.length > 0 ? joinRuns(runs.splice(0)) : text;
  }

  private endRun(): void {
    this.runs.push({ text: this.text, position: this.position });
    [this.text, this.position] = ['', 'baseline'];
  }
}

function sharedStringsOf({ archive, path }: Part): string[] {
  const strings: string[] = [];
  const value = new RichText();
  visitPart(archive, path, {
    skipped: PHONETIC_GUIDES,
    open(name, attributes) {
      value.open(name, attributes);
      return name === 'si' ? () => strings.push(unescaped(value.take())) : undefined;
    },
    text(text, parent) {
      if (parent === 't') value.add(text);
    },
  });
  return strings;
}

function readSheet(sheet: Part, textOf: (cell: Attributes, value: string) => string, content: ContentBuilder): void {
  // Hyperlinks come after the cells, and name them by reference.
  const textByCell = sheet.hasHyperlinks() ? new Map<string | undefined, string>() : undefined;
  const { flow } = content;
  const value = new RichText();
  let formula = '';
  let nextColumn = 0;
  const endCell = (cell: Attributes) => {
    const text = textOf(cell, value.take());
    // Empty cells are mostly left out of the file.
    const column = Math.max(nextColumn, columnOf(cell.r));
    flow.endCells(column - nextColumn);
    flow.write(text.replaceAll('\n', ' '));
    flow.endCells();
    nextColumn = column + 1;
    textByCell?.set(cell.r, text);
    content.link(/HYPERLINK\(\s*"([^"]*)"\s*[,)]/i.exec(formula)?.[1], text);
  };
  visitPart(sheet.archive, sheet.path, {
    skipped: PHONETIC_GUIDES,
    open(name, attributes) {
      value.open(name, attributes);
      if (name === 'row') {
        nextColumn = 0;
        flow.startRow();
        return () => flow.endRow();
      }
      if (name === 'hyperlink') {
        const text = textByCell?.get(attributes.ref?.split(':')[0]) || attributes.display;
        content.link(sheet.hyperlink(prefixed(attributes, 'id')), text);
      }
      if (name !== 'c' && !HEADER_OR_FOOTER.test(name)) return undefined;
      formula = '';
      return () => (name === 'c' ? endCell(attributes) : content.write(`${withoutCodes(value.take())}\n`));
    },
    text(text, parent) {
      if (parent === 'f') formula += text;
      else if (parent === 'v' || parent === 't' || HEADER_OR_FOOTER.test(parent)) value.add(text);
    },
  });
}

/** From 0, for a reference such as `AB12`. Without a reference it is -1. */
function columnOf(reference = ''): number {
  let column = 0;
  for (let at = 0; at < MOST_COLUMN_LETTERS && reference.charAt(at) >= 'A'; at++)
    column = column * 26 + Number.parseInt(reference.charAt(at), 36) - 9;
  return column - 1;
}

/** Excel writes the characters that XML bans as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Drops the codes for fonts, colours, sizes and fields, such as `&"Arial,Bold"` and `&P`. */
function withoutCodes(header: string): string {
  return header.replace(/&(?:"[^"]*"|K[\w+-]{6}|\d+|.)/g, (code) => (code === '&&' ? '&' : ' '));
}
