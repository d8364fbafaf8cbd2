// Follows the nesting of elements, with the end tags that HTML implies, and writes a row for each that matters to the
// choice of content. Every step takes constant time, however many tags are left open.
import { DOLLAR, isDigit, isLetter, isWordByte, LESS_THAN, SLASH, spells } from '../../ascii';
import { Output } from '../arena';
import { Attribute } from '../attributes';
import { Role } from '../elements';
import { areTwoWords } from '../host';
import { NAME_SLOTS } from '../name-table';
import { pageEnd, pageStart } from '../page';
import * as tag from '../tag';
import * as text from '../text';
import {
  CONTROL,
  HAS_ID,
  hashOf,
  hintsOfTag,
  IS_BADGE,
  IS_LINE,
  IS_RAISED,
  IS_SEPARATOR,
  isLineAnchor,
  isNumberedLine,
  isWindowCommand,
  LINE_NUMBER,
  lookOf,
  markOfCode,
  nameHash,
  PREFORMATTED,
  TAB,
  TEX,
  UNREAD,
} from './hints';
import { isHeading, Kind, kindOf } from './kinds';
import * as links from './links';
import * as table from './table';
import { addMark, MarkType, rowAt } from './table';
import { isPermalinkSign, needsWording, reword, writeTaskBox } from './wording';

class OpenElement {
  slot: u32 = 0;
  /** The depth of the next one out with the same slot. */
  outer: u32 = 0;
  /** The depth of the nearest block, which may be this one. */
  block: u32 = 0;
  /** 0 if it has none. */
  row: u32 = 0;
  /** Its end tag came while a block inside it was open. */
  hasEnded: bool = false;
  isBadge: bool = false;
  isInCode: bool = false;
}

const OPEN_ELEMENT_BYTES: usize = 20;
/** Mending an element's text reads all of it, which would take quadratic time at any depth. */
const DEEPEST_WORDING: u32 = 512;
/** These bound the memory that a page of nothing but tags takes. Text past them belongs to the elements around it. */
const MOST_ROWS: u32 = 1_000_000;
const MOST_MARKS: u32 = 2_000_000;
const MOST_OPEN: u32 = 100_000;
const TIME_END_TAG = '</time>';
const CUSTOM_SLOT_BITS: u64 = 10;
const FIRST_CUSTOM_SLOT: u32 = Kind.Count + u32(NAME_SLOTS) + 1;
const DEPTHS_BYTES: usize = 4 * (FIRST_CUSTOM_SLOT + (1 << u32(CUSTOM_SLOT_BITS)));
/** The depth of the innermost open element of each slot, or 0. Elements that close each other share a slot. */
const DEPTHS: usize = memory.data(i32(DEPTHS_BYTES), 4);

const stack = Output.at(memory.data(offsetof<Output>(), 4));
let depth: u32 = 0;
let currentRow: u32 = 0;
let wantsEveryElement = false;
/** Where the open link's start tag ends, and the number of rows by then. */
let linkInside: usize = 0;
let linkRows: u32 = 0;
/** The depth of the element that marks lines of code as added or removed, or 0. */
let signDepth: u32 = 0;
/** Where the latest end tag of an inline element ends, with the start tags of others that directly follow it. */
let neighbourAt: usize = 0;
/** The `aria-label` of the latest icon in the open cell. The end is 0 if there is none. */
let iconNameStart: usize = 0;
let iconNameEnd: usize = 0;
/** Where the text of the latest item of a list starts. */
let itemTextAt: usize = 0;

export function begin(everyElement: bool): void {
  wantsEveryElement = everyElement;
  table.begin((pageEnd - pageStart) >> 1);
  links.begin();
  memory.fill(DEPTHS, 0, DEPTHS_BYTES);
  stack.begin(64 * OPEN_ELEMENT_BYTES);
  memory.fill(stack.start, 0, OPEN_ELEMENT_BYTES);
  depth = 0;
  currentRow = 0;
  signDepth = 0;
  neighbourAt = 0;
  itemTextAt = 0;
  openRow(Kind.Root, 0, 0, pageStart);
}

export function finish(): void {
  closeFrom(1, pageEnd, pageEnd);
  closeRow(0, pageEnd);
}

