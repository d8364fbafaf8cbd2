// Tells the buttons, icons and hidden text that are for using a page from those that are part of what it says.

import { endsInInstruction, isIcon, isSoldOut, namesOperation } from '../../html/control-words.js';
import { type ElementTable, isHeading, KIND, MARK } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import { HOLDS, holdsMark, linkedSize, linkShare, siblingBefore } from '../measures.js';
import { LONGEST_LABEL, type Page, textOf } from '../page.js';

const COMMAND = /^\s?(?:copy|edit|share|print|delete|remove)\b/i;
const MODAL = /^<[^>]*\sclass=["'](?:[^"']* )?modal[ "']/;
const CANCEL = /^\s?(?:cancel(?:ar)?|no|abbrechen|annul(?:er|la|eren)|отмена|取消|キャンセル)\s?$/i;
const WINDOW_COMMAND = /(?<![a-z\d])(?:print|window\.close)\(\)/i;
const LONGEST_START_TAG = 300;
const LONGEST_SCRIPTED_LINK = 1000;
const LONGEST_PROMPT = 1000;
const MOST_PROMPT_ROWS = 100;

export const isReadButton = (page: Page, row: number): boolean =>
  isQuestion(page, row) ||
  isSoldOut(textOf(page, row)) ||
  isEntry(page, row) ||
  isInSentence(page, row) ||
  isZoom(page.table, row);

/** The button of an accordion is the heading of what it shows. */
function isQuestion(page: Page, row: number): boolean {
  const { table, text, holds } = page;
  const parent = table.kind(table.parent(row));
  const followsWords = table.textStart(row) > table.textStart(table.parent(row)) + 4;
  if (isHeading(parent) && followsWords && COMMAND.test(textOf(page, row))) return false;
  if (isHeading(parent) || parent === KIND.term || (holds[row] as number) & HOLDS.heading) return true;
  if (/[?？]/.test(text.charAt(table.textEnd(row) - 1))) return true;
  const next = table.next(row);
  if (next === table.length || table.hints(row) & HINT.control) return false;
  const opens = (table.hints(row) & (HINT.toggle | HINT.panel)) | (table.hints(next) & (HINT.panel | HINT.hidden));
  return opens !== 0 && (!isLinkMenu(table, next) || isAccordion(table, table.parent(row)));
}

/** One in a menu has links too. */
const isAccordion = (table: ElementTable, row: number): boolean =>
  (table.hints(row) & (HINT.panel | HINT.menu | HINT.side)) === HINT.panel;

/** A button that has a paragraph, heads a table's row or names an operation opens more about what it says. */
function isEntry(page: Page, row: number): boolean {
  const { table } = page;
  if (table.hints(row) & HINT.control || COMMAND.test(textOf(page, row))) return false;
  for (let inner = row + 1; inner < Math.min(table.next(row), row + 6); inner++)
    if (table.kind(inner) === KIND.paragraph && table.size(row) > table.size(inner) + 2) return true;
  const cell = table.parent(row);
  const headsRow =
    table.kind(cell) === KIND.cell && table.parent(cell) === cell - 1 && table.next(cell) < table.next(cell - 1);
  return (headsRow && table.size(cell) <= table.size(row) + 2) || namesOperation(textOf(page, row));
}

/** A list of downloads is no menu. */
const isLinkMenu = (table: ElementTable, row: number): boolean =>
  linkShare(table, row) > 0.5 && !holdsMark(table, row, MARK.fileLink);

/** A picture that a click enlarges. */
const isZoom = (table: ElementTable, row: number): boolean =>
  table.size(row) === 0 && !(table.hints(row) & HINT.control) && holdsMark(table, row, MARK.media);

function isInSentence({ table, text }: Page, row: number): boolean {
  const parent = table.parent(row);
  if (table.kind(parent) !== KIND.paragraph || table.hints(row) & HINT.control) return false;
  const start = table.textStart(row);
  if (start <= table.textStart(parent) + 1) return false;
  const before = text.slice(Math.max(table.textStart(parent), start - LONGEST_LABEL), start);
  return table.textEnd(row) + 1 < table.textEnd(parent) || endsInInstruction(before);
}

/** For a link that is a control: whether it prints or closes the window. */
const isWindowCommand = (table: ElementTable, row: number): boolean =>
  table.kind(row) === KIND.anchor && WINDOW_COMMAND.test(table.markupHead(row, LONGEST_SCRIPTED_LINK));

