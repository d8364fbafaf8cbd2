import type { ContentBuilder } from './content.js';
import type { Part } from './ooxml-package.js';
import { readRuns } from './ooxml-text.js';
import { prefixed, visitPart } from './xml-part.js';

const PHONETIC_GUIDES = new Set(['rPh']);
const HEADER_OR_FOOTER = /^(?:odd|even|first)(?:Header|Footer)$/;

/** Each sheet's name, then one line for each row. Numbers and dates are given as stored, without their format. */
export function readWorkbook(workbook: Part, content: ContentBuilder): void {
  const strings = workbook.related('sharedStrings').flatMap(sharedStringsOf);
  visitPart(workbook.archive, workbook.path, {
    open(name, attributes) {
      const sheet = name === 'sheet' && workbook.byId(prefixed(attributes, 'id'));
      if (!sheet) return;
      content.write(`${attributes.name ?? ''}\n`);
      readSheet(sheet, strings, content);
      for (const part of sheet.related('drawing', 'comments')) readRuns(part, content);
    },
  });
}

function sharedStringsOf({ archive, path }: Part): string[] {
  const strings: string[] = [];
  let value = '';
  visitPart(archive, path, {
    skipped: PHONETIC_GUIDES,
    open(name) {
      if (name !== 'si') return undefined;
      value = '';
      return () => strings.push(unescaped(value));
    },
    text(text, parent) {
      if (parent === 't') value += text;
    },
  });
  return strings;
}

function readSheet(sheet: Part, strings: string[], content: ContentBuilder): void {
  // Hyperlinks come after the cells, and name them by reference.
  const textByCell = sheet.hasHyperlinks() ? new Map<string | undefined, string>() : undefined;
  let [value, formula] = ['', ''];
  const endCell = (reference: string | undefined, type: string | undefined) => {
    const text = type === 's' ? (strings[Number.parseInt(value, 10)] ?? '') : unescaped(value);
    if (text) content.write(`${text} `);
    textByCell?.set(reference, text);
    content.link(/HYPERLINK\(\s*"([^"]*)"\s*[,)]/i.exec(formula)?.[1], text);
  };
  visitPart(sheet.archive, sheet.path, {
    skipped: PHONETIC_GUIDES,
    open(name, attributes) {
      if (name === 'row') return () => content.write('\n');
      if (name === 'hyperlink') {
        const text = textByCell?.get(attributes.ref?.split(':')[0]) || attributes.display;
        content.link(sheet.hyperlink(prefixed(attributes, 'id')), text);
      }
      if (name !== 'c' && !HEADER_OR_FOOTER.test(name)) return undefined;
      value = formula = '';
      return () => (name === 'c' ? endCell(attributes.r, attributes.t) : content.write(`${withoutCodes(value)}\n`));
    },
    text(text, parent) {
      if (parent === 'f') formula += text;
      else if (parent === 'v' || parent === 't' || HEADER_OR_FOOTER.test(parent)) value += text;
    },
  });
}

/** Excel writes the characters that XML bans as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Drops the codes for fonts, colours, sizes and fields, such as `&"Arial,Bold"` and `&P`. */
function withoutCodes(header: string): string {
  return header.replace(/&(?:"[^"]*"|K[\w+-]{6}|\d+|.)/g, (code) => (code === '&&' ? '&' : ' '));
}