/** Ends what the latest start tag, which begins at `start`, implies the end of. */
export function beforeStartTag(start: usize): void {
  const kind = kindOf(tag.element);
  if (kind >= Kind.Paragraph) {
    closeInside(Kind.Paragraph, max(depthOf(Kind.Table), depthOf(Kind.Button)), start);
    if (kind === Kind.Item) closeInside(kind, max(depthOf(Kind.List), depthOf(Kind.Table)), start);
    else if (kind === Kind.Term || kind === Kind.Description)
      closeInside(Kind.Term, max(depthOf(Kind.Terms), depthOf(Kind.Table)), start);
    else if (isHeading(kind)) closeInside(Kind.Heading1, depth - 1, start);
  } else if (kind >= Kind.TableSection) {
    links.close();
    for (let part: i32 = Kind.Cell; part >= kind; part--) closeInside(part, depthOf(Kind.Table), start);
  } else if (kind === Kind.Anchor) {
    links.close();
    if (depthOf(kind) > 0) endInline(depthOf(kind), start, start);
  } else if (kind === Kind.RubyText || kind === Kind.Option) closeInside(kind, depth - 1, start);
  else if (kind === Kind.Button) closeInside(kind, depthOf(Kind.Table), start);
}

/** `isEmpty` is for an element that its start tag ends. */
export function startTag(start: usize, after: usize, isEmpty: bool): void {
  const kind = kindOf(tag.element);
  if (kind === Kind.Root || depth === MOST_OPEN) return;
  const isLeaf = isEmpty || kind === Kind.Void;
  let hints = isLeaf && !wantsEveryElement ? 0 : inline.always(hintsOfTag(kind));
  if (text.isPreformatted() && kind === Kind.Anchor && text.isAtLineStart() && isLineAnchor()) hints |= LINE_NUMBER;
  if (kind === Kind.Anchor && isWindowCommand(after)) hints |= CONTROL;
  const hasRoom = table.rowCount < MOST_ROWS && table.markCount < MOST_MARKS;
  const look = inline.always(lookOf(kind));
  const rowKind = (look & IS_RAISED) !== 0 ? Kind.Superscript : kind;
  const hasRow = hasRoom && (wantsEveryElement || (!isLeaf && (hints !== 0 || inline.always(needsRow(rowKind)))));
  const hasId = tag.has(Attribute.Id) && tag.valueEnd(Attribute.Id) > tag.valueStart(Attribute.Id);
  if (hasId) hints |= HAS_ID;
  if (kind === Kind.Preformatted || (kind === Kind.Paragraph && isNumberedLine(after))) hints |= PREFORMATTED;
  if (depth > DEEPEST_WORDING) hints &= ~(LINE_NUMBER | TEX);
  const isGap = (look & IS_SEPARATOR) !== 0 && spells(after, '</');
  const isBadge = !isLeaf && !text.isPreformatted() && ((look & IS_BADGE) !== 0 || isGap);
  // Style sets badges and labels apart, such as those of tabs.
  if (kind === Kind.Label || (isBadge && text.endsInLetter() && !goesOnNumber(after))) text.appendSpace();
  const isInListing = (text.isPreformatted() || (hasRow && (hints & PREFORMATTED) !== 0)) && kind !== Kind.Preformatted;
  // In a table of code, a line's row says whether it was added or removed.
  const mark = (isInListing || kind === Kind.TableRow) && !isLeaf ? markOfCode(kind) : 0;
  if ((mark & IS_LINE) !== 0) text.startLine();
  if (kind === Kind.Cell) iconNameEnd = 0;
  else if (tag.has(Attribute.AriaLabel) && !tag.has(Attribute.Hidden)) noteIconName(kind);
  if (kind === Kind.Item) itemTextAt = text.end;
  else if (kind === Kind.Void && itemTextAt === text.end && depthOf(Kind.Item) > 0 && !hasId) writeTaskBox(after);
  if (hasRow) openRow(rowKind, hints, nameHash, start);
  if (hasRoom) {
    if (hasId) markValue(MarkType.Id, Attribute.Id);
    if (kind === Kind.Anchor) startAnchor(after, isEmpty);
    else if (tag.role() >= Role.Frame && tag.role() <= Role.Audio) markMedia();
  }
  if (!isLeaf) push(kind, hasRow ? currentRow : 0, isBadge);
  else if (hasRow) closeRow(currentRow, after);
  if (u8(mark) !== 0 && signDepth === 0) signLines(u8(mark));
  if (kind <= Kind.Anchor && text.endsInLetter() && start === neighbourAt) separateNeighbour(start, after);
}

/** Links and buttons have such names for what they do. */
function noteIconName(kind: Kind): void {
  if ((kind !== Kind.Inline && kind !== Kind.Foreign) || links.isOpen() || depthOf(Kind.Button) > 0) return;
  iconNameStart = tag.valueStart(Attribute.AriaLabel);
  iconNameEnd = tag.valueEnd(Attribute.AriaLabel);
}

