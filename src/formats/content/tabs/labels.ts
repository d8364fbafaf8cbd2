// Finds what may be rows of tabs' labels. Names say little, so only panels can confirm one.
import { type ElementTable, isHeading, KIND } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import { linkedSize } from '../measures.js';

const LONGEST_LABEL = 400;
const MOST_ROWS_IN_LABEL = 24;
/** Utility classes may fill most of it. */
const LONGEST_LABEL_MARKUP = 3000;
const TARGET = /\s(?:aria-controls=["']?|(?:href|data-(?:bs-)?target)=["']?#)([^\s"'>]+)/;
/** Tabs that a script handles may have `#` for an address. */
const OTHER_PAGE = /\shref=["']?(?!javascript:)[^#"'\s>]/;
const CLASSES = /^<[^>]*?\sclass=(?:"([^"]*)|'([^']*)|([^\s>]*))/;
const ATTRIBUTES = { id: /\sid=["']?([^\s"'>]+)/, 'aria-labelledby': /^<[^>]*\saria-labelledby=["']?([^\s"'>]+)/ };
const SELECTED = /^<[^>]*\saria-selected=["']?true/;
const SELECTED_NAME = /(?<![a-z])(?<!no[tn]?[_-])(?:selected|active|current)(?=$|[\s_-])/i;
const LABEL_KINDS = new Uint8Array(KIND.dialog + 1);
for (const kind of [KIND.label, KIND.button, KIND.item, KIND.anchor]) LABEL_KINDS[kind] = 1;
const DECLARED = HINT.tab | HINT.toggle;

/** By its role, or by a name that nothing else has. */
export const isDeclaredTab = (table: ElementTable, row: number): boolean => (table.hints(row) & DECLARED) === DECLARED;

export const classesOf = (table: ElementTable, row: number): string =>
  CLASSES.exec(table.markupHead(row, LONGEST_LABEL_MARKUP))?.slice(1).join('').trim() ?? '';

/** The id of the panel that a label names. */
export const targetOf = (table: ElementTable, label: number): string | undefined =>
  TARGET.exec(table.markupHead(label, LONGEST_LABEL_MARKUP, 'utf8'))?.[1];

/** The first value of this attribute in its markup. */
export const attributeOf = (table: ElementTable, row: number, name: 'id' | 'aria-labelledby'): string | undefined =>
  ATTRIBUTES[name].exec(table.markupHead(row, LONGEST_LABEL_MARKUP))?.[1];

export const leadsAway = (table: ElementTable, label: number): boolean =>
  table.linkSize(label) > 0 && OTHER_PAGE.test(table.markupHead(label, LONGEST_LABEL_MARKUP));

export const isSelected = (table: ElementTable, label: number): boolean =>
  SELECTED.test(table.markupHead(label, LONGEST_LABEL_MARKUP)) || SELECTED_NAME.test(classesOf(table, label));

/** Often only the row of labels has a name, or only the wrapper around that, or only the panels after it. */
function isNamed(table: ElementTable, row: number, kind: number): boolean {
  if (kind === KIND.label || table.hints(row) & HINT.tab) return true;
  if (!LABEL_KINDS[kind]) return false;
  const parent = table.parent(row);
  if (isWrapper(table, parent)) return true;
  if (kind !== KIND.item || table.localLinkSize(row) === 0 || linkedSize(table, row) < table.size(row) - 1)
    return false;
  const after = table.next(parent);
  return isWrapper(table, table.parent(parent)) || (after < table.length && (table.hints(after) & HINT.panel) !== 0);
}

const isWrapper = (table: ElementTable, row: number): boolean =>
  (table.hints(row) & (HINT.tab | HINT.panel)) === HINT.tab;

function isLabel(table: ElementTable, row: number, kind: number): boolean {
  const end = table.next(row);
  const isDeclared =
    isDeclaredTab(table, row) || (kind === KIND.item && end > row + 1 && isDeclaredTab(table, row + 1));
  // A label may be an icon alone.
  if (table.size(row) === 0 && kind !== KIND.label && !isDeclared) return false;
  if (kind === KIND.list || table.size(row) > LONGEST_LABEL || end - row > MOST_ROWS_IN_LABEL) return false;
  const mayBeOther = isHeading(kind) || (kind >= KIND.section && table.hints(row) & HINT.panel);
  if (mayBeOther && !isDeclared) return false;
  const isOne = kind === KIND.button || kind === KIND.label || kind === KIND.anchor;
  for (let inner = row + 1, namedEnd = end; inner < end; inner++) {
    if (table.hints(inner) & HINT.preformatted || table.kind(inner) === KIND.list) return false;
    if (isOne || table.size(inner) === 0 || !isNamed(table, inner, table.kind(inner))) continue;
    // It holds two labels.
    if (inner >= namedEnd) return false;
    namedEnd = table.next(inner);
  }
  return true;
}

/** Each has labels of one kind of element, with no text between them. */
export function labelRowsOf(table: ElementTable): number[][] {
  const rows: number[][] = [];
  for (let row = 1, latest = 0; row < table.length; row++) {
    const kind = table.kind(row);
    if (!(table.hints(row) & HINT.tab || LABEL_KINDS[kind]) || !isNamed(table, row, kind) || !isLabel(table, row, kind))
      continue;
    if (latest === 0 || !isBeside(table, latest, row)) rows.push([]);
    rows.at(-1)?.push(row);
    latest = row;
    row = table.next(row) - 1;
  }
  return rows;
}

/** A short panel may be named as a label is, but it stands elsewhere in the tree or is another kind of element. */
function isBeside(table: ElementTable, before: number, row: number): boolean {
  if (table.textStart(row) > table.textEnd(before) + 1 || table.kind(row) !== table.kind(before)) return false;
  const [one, other] = [table.parent(before), table.parent(row)];
  const areWrapped = table.size(one) <= table.size(before) + 1 && table.size(other) <= table.size(row) + 1;
  return one === other || (areWrapped && table.parent(one) === table.parent(other));
}
