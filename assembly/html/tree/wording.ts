// Mends the text of an element that has just ended, where its characters alone would mislead.
import {
  BACKSLASH,
  COLON,
  DOLLAR,
  find,
  isDigit,
  isLetter,
  isSpace,
  isWordByte,
  LESS_THAN,
  LINE_FEED,
  OPENING_BRACKET,
  SPACE,
  spells,
} from '../../ascii';
import { Attribute } from '../attributes';
import { rewordMath, rewordScript } from '../host';
import { pageStart } from '../page';
import * as tag from '../tag';
import * as text from '../text';
import { LINE_NUMBER, NOTE_MARK, PREFORMATTED, TEX, UNREAD } from './hints';
import { Kind } from './kinds';
import * as links from './links';
import * as table from './table';

const LONGEST_SCRIPT: usize = 64;
const LONGEST_EQUATION_NUMBER: usize = 12;
const PERCENT: u8 = 0x25;
const OPENING_PARENTHESIS: u8 = 0x28;

export function needsWording(row: table.Row): bool {
  if ((row.hints & (UNREAD | LINE_NUMBER | NOTE_MARK | TEX)) !== 0) return true;
  return row.kind <= u32(Kind.RubyText) ? row.kind >= u32(Kind.Superscript) : row.kind === Kind.Math;
}

export function reword(index: u32): void {
  const row = table.rowAt(index);
  const start = text.start + row.textStart;
  const length = text.end - start;
  const isLineNumber = (row.hints & LINE_NUMBER) !== 0 && length > 0 && isFigures(text.afterSign(start));
  if (row.kind === Kind.RubyText || (row.hints & UNREAD) !== 0 || isLineNumber) {
    row.hints |= UNREAD;
    if (links.openMark >= row.firstMark) links.close();
    table.keepMarks(row.firstMark);
    replaceText(index, 0);
    if (isLineNumber) startListing(index);
  } else if (row.kind === Kind.Math) {
    writeMath(index, false);
  } else if ((row.hints & TEX) !== 0) {
    if (row.kind === Kind.Code) addDollars(index, start);
    else {
      if (table.rowCount <= index + 2 && mayHaveComment(start)) writeMath(index, true);
      useDollars(index, start);
    }
  } else if (length > 0 && length <= LONGEST_SCRIPT && (row.hints & LINE_NUMBER) === 0) {
    const isNote = (row.hints & NOTE_MARK) !== 0 || links.count > row.links || startsLink(row);
    const written = rewordScript(start, length, row.kind === Kind.Subscript, isNote, pageStart + row.markupEnd);
    if (written !== length) replaceText(index, written);
    const next = load<u8>(pageStart + row.markupEnd);
    // The base of a logarithm and its number are two numbers.
    if (isDigit(load<u8>(text.end - 1)) && isDigit(next)) text.appendSpace();
    // The letter of an affiliation and its name are two words.
    else if (length === 1 && load<u8>(start - 1) === LINE_FEED && isLetter(load<u8>(start)) && isWordByte(next))
      text.appendSpace();
  }
}

/** Prose may have the class of maths too, and a percentage. */
function mayHaveComment(from: usize): bool {
  const start = from + usize(load<u8>(from) <= SPACE);
  return (load<u8>(start) === BACKSLASH || spells(start, '$$')) && find(PERCENT, from, text.end) < text.end;
}

function writeMath(index: u32, isTex: bool): void {
  const row = table.rowAt(index);
  const endsLine = text.length() > row.textStart && text.isAtLineStart();
  const length = row.markupEnd - row.markupStart;
  const written = rewordMath(pageStart + row.markupStart, length, text.start + row.textStart, isTex);
  if (written > 0) replaceText(index, written);
  if (isTex && endsLine) text.breakBlock();
}

/** A `div` that begins with a line's number is a line of code, whatever its name. */
function startListing(numberIndex: u32): void {
  const line = table.rowAt(numberIndex - 1);
  const isFirst = table.rowAt(numberIndex).parent === numberIndex - 1 && line.textStart === text.length();
  if (!isFirst || line.kind !== Kind.Block || text.isPreformatted()) return;
  line.hints |= PREFORMATTED;
  text.enterPreformatted();
}

function startsLink(row: table.Row): bool {
  return links.isOpen() && table.markAt(links.openMark).textAt === row.textStart;
}

