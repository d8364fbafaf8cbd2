// Tells from one element's markup whether it belongs to the frame around a page's content.

import { offersPrices } from '../../html/control-words.js';
import { type ElementTable, isHeading, KIND, MARK } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import { isInDataTable } from '../data-tables.js';
import {
  contains,
  HOLDS,
  holdsMark,
  LONGEST_BAR,
  linkedSize,
  linkShare,
  listsFilesOrContacts,
  PRICE,
  siblingBefore,
} from '../measures.js';
import { LONGEST_LABEL, type Page, textOf } from '../page.js';
import { isDeclaredTab } from '../tabs/labels.js';
import { isTabList } from '../tabs/tabs.js';
import { isConsentNotice } from './consent.js';
import { isControl, isPrompt, isReadButton } from './controls.js';
import { isSiteSidebar } from './site-sidebar.js';

/** How sure the markup is. What is only `named` may turn out to wrap everything. A `notice` never does. */
export const FRAME = { no: 0, named: 1, declared: 2, notice: 3 } as const;

const NAMES = HINT.menu | HINT.side | HINT.header | HINT.promotion | HINT.unwanted;
const CONTROLS = HINT.control | HINT.language | HINT.hidden | HINT.ariaHidden;
const TELLING = NAMES | CONTROLS | HINT.landmark | HINT.complementary;
const COPYRIGHT = /^(?:©|Copyright\b)/;
const SENTENCE_END = /[.!。]\s?$/;
/** As Texinfo begins the bar above each of its nodes. */
const NEIGHBOUR = /^\s?(?:Next|Previous|Up):/;
const ABOUT_SCRIPTS = /script|\bJS\b|browser/i;
const PAGING = /^\W*(?:prev(?:ious)?|next)\W*$/i;
/** How many blocks may stand before the text goes on. */
const MOST_BETWEEN = 4;
const LONGEST_NOTICE = 400;

const TELLING_KINDS = new Uint8Array(KIND.dialog + 1);
for (const name of [
  'noscript',
  'player',
  'button',
  'select',
  'form',
  'header',
  'footer',
  'aside',
  'nav',
  'dialog',
] as const)
  TELLING_KINDS[KIND[name]] = 1;

/** A quick test that most rows fail. */
export const mayBeFrame = (table: ElementTable, row: number, kind: number): boolean =>
  TELLING_KINDS[kind] === 1 ||
  (table.hints(row) & (TELLING | HINT.consent | HINT.contents)) !== 0 ||
  table.localLinkSize(row) > 0;

/** Where a row stands. */
export interface Position {
  /** In `main`, an article or a section, where a header holds a title and an aside a note. */
  isInContent: boolean;
  /** After prose that is no frame, where a header is not the page's. */
  isAfterProse: boolean;
  /** After an element that is named as the text of an article, and has most of the prose. */
  isAfterBody: boolean;
}

export function frameOf(page: Page, row: number, position: Position): number {
  const { table } = page;
  const kind = table.kind(row);
  const hints = table.hints(row);
  const isTab = isDeclaredTab(table, row) || (kind === KIND.button && isDeclaredTab(table, table.parent(row)));
  if (isTab || page.tabs.parts.has(row)) return FRAME.no;
  if (
    kind === KIND.noscript
      ? table.size(row) > 0
      : hints & HINT.consent && isConsentNotice(page, row, position.isInContent)
  ) {
    if (kind === KIND.noscript && isPageItself(page, row)) return FRAME.no;
    // Some applications put the whole page in `noscript`.
    const isShort = table.size(row) < (kind === KIND.noscript ? LONGEST_NOTICE : 3 * LONGEST_NOTICE);
    return isShort && table.links(row) < 6 ? FRAME.notice : FRAME.named;
  }
  if (isDeclared(page, row, kind, position.isInContent)) return FRAME.declared;
  if (isOwnContents(page, row, kind)) return FRAME.named;
  if ((kind === KIND.aside || hints & (HINT.side | HINT.complementary)) && isSiteSidebar(page, row)) return FRAME.named;
  if (kind === KIND.form) return isOnlyControls(page, row) ? FRAME.named : FRAME.no;
  if ((hints & TELLING) === 0) return FRAME.no;
  if (hints & CONTROLS && isControl(page, row)) return FRAME.named;
  if (hints & HINT.promotion && isPrompt(page, row)) return FRAME.named;
  return hints & NAMES && isNamed(page, row, position) ? FRAME.named : FRAME.no;
}

/** The box beside a product that has its price. Other products would be links. */
function isOffer(page: Page, row: number): boolean {
  const { table } = page;
  if (table.size(row) > LONGEST_NOTICE || table.links(row) > 1 || table.hints(row) & HINT.promotion) return false;
  return (
    PRICE.test(textOf(page, row)) &&
    page.title() > 0 &&
    row > page.title() &&
    contains(table, table.parent(row), page.title()) &&
    table.parent(row) > 0
  );
}

