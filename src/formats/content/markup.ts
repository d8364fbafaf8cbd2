import { type ElementTable, isHeading, KIND, MARK } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import { holdsMark } from './measures.js';
import { type Edges, edgesOf, type Kept, markupAt, setWhole } from './spans.js';
import type { Tab } from './tabs/tabs.js';

/** The address of a document, or of a script that hands one out. */
export const DOWNLOAD =
  /\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|csv|zip)(?:[?#]|$)|(?:download|attachment)s?(?:\.\w+)?[/?].*\d|\d\/download(?:[/?]|$)|[?&]file(?:_?id)?=/i;

const OUTER_TAGS = /^<(?:[^"'>]|"[^"]*"|'[^']*')*>|<\/(?:li|a|button|label)>$/gi;

/** What takes the place of a dropped element, so that its neighbours stay apart and in their columns. */
function placeholder(kind: number): string {
  if (kind === KIND.cell) return '<td></td>';
  return kind < KIND.paragraph || kind === KIND.item ? '' : '<div></div>';
}

/** What a kept element needs around it to be read as it was in its place. */
function wrappers(kind: number): [string, string] {
  if (kind === KIND.tableRow || kind === KIND.tableSection) return ['<table>', '</table>'];
  return kind === KIND.item ? ['<ul>', '</ul>'] : ['<div>', '</div>'];
}

/** A label with a picture or a heading is more than its words. */
function isPlainLabel(table: ElementTable, label: number): boolean {
  for (let row = label; row < table.next(label); row++) if (isHeading(table.kind(row))) return false;
  return !holdsMark(table, label, MARK.media);
}

function labelMarkup(table: ElementTable, [label, panel]: Tab, kept: Kept, text: string): string {
  const tag = table.kind(panel) === KIND.item ? 'li' : 'div';
  if (!isPlainLabel(table, label)) {
    const inside = table.markupHead(label, Number.POSITIVE_INFINITY, 'utf8').replace(OUTER_TAGS, '');
    return `<${tag}>${inside}</${tag}>`;
  }
  let words = '';
  let start = table.textStart(label);
  for (let row = label + 1; row < table.next(label); row++) {
    if (kept[row] || table.textStart(row) < start) continue;
    words += text.slice(start, table.textStart(row));
    start = table.textEnd(row);
  }
  words += text.slice(start, table.textEnd(label));
  return `<${tag}><strong>${words.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</strong></${tag}>`;
}

/**
 * The HTML of what is kept, without the elements that the scanner left out of the text. Each tab's label stands before
 * its panel, or nowhere if it has none.
 */
export function keptMarkup(table: ElementTable, chosen: Kept, text: string, tabs: readonly Tab[]): string {
  const kept = chosen.map((value, row) => (table.hints(row) & HINT.unread ? 0 : value));
  for (const [label, panel] of tabs) if (panel > 0 || isPlainLabel(table, label)) setWhole(table, kept, label, 0);
  const shown = tabs.filter(([, panel]) => panel > 0);
  let markup = '';
  let start = 0;
  let next = 0;
  const copyTo = (end: number): void => {
    for (let tab = shown[next]; tab && table.markupStart(tab[1]) < end; tab = shown[++next]) {
      const panelStart = Math.max(start, table.markupStart(tab[1]));
      markup += table.page.toString('utf8', start, panelStart) + labelMarkup(table, tab, chosen, text);
      start = panelStart;
    }
    markup += table.page.toString('utf8', start, end);
  };
  for (const edge of edgesOf(table, kept)) {
    const isEnd = edge < 0;
    const row = isEnd ? ~edge : edge;
    const place = markupAt(table, edge);
    const isKept = kept[row] === 1;
    if (isKept === isEnd) copyTo(place);
    start = place;
    if (isKept) markup += row === 0 ? '' : wrappers(table.kind(row))[Number(isEnd)];
    else if (!isEnd && !isLineNumbers(table, row)) markup += placeholder(table.kind(row));
  }
  return markup;
}

const isLineNumbers = (table: ElementTable, row: number): boolean =>
  (table.hints(row) & HINT.unread) !== 0 && table.kind(row) !== KIND.cell;

/** The values of the kept marks of two types, in order. */
export function keptMarks(table: ElementTable, edges: Edges, one: number, other: number): string[] {
  const values: string[] = [];
  let passed = 0;
  for (let mark = 0; mark < table.markCount; mark++) {
    const type = table.markType(mark);
    if (type !== one && type !== other) continue;
    while (passed < edges.length && markupAt(table, edges[passed] as number) <= table.markStart(mark)) passed++;
    if (passed % 2 === 1) values.push(table.markValue(mark));
  }
  return values;
}