/** The element's text is now the `length` bytes at its start, and it has no elements inside it. */
function replaceText(index: u32, length: usize): void {
  const row = table.rowAt(index);
  table.keepRows(index + 1);
  for (let i = row.firstMark; i < table.markCount; i++) table.markAt(i).textAt = row.textStart;
  text.cutAt(text.start + row.textStart);
  links.rewind(row.linkSize, row.localLinkSize);
  text.extend(length);
}

/** A colon may follow them. */
function isFigures(start: usize): bool {
  let end = text.end - usize(load<u8>(text.end - 1) <= SPACE);
  if (end > start + 1 && load<u8>(end - 1) === COLON) end--;
  for (let at = start; at < end; at++) if (load<u8>(at) > SPACE && !isDigit(load<u8>(at))) return false;
  return true;
}

/** MathJax looks for `\(x\)` and `\[x\]`, which become `$x$` and `$$x$$`. */
function useDollars(index: u32, from: usize): void {
  let start = from + usize(load<u8>(from) <= SPACE);
  // Sphinx writes the equation's number first.
  if (load<u8>(start) === OPENING_PARENTHESIS) start = find(BACKSLASH, start, start + LONGEST_EQUATION_NUMBER);
  const end = text.end - usize(load<u8>(text.end - 1) <= SPACE);
  if (end < start + 4 || load<u8>(start) !== BACKSLASH || load<u8>(end - 2) !== BACKSLASH) return;
  const opening = load<u8>(start + 1);
  if (opening === OPENING_BRACKET) {
    memory.fill(start, DOLLAR, 2);
    memory.fill(end - 2, DOLLAR, 2);
  } else if (opening === OPENING_PARENTHESIS) {
    store<u8>(start + 1, DOLLAR);
    store<u8>(end - 2, DOLLAR);
    memory.copy(end - 1, end, text.end - end);
    memory.copy(start, start + 1, text.end - start - 2);
    replaceText(index, text.end - from - 2);
  }
}

/** Code that is named as maths has no delimiters. In a listing it is displayed. Its tags have left room for them. */
function addDollars(index: u32, from: usize): void {
  const start = from + usize(load<u8>(from) <= SPACE);
  const end = text.end - usize(load<u8>(text.end - 1) <= SPACE);
  if (end <= start || load<u8>(start) === DOLLAR) return;
  const dollars: usize = text.isPreformatted() ? 2 : 1;
  memory.copy(end + 2 * dollars, end, text.end - end);
  memory.copy(start + dollars, start, end - start);
  memory.fill(start, DOLLAR, dollars);
  memory.fill(end + dollars, DOLLAR, dollars);
  replaceText(index, text.end - from + 2 * dollars);
}

/** For the first tag of a list's item. A form's box has a name, and one that opens or filters has no words of its own. */
export function writeTaskBox(after: usize): void {
  if (!tag.has(Attribute.Type) || tag.has(Attribute.Name) || !spells(tag.valueStart(Attribute.Type), 'checkbox'))
    return;
  let next = after;
  while (isSpace(load<u8>(next))) next++;
  if (load<u8>(next) === LESS_THAN && !isDisabled(after)) return;
  const box = tag.has(Attribute.Checked) ? '[x] ' : '[ ] ';
  for (let i = 0; i < box.length; i++) store<u8>(text.end + i, box.charCodeAt(i));
  text.extend(box.length);
}

/** `tag` has no bit left for this attribute. */
function isDisabled(tagEnd: usize): bool {
  for (let at = tag.nameEnd; at < tagEnd; at++) if (spells(at, ' disabled')) return true;
  return false;
}

/** Whether the text from `from` on is only the sign of a link to its own place. */
export function isPermalinkSign(from: usize): bool {
  if (text.end <= from || text.end - from > 11) return false;
  const start = from + usize(load<u8>(from) <= SPACE);
  const length = text.end - usize(text.end > start && load<u8>(text.end - 1) <= SPACE) - start;
  if (length === 9) return spells(start, 'permalink');
  if (length === 0 || length > 4) return false;
  const sign = bswap<u32>(load<u32>(start)) >> (32 - 8 * u32(length));
  // # ¶ § ◆ ⚓ 🔗, a space of no width, and the link of Font Awesome.
  const isShort = sign === 0x23 || sign === 0xc2b6 || sign === 0xc2a7;
  return (
    isShort || sign === 0xe29786 || sign === 0xe29a93 || sign === 0xf09f9497 || sign === 0xe2808b || sign === 0xef8381
  );
}
