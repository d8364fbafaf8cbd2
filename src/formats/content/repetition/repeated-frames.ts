// Finds the frame of one page from what it shares with others. It follows the page's own text down from the root, and
// judges only what lies beside that path: what recurs amid the content, as a manual's stock sentences do, is content.
import { type ElementTable, isHeading, KIND } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import type { HtmlScan } from '../../html/scan.js';
import { MOST_LAYOUT_ROWS } from '../data-tables.js';
import { contains, HOLDS, measure, PRICE, siblingBefore } from '../measures.js';
import { blocksIn, COPYRIGHT, isMenu } from './places.js';

/** For each row, with all that is inside it, in bytes. */
export interface Shares {
  recurring: Int32Array;
  /** Neither recurring nor in a link. */
  own: Int32Array;
}

/** What a footer may say of one page, such as its date. */
const MOST_OWN_IN_FRAME = 60;
/** With less than this and no title of its own, a page is a variant of another, and shares its content. */
const LEAST_OWN_IN_PAGE = 100;
const LONGEST_MASTHEAD = 200;
/** The least share of a frame's text that other pages have too. */
const MOSTLY_RECURRING = 0.7;
const MOST_AT_TOP = 10;

/** Where a block stands. */
interface Position {
  /** In `main`, an article or a manual's chapter. */
  isInContent: boolean;
  /** Among the page's own paragraphs and headings. */
  isInText: boolean;
  /** Beside one block that has both the title and most of the text. */
  isBesideAll: boolean;
}

class FrameFinder {
  private readonly holds: Int32Array;
  /** The page's own `h1`, or else the heading that its `title` quotes; 0 for none. */
  private readonly title: number;

  constructor(
    private readonly table: ElementTable,
    private readonly text: string,
    private readonly shares: Shares,
    pageTitle: string,
  ) {
    this.holds = measure(table).holds;
    let title = 0;
    for (let row = 1; row < table.length; row++) {
      const kind = table.kind(row);
      const isOwn = isHeading(kind) && table.size(row) > 0 && shares.recurring[row] === 0;
      if (!isOwn || (title !== 0 && kind >= table.kind(title))) continue;
      if (kind === KIND.heading1 || pageTitle.includes(text.slice(table.textStart(row), table.textEnd(row)).trim()))
        title = row;
    }
    this.title = title;
  }

  find(): number[] {
    const { table, title } = this;
    const frames: number[] = [];
    if (this.own(0) < (title ? 1 : LEAST_OWN_IN_PAGE)) return frames;
    let isInContent = false;
    for (let parent: number | undefined = 0; parent !== undefined; ) {
      const children = blocksIn(table, parent);
      if (children.filter((row) => table.kind(row) === KIND.tableRow).length > MOST_LAYOUT_ROWS) break;
      const total: number = this.own(parent);
      const largest: number | undefined = children.find((child) => 2 * this.own(child) > total);
      const loose = total - children.reduce((sum, child) => sum + this.own(child), 0);
      const isInText = loose > MOST_OWN_IN_FRAME || children.some((row) => this.isText(row) && this.own(row) > 0);
      isInContent ||= this.declaresContent(parent);
      const isBesideAll = largest !== undefined && (title === 0 || contains(table, largest, title));
      const position = { isInContent, isInText, isBesideAll };
      const isFrame = children.map((row) => row !== largest && this.isFrame(row, largest, position));
      const isContent = children.map((row, i) => !isFrame[i] && this.own(row) > 0);
      const [first, last] = [isContent.indexOf(true), isContent.lastIndexOf(true)];
      for (const [i, row] of children.entries()) {
        if (isFrame[i] && (i < first || i > last || (!isInText && isMenu(table, row)))) frames.push(row);
        if (!isInContent && row < (largest ?? 0)) frames.push(...this.topOfMenu(row));
      }
      parent = largest !== undefined && this.mayHoldLayout(largest) ? largest : undefined;
    }
    return frames;
  }

  /** The site's part of a column of links that goes on with the page's own. */
  private topOfMenu(column: number): number[] {
    const { table, shares } = this;
    if (table.kind(column) !== KIND.block || !isMenu(table, column) || (this.holds[column] as number) & HOLDS.heading)
      return [];
    const children = blocksIn(table, column).slice(0, MOST_AT_TOP);
    const isOwn = (row: number): boolean =>
      table.kind(row) !== KIND.block ||
      this.own(row) > 0 ||
      (shares.recurring[row] as number) < MOSTLY_RECURRING * table.size(row);
    return children.slice(0, Math.max(0, children.findIndex(isOwn)));
  }

  private own(row: number): number {
    return this.shares.own[row] as number;
  }

  private isText(row: number): boolean {
    const kind = this.table.kind(row);
    return kind === KIND.paragraph || kind === KIND.preformatted || kind === KIND.terms || isHeading(kind);
  }

  private mayHoldLayout(row: number): boolean {
    const kind = this.table.kind(row);
    return !this.isText(row) && kind !== KIND.list && kind !== KIND.quote && kind !== KIND.figure;
  }

  private declaresContent(row: number): boolean {
    const kind = this.table.kind(row);
    const isNamed = (this.table.hints(row) & (HINT.main | HINT.body | HINT.division)) !== 0;
    return kind === KIND.main || kind === KIND.article || isNamed;
  }

  private isFrame(row: number, largest: number | undefined, position: Position): boolean {
    const { table, title } = this;
    const [recurring, holds] = [this.shares.recurring[row] as number, this.holds[row] as number];
    if (recurring === 0 || holds & (HOLDS.code | HOLDS.math) || (title && contains(table, row, title))) return false;
    const text = this.text.slice(table.textStart(row), table.textEnd(row));
    const [own, isLinks, isLegal] = [this.own(row), isMenu(table, row), COPYRIGHT.test(text)];
    if (own > MOST_OWN_IN_FRAME * (isLinks ? 2 : 1)) return false;
    if (!isLinks && recurring < table.size(row) * (isLegal ? 0.5 : MOSTLY_RECURRING)) return false;
    if (own > 0 && !isLinks && !isLegal && table.links(row) < 3) return false;
    if (row < title) return !(holds & HOLDS.title) || isLinks || table.size(row) < LONGEST_MASTHEAD;
    if (table.hints(row) & HINT.note || holds & HOLDS.manual || isHeading(table.kind(row))) return false;
    if (position.isInContent || this.followsHeading(row)) return false;
    if (isLegal && !(holds & HOLDS.title)) return true;
    if (position.isInText) return isLinks && !(holds & HOLDS.heading) && table.kind(row) !== KIND.list;
    if (isLinks && own === 0) return true;
    // A figure of its own may be a price.
    if (!isLinks && (own > 0 ? /\d/ : PRICE).test(text)) return false;
    // Parts that are named alike are all of one kind.
    const name = table.nameHash(row);
    if (holds & HOLDS.title || (name !== 0 && largest !== undefined && name === table.nameHash(largest))) return false;
    return table.links(row) > 1 || (position.isBesideAll && !this.isText(row) && (title !== 0 || name !== 0));
  }

  private followsHeading(row: number): boolean {
    const { table } = this;
    const before = siblingBefore(table, row);
    return isHeading(table.kind(before)) && table.kind(before) !== KIND.heading1 && table.next(before) === row;
  }
}

/** The rows that repeat and stand where a frame does. */
export function repeatedFrames({ elements, text, title }: HtmlScan, shares: Shares): number[] {
  return new FrameFinder(elements, text, shares, title).find();
}
