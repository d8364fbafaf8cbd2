// What a reader sees in a page's content that neither its words nor its images tell. It sets apart pages that have
// those in common, and is no part of any text.
import { cssLinks } from '../html/css-links.js';
import { type ElementTable, KIND, MARK } from '../html/element-table.js';
import { readStartTags } from '../html/start-tags.js';
import { keptMarkup } from './markup.js';
import { holdsMark } from './measures.js';
import type { Kept } from './spans.js';

/** A longer row is more likely a layout's, with empty cells for spacing. */
const LONGEST_DATA_ROW = 400;
/** To look for an image in each of many nested cells would take quadratic time. */
const MOST_IN_EMPTY_CELL = 8;
/** Attributes need a second parse. A longer text is seldom all that two different pages have in common. */
const LONGEST_PARSED = 1000;
const MAY_SHOW_MORE = /<(?:input|[a-z]+-)|background[-:=]|data-bg|(?:video|tube|vimeo|playback)-?id/i;
const VIDEO_ID = /^(?:data-)?(?:video|youtube|vimeo|playback)-?id$/;
const LAZY_BACKGROUND = /^data-(?:bg|background(?:-image)?)$/;
const TEXT_FIELD = /^(?:text|number|date|time|tel|email)$/i;

export interface NonText {
  /** The filled columns of tables whose rows skip some: a tick under Monday and one under Friday are the same text. */
  gaps: string;
  /** Of read-only fields, and the ids of videos that a script embeds. */
  values: string[];
  /** Of backgrounds and of what custom elements show, as written. */
  addresses: string[];
}

export function nonTextOf(table: ElementTable, kept: Kept, textLength: number): NonText {
  const nonText: NonText = { gaps: gapsOf(table, kept), values: [], addresses: [] };
  if (textLength < LONGEST_PARSED) readAttributes(keptMarkup(table, kept), nonText);
  return nonText;
}

function gapsOf(table: ElementTable, kept: Kept): string {
  let gaps = '';
  for (let row = 1; row < table.length; row++) {
    if (table.kind(row) !== KIND.table || !kept[row]) continue;
    const rows = filledColumns(table, row, kept);
    // A column that no row fills is for spacing.
    const used = [...new Set(rows.flat())].sort((a, b) => a - b);
    if (rows.some((columns) => columns.at(-1) !== used[columns.length - 1])) gaps += `${rows.join(';')}\n`;
  }
  return gaps;
}

/** For each row of a table that fills any. */
function filledColumns(table: ElementTable, outer: number, kept: Kept): number[][] {
  const rows: number[][] = [];
  for (let row = outer + 1; row < table.next(outer); row++) {
    if (table.kind(row) === KIND.tableSection) continue;
    const columns: number[] = [];
    if (table.kind(row) === KIND.tableRow && kept[row] && table.size(row) <= LONGEST_DATA_ROW)
      for (let cell = row + 1, column = 0; cell < table.next(row); cell = table.next(cell), column++)
        if (kept[cell] && isFilled(table, cell)) columns.push(column);
    if (columns.length > 0) rows.push(columns);
    row = table.next(row) - 1;
  }
  return rows;
}

const isFilled = (table: ElementTable, cell: number): boolean =>
  table.size(cell) > 0 || table.next(cell) - cell > MOST_IN_EMPTY_CELL || holdsMark(table, cell, MARK.media);

function readAttributes(markup: string, { values, addresses }: NonText): void {
  if (!MAY_SHOW_MORE.test(markup)) return;
  readStartTags(markup, (tag, attributes) => {
    for (const [name, value] of Object.entries(attributes)) {
      if (name === 'style') for (const address of cssLinks(value)) addresses.push(address);
      else if (LAZY_BACKGROUND.test(name) || (name === 'src' && tag.includes('-'))) addresses.push(value);
      else if (VIDEO_ID.test(name)) values.push(value);
      // A field with an address is for sharing the page.
      else if (name === 'value' && tag === 'input' && isReadOnly(attributes) && !value.includes('://'))
        values.push(value);
    }
  });
}

const isReadOnly = (attributes: Record<string, string>): boolean =>
  ('readonly' in attributes || 'disabled' in attributes) && TEXT_FIELD.test(attributes.type ?? 'text');
