// One pass over a page, which builds no nodes. Tokens are those of the HTML standard with scripting off.
import {
  BANG,
  CLOSING_BRACKET,
  find,
  GREATER_THAN,
  isLetter,
  LESS_THAN,
  OPENING_BRACKET,
  QUESTION_MARK,
  SLASH,
  spells,
} from '../ascii';
import { Attribute } from './attributes';
import * as collector from './collector';
import { IS_BLOCK, IS_RAW_TEXT, Role } from './elements';
import * as foreign from './foreign-content';
import { NAME_SLOTS } from './name-table';
import { pageEnd, pageStart } from './page';
import { afterComment, endOfCdata, endOfRawText, endOfScript } from './section-ends';
import * as tag from './tag';
import * as text from './text';
import * as tree from './tree/builder';

const CDATA_START = '<![CDATA[';
const OPEN_COUNTS_BYTES: usize = 4 * (NAME_SLOTS + 1);
/** Start tags less end tags, by element. It stands in for the tree in telling which end tags are stray. */
const OPEN_COUNTS: usize = memory.data(i32(OPEN_COUNTS_BYTES), 4);

let templateDepth: u32 = 0;
let isXhtml = false;

export function readPage(xhtml: bool): void {
  isXhtml = xhtml;
  templateDepth = 0;
  memory.fill(OPEN_COUNTS, 0, OPEN_COUNTS_BYTES);
  foreign.clear();
  let at = pageStart;
  while (at < pageEnd) at = inline.always(readToken(at));
}

/** Returns where the next one starts. */
function readToken(at: usize): usize {
  if (load<u8>(at) !== LESS_THAN)
    return showsText() ? inline.always(text.append(at, pageEnd)) : find(LESS_THAN, at, pageEnd);
  const isEndTag = load<u8>(at + 1) === SLASH;
  const name = at + 1 + usize(isEndTag);
  if (!isLetter(load<u8>(name))) return readOtherMarkup(at);
  const after = inline.always(tag.read(name));
  if (after > pageEnd) return after;
  if (!isEndTag) return inline.always(startTag(at, after));
  inline.always(endTag(at, after));
  return after;
}

function showsText(): bool {
  return templateDepth === 0 && !foreign.hidesText;
}

/** Comments, declarations, CDATA, and a `<` that starts nothing. */
function readOtherMarkup(at: usize): usize {
  if (spells(at, '<!--')) return afterComment(at + 4);
  if ((foreign.isOpen() || isXhtml) && startsCdata(at)) {
    const start = at + CDATA_START.length;
    const end = endOfCdata(start);
    if (showsText()) text.appendAll(start, end, false);
    return end + 3;
  }
  const second = load<u8>(at + 1);
  if (second === BANG || second === QUESTION_MARK || (second === SLASH && at + 2 < pageEnd)) {
    const end = find(GREATER_THAN, at + 2, pageEnd);
    return (isXhtml && spells(at, '<!doctype') ? endOfDoctype(at, end) : end) + 1;
  }
  if (showsText()) text.appendAll(at, at + 1, false);
  return at + 1;
}

/** In XML it may hold declarations in brackets, each with a `>` of its own. */
function endOfDoctype(start: usize, firstEnd: usize): usize {
  if (find(OPENING_BRACKET, start, firstEnd) === firstEnd) return firstEnd;
  const closing = find(CLOSING_BRACKET, start, pageEnd);
  return closing === pageEnd ? firstEnd : find(GREATER_THAN, closing, pageEnd);
}

/** Unlike the rest of HTML, it must be in capitals. */
function startsCdata(at: usize): bool {
  for (let i = 0; i < CDATA_START.length; i++) if (i32(load<u8>(at + i)) !== CDATA_START.charCodeAt(i)) return false;
  return true;
}

function openCount(): usize {
  return OPEN_COUNTS + 4 * (tag.element >> 16);
}

/** Returns where to go on, which is past the content of a raw text element. */
function startTag(start: usize, after: usize): usize {
  const wasInForeign = foreign.isOpen();
  const isForeign = wasInForeign && foreign.takeStartTag();
  const role = tag.role();
  const opensForeign = role === Role.Svg || role === Role.Math;
  // A declarative shadow root is on screen like any other content.
  const opensTemplate = role === Role.Template && (templateDepth > 0 || !tag.has(Attribute.ShadowRootMode));
  if (templateDepth === 0) {
    const isInTree = !foreign.isOpen();
    if (wasInForeign && isInTree) tree.endForeign(start);
    if (isInTree) inline.always(tree.beforeStartTag(start));
    inline.always(collector.startTag(isForeign));
    const isEmpty = tag.is(IS_RAW_TEXT) || opensTemplate || (tag.isSelfClosing && (isXhtml || opensForeign));
    if (isInTree) inline.always(tree.startTag(start, after, isEmpty));
  }
  if (isForeign || (isXhtml && tag.isSelfClosing)) return after;
  if (tag.is(IS_RAW_TEXT)) return readRawText(after);
  if (opensForeign) foreign.enter();
  else store<u32>(openCount(), load<u32>(openCount()) + 1);
  if (opensTemplate) templateDepth++;
  return after;
}

function readRawText(start: usize): usize {
  let end = pageEnd;
  if (tag.role() === Role.Script) end = endOfScript(start);
  else if (tag.role() !== Role.Plaintext) end = endOfRawText(start);
  if (templateDepth === 0) collector.rawText(start, end);
  if (end === pageEnd) return end;
  // Read here, so that it cannot close an SVG element of the same name.
  const after = tag.read(end + 2);
  if (templateDepth === 0) collector.endTag(tag.is(IS_BLOCK));
  return after;
}

function endTag(start: usize, after: usize): void {
  const role = tag.role();
  const wasInForeign = foreign.isOpen();
  const isForeign = wasInForeign && foreign.takeEndTag();
  const wasOpen = !isForeign && load<u32>(openCount()) > 0;
  if (wasOpen) store<u32>(openCount(), load<u32>(openCount()) - 1);
  // A stray end tag means nothing, except that </p> and </br> make elements and any heading closes any other.
  const counts = wasOpen || role === Role.ParagraphOrBreak || role === Role.MajorHeading || role === Role.MinorHeading;
  if (counts && foreign.isOpen()) foreign.leave();
  if (templateDepth > 0) {
    if (wasOpen && role === Role.Template) templateDepth--;
    return;
  }
  if (!foreign.isOpen()) {
    if (wasInForeign) tree.endForeign(isForeign ? after : start);
    if (!isForeign) inline.always(tree.endTag(start, after));
  }
  inline.always(collector.endTag(counts && tag.is(IS_BLOCK)));
}