function isPageItself(page: Page, row: number): boolean {
  const hasTitle = ((page.holds[row] as number) & HOLDS.title) !== 0;
  return hasTitle && (page.prose[row] as number) > 0 && !ABOUT_SCRIPTS.test(textOf(page, row).slice(0, LONGEST_NOTICE));
}

function isDeclared(page: Page, row: number, kind: number, isInContent: boolean): boolean {
  const { table } = page;
  const hints = table.hints(row);
  if (kind === KIND.nav || hints & HINT.landmark) return !isTabList(table, row);
  if (kind === KIND.dialog || kind === KIND.player) return true;
  if (kind === KIND.select) return !offersPrices(textOf(page, row));
  if (kind === KIND.button) return !isReadButton(page, row);
  if (kind !== KIND.header && kind !== KIND.footer && kind !== KIND.aside && !(hints & HINT.complementary))
    return false;
  const parent = table.parent(row);
  if (hints & HINT.note || table.kind(parent) === KIND.quote || table.kind(parent) === KIND.figure) return false;
  // A box in a chapter of a manual.
  if (
    kind === KIND.aside &&
    table.kind(parent) === KIND.section &&
    (page.holds[parent + 1] as number) & HOLDS.manual &&
    isHeading(table.kind(parent + 1))
  )
    return false;
  if (kind === KIND.aside && !isInContent && isOffer(page, row)) return false;
  if (!isInContent) return !(kind === KIND.header && introduces(page, row));
  if (kind === KIND.header || (kind !== KIND.footer && isSentence(page, row))) return false;
  return table.links(row) > 0 && linkShare(table, row) > 0.4 && !listsFilesOrContacts(table, row);
}

/** The header of a home page may have its title and prose, or its headline under the menu. */
function introduces({ table, prose, holds }: Page, row: number): boolean {
  if (prose[row] && (holds[row] as number) & HOLDS.title) return true;
  return table.kind(siblingBefore(table, row)) === KIND.nav && table.links(row) < 2 && linkShare(table, row) < 0.3;
}

/** "See the guide to upgrading." is mostly a link, and still no menu. */
function isSentence({ table, text }: Page, row: number): boolean {
  const end = table.textEnd(row);
  const hasOwnWords = table.size(row) - table.linkSize(row) > 4;
  return table.links(row) === 1 && hasOwnWords && SENTENCE_END.test(text.slice(Math.max(0, end - 2), end));
}

/** A list of links to places on this page, with or without a short heading. */
function isOwnContents({ table, text, holds }: Page, row: number, kind: number): boolean {
  if (kind < KIND.section || (holds[row] as number) & (HOLDS.title | HOLDS.code)) return false;
  const size = table.size(row);
  const local = table.localLinkSize(row);
  if (table.hints(row) & HINT.contents) {
    // A script fills it in under its label.
    if (table.links(row) === 0)
      return size < LONGEST_LABEL && table.next(row) > row + 1 && table.kind(row + 1) === KIND.button;
    const isAllOwn = local > 0 && table.linkSize(row) === 0 && size - local < LONGEST_LABEL;
    return 2 * local > size || isAllOwn || (linkShare(table, row) > 0.5 && endsInOwnLink(table, row));
  }
  // It goes on from a sentence.
  if (/[:：]/.test(text.charAt(table.textStart(row) - 2))) return false;
  if (4 * local < 3 * size || table.links(row) < 3 || isTabList(table, row)) return false;
  if (table.hints(table.parent(row)) & HINT.note) return false;
  if (kind === KIND.section)
    return size - local < LONGEST_LABEL + table.links(row) && !hasSelfLinkedHeading(table, row);
  const entries = kind === KIND.list ? text.slice(table.textStart(row), table.textEnd(row)).trim().split('\n') : [];
  // Commas between the entries, or several links in each, make a sentence, such as the types of a parameter.
  return 2 * entries.length > table.links(row) && !entries[0]?.endsWith(',');
}

/** A question may link back to the contents, and be longer than its answer. */
function hasSelfLinkedHeading(table: ElementTable, section: number): boolean {
  for (let row = section + 1; row < Math.min(table.next(section), section + 4); row++)
    if (isHeading(table.kind(row))) return table.localLinkSize(row) > 0;
  return false;
}

/** Some generators write the page's own name before each fragment. */
function endsInOwnLink(table: ElementTable, row: number): boolean {
  let mark = table.firstMarkFrom(table.markupEnd(row)) - 1;
  if (mark >= 0 && table.markType(mark) === MARK.id) mark--;
  const fragment = mark < table.firstMark(row) ? undefined : table.markValue(mark).split('#')[1];
  return fragment !== undefined && table.hasId(fragment);
}

