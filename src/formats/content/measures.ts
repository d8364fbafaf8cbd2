import { type ElementTable, isHeading, KIND, MARK } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import { copyOf, int32s } from '../html/slab.js';

/** What a row is or has somewhere inside it. */
export const HOLDS = {
  heading: 1,
  title: 2,
  code: 4,
  math: 8,
  main: 16,
  body: 32,
  /** A manual's or wiki's own wrapper, definitions with anchors, or headings with a link to themselves. */
  manual: 64,
  table: 128,
  quote: 256,
} as const;

/** Shorter blocks are labels, captions and the like. */
const SHORTEST_PROSE = 50;

/** Less prose than this is a notice or a blurb. */
export const SHORTEST_ARTICLE = 250;

/** The most text of a bar of links. */
export const LONGEST_BAR = 200;

export const PRICE = /[$€£¥]\s?\d|\d\s?(?:[$€£¥]|(?:EUR|USD|GBP|CHF)\b)|(?<![\d.])\d+[.,]\d\d(?![\d.])/;

/** A button for sharing by mail names nobody. */
const FILE_OR_CONTACT =
  /^(?:mailto:[^?]+@|tel:)|^[^?#]*\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|csv|zip|t?gz|xz|exe|msi|dmg|deb|rpm|apk|iso)(?:$|[?#])/i;

/** Blocks that are never closed each hold all the links after them, which would take quadratic time. */
const MOST_LISTED = 200;

export interface Measures {
  /** The bytes outside links, in blocks that read as sentences. */
  prose: Int32Array;
  /** Bits of `HOLDS`. */
  holds: Int32Array;
}

export function measure(table: ElementTable): Measures {
  const { length } = table;
  const prose = int32s(length);
  const holds = int32s(length);
  const inBlocks = int32s(length);
  const linksInBlocks = int32s(length);
  for (let row = length - 1; row >= 0; row--) {
    const kind = table.kind(row);
    let size = inBlocks[row] as number;
    let links = linksInBlocks[row] as number;
    if (kind >= KIND.noscript || row === 0) {
      const own = table.size(row) - size;
      const ownLinks = linkedSize(table, row) - links;
      size += own;
      links += ownLinks;
      if (own >= SHORTEST_PROSE && 2 * ownLinks < own && !isHeading(kind) && kind !== KIND.option)
        prose[row] = (prose[row] as number) + own - ownLinks;
    }
    holds[row] = (holds[row] as number) | ownHolds(table, row, kind);
    if (row === 0) break;
    const parent = table.parent(row);
    prose[parent] = (prose[parent] as number) + (prose[row] as number);
    inBlocks[parent] = (inBlocks[parent] as number) + size;
    linksInBlocks[parent] = (linksInBlocks[parent] as number) + links;
    // The heading of a notice is not the page's.
    if (kind !== KIND.noscript || table.size(row) >= SHORTEST_ARTICLE)
      holds[parent] = (holds[parent] as number) | (holds[row] as number);
  }
  return { prose, holds };
}

function ownHolds(table: ElementTable, row: number, kind: number): number {
  const hints = table.hints(row);
  let holds = 0;
  if (isHeading(kind) && table.size(row) > 0) {
    holds = kind === KIND.heading1 ? HOLDS.heading | HOLDS.title : HOLDS.heading;
    if (hasPermalink(table, row)) holds |= HOLDS.manual;
  } else if (kind === KIND.table) holds = HOLDS.table;
  else if (kind === KIND.quote) holds = HOLDS.quote;
  else if (kind === KIND.math) holds = HOLDS.math;
  else if (kind === KIND.term && hints & HINT.hasId) holds = HOLDS.manual;
  if (kind === KIND.main || hints & HINT.main) holds |= HOLDS.main;
  if (hints & HINT.preformatted) holds |= HOLDS.code;
  if (hints & HINT.manual) holds |= HOLDS.manual;
  if (hints & HINT.body) holds |= HOLDS.body;
  return holds;
}

function hasPermalink(table: ElementTable, row: number): boolean {
  const end = Math.min(table.markCount, table.firstMark(row) + 4);
  for (let mark = table.firstMark(row); mark < end && table.markStart(mark) < table.markupEnd(row); mark++)
    if (table.markType(mark) === MARK.permalink) return true;
  return false;
}

export const linkedSize = (table: ElementTable, row: number): number => table.linkSize(row) + table.localLinkSize(row);

/** The share of a row's text that stands in links. One without text counts as all links. */
export const linkShare = (table: ElementTable, row: number): number =>
  table.size(row) === 0 ? 1 : linkedSize(table, row) / table.size(row);

export function holdsMark(table: ElementTable, row: number, type: number): boolean {
  const end = table.markupEnd(row);
  for (let mark = table.firstMark(row); mark < table.markCount && table.markStart(mark) < end; mark++)
    if (table.markType(mark) === type) return true;
  return false;
}

/** Whether at least half of a row's links are files to download, or someone to write to or call. */
export function listsFilesOrContacts(table: ElementTable, row: number): boolean {
  const [end, links] = [table.markupEnd(row), table.links(row)];
  if (links === 0 || links > MOST_LISTED) return false;
  let others = 0;
  for (let mark = table.firstMark(row); mark < table.markCount && table.markStart(mark) < end; mark++) {
    const type = table.markType(mark);
    if (type === MARK.id || type === MARK.media || FILE_OR_CONTACT.test(table.markValue(mark))) continue;
    if (2 * ++others > links) return false;
  }
  return true;
}

/** For each row inside `root`, the prose that is still kept. */
export function keptProse(
  { table, prose }: Measures & { table: ElementTable },
  root: number,
  kept: Uint8Array,
): Int32Array {
  const left = copyOf(prose);
  for (let row = table.next(root) - 1; row > root; row--) {
    if (!kept[row]) left[row] = 0;
    const parent = table.parent(row);
    left[parent] = (left[parent] as number) - (prose[row] as number) + (left[row] as number);
  }
  return left;
}

/** The part of a row's `prose` that is in none of its children. */
export function ownProse(table: ElementTable, prose: Int32Array, row: number): number {
  let own = prose[row] as number;
  for (let child = row + 1; own > 0 && child < table.next(row); child = table.next(child))
    own -= prose[child] as number;
  return own;
}

export const contains = (table: ElementTable, outer: number, row: number): boolean =>
  row >= outer && row < table.next(outer);

/** Its parent, if it is the first child. */
export function siblingBefore(table: ElementTable, row: number): number {
  let before = row - 1;
  while (before > 0 && table.parent(before) > table.parent(row)) before = table.parent(before);
  return before;
}