function separateNeighbour(start: usize, after: usize): void {
  neighbourAt = after;
  if (text.isPreformatted() || openAt(depth).isInCode || !isWordByte(load<u8>(after))) return;
  const isByTime = spells(start, '<time') || spells(start - TIME_END_TAG.length, TIME_END_TAG);
  if (areTwoWords(text.end, after, isByTime || links.followsOther())) text.appendSpace();
}

function signLines(sign: u8): void {
  signDepth = sign === 0 ? 0 : depth;
  text.signLines(sign);
}

export function endTag(start: usize, after: usize): void {
  const kind = kindOf(tag.element);
  const level = depthOf(inline.always(slotOf(kind)));
  neighbourAt = select<usize>(after, 0, kind === Kind.Inline || kind === Kind.Anchor);
  if (kind === Kind.Anchor) endAnchor(level, start, after);
  else if (level === 0) return;
  else if (kind < Kind.Button || kind === Kind.Form) {
    inline.always(endInline(level, start, after));
    if (kind === Kind.Inline && after - start <= 6) separateReplacement(start + 2, after);
  } else if (level >= depthOf(Kind.Table)) {
    if (kind === Kind.Cell) links.close();
    closeFrom(level, start, after);
  }
}

/** An old price that is struck out and the new one after it are not one number. */
function separateReplacement(name: usize, after: usize): void {
  if (!(spells(name, 'del>') || spells(name, 's>')) || (text.isPreformatted() && !spells(after, '<ins'))) return;
  const next = load<u8>(after);
  if (isDigit(next) || next === DOLLAR || (spells(after, '<') && load<u8>(after + 1) !== SLASH)) text.appendSpace();
}

/** As the cents of a price do that have their point. */
function goesOnNumber(at: usize): bool {
  return (spells(at, '.') || spells(at, ',')) && isDigit(load<u8>(at + 1));
}

function startsWordOrElement(at: usize): bool {
  return isWordByte(load<u8>(at)) || (load<u8>(at) === LESS_THAN && isLetter(load<u8>(at + 1)));
}

/** Ends the `svg` or `math` that was opened last. What is inside those has no rows. */
export function endForeign(end: usize): void {
  const level = max(depthOf(Kind.Foreign), depthOf(Kind.Math));
  if (level > 0) closeFrom(level, end, end);
}

/** The plain parts of a list's entry stay or go with it. In an API's manual they are most of the elements. */
function needsRow(kind: Kind): bool {
  const isPlain = kind === Kind.Block || kind === Kind.Item || kind === Kind.Description || kind === Kind.List;
  if (!isPlain) return kind > Kind.Root || (kind === Kind.Anchor && (rowAt(currentRow).hints & TAB) !== 0);
  if ((depthOf(Kind.Item) | depthOf(Kind.Terms)) === 0) return true;
  // These may be the labels and panels of tabs.
  const outer = rowAt(currentRow);
  return ((outer.hints | rowAt(outer.parent).hints) & TAB) !== 0 || (kind === Kind.Block && tag.has(Attribute.Id));
}

function openAt(level: u32): OpenElement {
  return changetype<OpenElement>(stack.start + usize(level) * OPEN_ELEMENT_BYTES);
}

function depthOf(slot: u32): u32 {
  return load<u32>(DEPTHS + 4 * slot);
}

function slotOf(kind: Kind): u32 {
  if (kind === Kind.Custom)
    return FIRST_CUSTOM_SLOT + u32(hashOf(tag.nameStart, tag.nameEnd, 0) >> (64 - CUSTOM_SLOT_BITS));
  if (kind <= Kind.Code || kind === Kind.Block) return Kind.Count + (tag.element >> 16);
  if (isHeading(kind)) return Kind.Heading1;
  return kind === Kind.Description ? Kind.Term : kind;
}

function push(kind: Kind, row: u32, isBadge: bool): void {
  stack.length = usize(depth + 1) * OPEN_ELEMENT_BYTES;
  const opened = changetype<OpenElement>(stack.reserve(OPEN_ELEMENT_BYTES));
  const slot = inline.always(slotOf(kind));
  opened.slot = slot;
  opened.outer = depthOf(slot);
  opened.block = kind >= Kind.Button ? depth + 1 : openAt(depth).block;
  opened.row = row;
  opened.hasEnded = false;
  opened.isBadge = isBadge;
  opened.isInCode = kind === Kind.Code || openAt(depth).isInCode;
  store<u32>(DEPTHS + 4 * slot, ++depth);
}

/** Closes the innermost element of a slot, if it is deeper than `boundary`. */
function closeInside(slot: u32, boundary: u32, place: usize): void {
  if (depthOf(slot) > boundary) closeFrom(depthOf(slot), place, place);
}