function isOnlyControls(page: Page, row: number): boolean {
  const { table, prose, holds } = page;
  return table.size(row) < 100 && prose[row] === 0 && holds[row] === 0 && !/\d/.test(textOf(page, row));
}

function isNamed(page: Page, row: number, { isInContent, isAfterProse, isAfterBody }: Position): boolean {
  const { table, holds, prose } = page;
  const hints = table.hints(row);
  const kind = table.kind(row);
  if ((holds[row] as number) & HOLDS.code || isHeading(kind)) return false;
  if (hints & HINT.unwanted) return !(isInContent && hints & HINT.note);
  const links = linkShare(table, row);
  if (kind === KIND.anchor && hints & HINT.menu) return !isInContent && isPagingLink(page, row);
  if (kind < KIND.button || hints & HINT.note || isInDataTable(page, row)) return false;
  if (isInContent && table.hints(table.parent(row)) & HINT.note && !(hints & HINT.promotion)) return false;
  if (hints & HINT.menu && !(hints & HINT.side) && isOwnMenu(page, row)) return false;
  if (hints & HINT.side && ((!isInContent && !isAmidText(page, row)) || COPYRIGHT.test(textOf(page, row).slice(0, 12))))
    return true;
  if (hints & HINT.header && kind === KIND.table && isBar(table, row)) return true;
  const isAtTop = !isInContent && !isAfterProse && !holdsMark(table, row, MARK.permalink);
  if (hints & HINT.header && isAtTop && table.links(row) > 1 && prose[row] === 0) return true;
  if (hints & HINT.header && table.links(row) > 0 && NEIGHBOUR.test(textOf(page, row))) return true;
  if (hints & HINT.menu && (isTabList(table, row) || isTabList(table, table.parent(row)))) return false;
  // A bar with links to the next and the previous page may spell out their titles.
  if (hints & HINT.menu && !isInContent && table.links(row) > 0 && table.size(row) < LONGEST_NOTICE) return true;
  if (hints & HINT.menu) return links > 0.5 || (table.links(row) > 1 && prose[row] === 0 && links > 0.15);
  // In a manual, what is "related" is the author's choice.
  const isInManual = (holds[0] as number) & (HOLDS.manual | HOLDS.code) && !isAfterBody;
  const suspect = isInManual ? HINT.side : HINT.side | HINT.promotion;
  if ((hints & suspect) === HINT.side && isSentence(page, row)) return false;
  const isSuspect = (hints & suspect) !== 0 && links > 0.5 && table.size(row) > 0;
  return isSuspect && !(isInContent && !(hints & HINT.advert) && listsFilesOrContacts(table, row));
}

/** Prose between the author's paragraphs is more of them, and its name tells what it is about. */
function isAmidText({ table, prose }: Page, row: number): boolean {
  const isParagraph = (other: number): boolean => table.kind(other) === KIND.paragraph && (prose[other] as number) > 0;
  if (!prose[row] || linkShare(table, row) > 0.25 || !isParagraph(siblingBefore(table, row))) return false;
  const end = table.next(table.parent(row));
  for (let later = table.next(row), count = 0; later < end && count < MOST_BETWEEN; later = table.next(later), count++)
    if (isHeading(table.kind(later)) || isParagraph(later)) return true;
  return false;
}

/** In a sentence, "next" is a word like any other. */
function isPagingLink(page: Page, row: number): boolean {
  const { table, text } = page;
  const isAtEdge = [table.textStart(row) - 1, table.textEnd(row)].some((at) => (text[at] ?? '\n') === '\n');
  return isAtEdge && table.kind(table.parent(row)) !== KIND.paragraph && PAGING.test(textOf(page, row));
}

/** Links with no more than brackets between them, as Texinfo sets them. */
const isBar = (table: ElementTable, row: number): boolean =>
  table.links(row) > 2 &&
  table.size(row) < LONGEST_BAR &&
  table.size(row) - linkedSize(table, row) < 5 * table.links(row);

/** That of a restaurant, or the table in which a manual describes its chapters. */
function isOwnMenu(page: Page, row: number): boolean {
  const { table } = page;
  if (table.size(row) - table.linkSize(row) < 4) return false;
  if (table.kind(row) === KIND.table && table.hints(table.parent(row)) & HINT.division)
    return table.next(row) > row + 2 && /:\n/.test(textOf(page, row).slice(0, LONGEST_NOTICE));
  return (
    linkShare(table, row) < 0.85 &&
    PRICE.test(textOf(page, row).slice(0, LONGEST_NOTICE)) &&
    page.title() > 0 &&
    row > page.title()
  );
}