function hasOwnLine({ table, text }: Page, row: number): boolean {
  const [start, end] = [table.textStart(row), table.textEnd(row)];
  return (text[start - 1] ?? '\n') === '\n' && /^ ?(?:\n|$)/.test(text.slice(end, end + 2));
}

/** The short row of links in which one prints or closes the window, or 0. */
export function barAround({ table, holds }: Page, link: number): number {
  const bar = table.parent(link);
  const ownSize = table.size(bar) - linkedSize(table, bar);
  if (table.size(bar) > LONGEST_LABEL || ownSize > 3 * table.links(bar) || holds[bar] !== 0) return 0;
  if (holdsMark(table, bar, MARK.fileLink) || holdsMark(table, bar, MARK.media)) return 0;
  return isWindowCommand(table, link) ? bar : 0;
}

/** A dialog that can be cancelled. One that is merely closed again may hold a biography or a project. */
export function isPrompt(page: Page, row: number): boolean {
  const { table, holds } = page;
  if (table.size(row) > LONGEST_PROMPT || (holds[row] as number) & (HOLDS.title | HOLDS.code | HOLDS.table))
    return false;
  if (!MODAL.test(table.markupHead(row, LONGEST_START_TAG))) return false;
  for (let inner = row + 1; inner < Math.min(table.next(row), row + MOST_PROMPT_ROWS); inner++)
    if (table.kind(inner) === KIND.button && CANCEL.test(textOf(page, inner))) return true;
  return false;
}

export function isControl(page: Page, row: number): boolean {
  const { table, holds } = page;
  const hints = table.hints(row);
  if ((holds[row] as number) & HOLDS.math) return false;
  if (hints & HINT.control) {
    if (isWindowCommand(table, row)) return hasOwnLine(page, row) || barAround(page, row) > 0;
    // A tick in a table has no words but those for screen readers, and a term none but its label.
    const parent = table.parent(row);
    const fillsCell =
      (table.kind(parent) === KIND.cell || table.kind(parent) === KIND.term) &&
      table.links(parent) === 0 &&
      table.size(parent) <= table.size(row) + 2;
    return table.kind(row) !== KIND.heading1 && !fillsCell && !explainsIcon(page, row);
  }
  if (hints & HINT.language && table.size(row) < LONGEST_LABEL && standsBeforeCode(page, row)) return true;
  if (hints & HINT.hidden) return !canBeShown(page, row);
  // A block is often hidden from screen readers only while a dialog covers it.
  if (!(hints & HINT.ariaHidden) || table.kind(row) >= KIND.button) return false;
  return table.size(row) < LONGEST_LABEL && isIcon(textOf(page, row));
}

/** Text for screen readers stays where it stands for a figure or signs beside it, which they are spared. */
function explainsIcon(page: Page, row: number): boolean {
  const { table } = page;
  if (table.kind(row) >= KIND.button || table.linkSize(row) + table.localLinkSize(row) > 0) return false;
  return [siblingBefore(table, row), table.next(row)].some(
    (other) =>
      other < table.length &&
      table.parent(other) === table.parent(row) &&
      table.hints(other) & HINT.ariaHidden &&
      Math.min(
        Math.abs(table.textStart(other) - table.textEnd(row)),
        Math.abs(table.textStart(row) - table.textEnd(other)),
      ) < 2 &&
      textOf(page, other).trim() !== '' &&
      isIcon(textOf(page, other)),
  );
}

function standsBeforeCode({ table, holds }: Page, row: number): boolean {
  const next = table.next(row);
  return !((holds[row] as number) & HOLDS.code) && next < table.length && ((holds[next] as number) & HOLDS.code) !== 0;
}

/** Tabs and accordions hide what a reader sees with one click. */
function canBeShown({ table, holds }: Page, row: number): boolean {
  const parent = table.parent(row);
  if ((table.hints(row) | table.hints(parent)) & HINT.panel || (holds[row] as number) & HOLDS.code) return true;
  // The rest of a paragraph, behind "Read more".
  if (table.kind(row) < KIND.tableSection)
    return (
      table.kind(parent) === KIND.paragraph &&
      table.size(row) > 2 * LONGEST_LABEL &&
      table.size(parent) > table.size(row) + 2
    );
  if (table.kind(row) <= KIND.cell || table.kind(row) === KIND.description) return true;
  if (isLinkMenu(table, row)) return false;
  for (let before = row - 1; before > parent && before > row - 6; before--) {
    const kind = table.kind(before);
    if (kind === KIND.button || isHeading(kind) || table.hints(before) & (HINT.toggle | HINT.panel)) return true;
  }
  return false;
}