/** Other end tags are ignored while a block inside their element is open. */
function endsLater(slot: u32): bool {
  return slot === Kind.Anchor || slot === Kind.Form;
}

function endInline(level: u32, start: usize, after: usize): void {
  if (openAt(depth).block <= level) closeFrom(level, start, after);
  else if (level > depthOf(Kind.Table) && endsLater(openAt(level).slot)) openAt(level).hasEnded = true;
}

/** The element at `level` ends with the tag from `start` to `after`. Those inside it end before that tag. */
function closeFrom(level: u32, start: usize, after: usize): void {
  while (depth >= level || openAt(depth).hasEnded) {
    const closed = openAt(depth);
    store<u32>(DEPTHS + 4 * closed.slot, closed.outer);
    if (closed.row !== 0) closeRow(closed.row, depth > level ? start : after);
    if (closed.isBadge && startsWordOrElement(after)) text.appendSpace();
    if (depth === signDepth) signLines(0);
    depth--;
  }
}

function openRow(kind: Kind, hints: u32, name: u32, start: usize): void {
  const row = inline.always(table.addRow());
  row.kind = kind;
  row.hints = hints;
  row.parent = currentRow;
  row.markupStart = u32(start - pageStart);
  row.textStart = text.length();
  row.linkSize = links.size();
  row.localLinkSize = links.localSize();
  row.links = links.count;
  row.firstMark = table.markCount;
  row.nameHash = name;
  currentRow = table.rowCount - 1;
  if ((hints & PREFORMATTED) !== 0) text.enterPreformatted();
}

function closeRow(index: u32, end: usize): void {
  const row = rowAt(index);
  row.markupEnd = u32(end - pageStart);
  if ((row.hints & PREFORMATTED) !== 0) text.leavePreformatted();
  if (needsWording(row)) reword(index);
  if (row.kind === Kind.Cell) {
    // A tick in a table may have no other words.
    if (iconNameEnd !== 0 && text.length() === row.textStart) text.appendAll(iconNameStart, iconNameEnd, true);
    iconNameEnd = 0;
  }
  row.next = table.rowCount;
  row.textEnd = text.length();
  row.size = row.textEnd - row.textStart;
  row.linkSize = links.size() - row.linkSize;
  row.localLinkSize = links.localSize() - row.localLinkSize;
  row.links = links.count - row.links;
  currentRow = row.parent;
}

function markValue(type: MarkType, attribute: Attribute): void {
  if (tag.valueEnd(attribute) > tag.valueStart(attribute))
    addMark(type, tag.valueStart(attribute), tag.valueEnd(attribute));
}

function markMedia(): void {
  if (tag.role() === Role.Script) return;
  if (tag.has(Attribute.LazySrc)) markValue(MarkType.Media, Attribute.LazySrc);
  else if (tag.has(Attribute.LazySrcset)) markValue(MarkType.Media, Attribute.LazySrcset);
  else if (tag.has(Attribute.Src)) markValue(MarkType.Media, Attribute.Src);
  else if (tag.has(Attribute.Data)) markValue(MarkType.Media, Attribute.Data);
  else if (tag.has(Attribute.Srcset)) markValue(MarkType.Media, Attribute.Srcset);
}

function startAnchor(after: usize, isEmpty: bool): void {
  if (tag.has(Attribute.Name)) markValue(MarkType.Id, Attribute.Name);
  if (!tag.has(Attribute.Href)) return;
  links.open();
  if (isEmpty) links.close();
  linkInside = after;
  linkRows = table.rowCount;
}

function endAnchor(level: u32, start: usize, after: usize): void {
  if (level > 0 && level === depth && links.isOpen() && links.hasFragment && currentRow < linkRows) cutPermalink(start);
  links.close();
  if (level > 0) endInline(level, start, after);
}

/** The sign becomes an unread element. The link around it stays, since it may be the target too. */
function cutPermalink(end: usize): void {
  const mark = table.markAt(links.openMark);
  const start = text.start + mark.textAt;
  if (start !== text.end && !isPermalinkSign(start)) return;
  // Style may draw the sign. A link around an image has no text either.
  if (start === text.end && (!links.isLocal || table.markCount > links.openMark + 1)) return;
  mark.type = MarkType.Permalink;
  if (start === text.end) return;
  table.keepMarks(links.openMark + 1);
  table.keepRows(linkRows);
  text.cutAt(start);
  links.close();
  openRow(Kind.Inline, UNREAD, 0, linkInside);
  closeRow(currentRow, end);
}
