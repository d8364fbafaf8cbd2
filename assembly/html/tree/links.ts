// Counts how much of the text stands in links, and marks where they lead.
import { find, HASH, isDigit, isLetter, LOWER_CASE, QUESTION_MARK, SLASH, spells } from '../../ascii';
import { Attribute } from '../attributes';
import { pageStart } from '../page';
import * as tag from '../tag';
import * as text from '../text';
import { addMark, MarkType, markAt, markCount } from './table';

const DOT: u8 = 0x2e;
const LONGEST_EXTENSION: usize = 5;
const NONE: u32 = u32.MAX_VALUE;

export let count: u32 = 0;
/** The mark of the open link. */
export let openMark = NONE;
export let hasFragment = false;
export let isLocal = false;
let start: u32 = 0;
/** The mark of the link before the open one, and where its text ended. */
let closedMark = NONE;
let closedAt = NONE;
let isBesideOther = false;
let closedSize: u32 = 0;
let closedLocalSize: u32 = 0;

export function begin(): void {
  count = 0;
  openMark = NONE;
  closedAt = NONE;
  rewind(0, 0);
}

export function isOpen(): bool {
  return openMark !== NONE;
}

function openSize(): u32 {
  return text.length() - min(start, text.length());
}

/** Bytes of text in links to other pages, so far. */
export function size(): u32 {
  return closedSize + (isOpen() && !isLocal ? openSize() : 0);
}

/** The same for links within the page. */
export function localSize(): u32 {
  return closedLocalSize + (isOpen() && isLocal ? openSize() : 0);
}

/** Goes back to earlier totals, after text was taken back. */
export function rewind(earlierSize: u32, earlierLocalSize: u32): void {
  closedSize = earlierSize;
  closedLocalSize = earlierLocalSize;
  start = text.length();
}

export function open(): void {
  const href = tag.valueStart(Attribute.Href);
  const end = tag.valueEnd(Attribute.Href);
  const fragment = inline.always(find(HASH, href, end));
  hasFragment = fragment + 1 < end;
  isLocal = fragment === href && end - href > 1;
  start = text.length();
  isBesideOther = closedAt === start && closedMark < markCount && differsFromClosed(href, end - href);
  count++;
  openMark = markCount;
  addMark(namesFile(href, fragment) ? MarkType.FileLink : MarkType.PageLink, href, end);
}

export function close(): void {
  if (!isOpen()) return;
  rewind(size(), localSize());
  closedMark = openMark;
  closedAt = text.length();
  openMark = NONE;
}

/** Whether the open link has no text yet, and starts where that of a link to another place ends. */
export function followsOther(): bool {
  return isOpen() && isBesideOther && closedAt === text.length();
}

function differsFromClosed(href: usize, length: usize): bool {
  const closed = markAt(closedMark);
  return usize(closed.end - closed.start) !== length || memory.compare(pageStart + closed.start, href, length) !== 0;
}

/** Whether the path ends in an extension that is not one of a page. */
function namesFile(href: usize, fragment: usize): bool {
  if (fragment - href > 5 && load<u32>(fragment - 4) === 0x6c6d7468) return false; // html
  const end = find(QUESTION_MARK, href, fragment);
  let at = end;
  while (at > href && end - at < LONGEST_EXTENSION && (isLetter(load<u8>(at - 1)) || isDigit(load<u8>(at - 1)))) at--;
  if (at === end || at === href || load<u8>(at - 1) !== DOT || spells(href, 'mailto:')) return false;
  const slash = find(SLASH, href, end);
  if (load<u8>(slash + 1) === SLASH && find(SLASH, slash + 2, end) === end) return false;
  if ((load<u8>(at) | LOWER_CASE) === 0x73 && spells(at + 1, 'htm')) return false;
  return !(spells(at, 'htm') || spells(at, 'php') || spells(at, 'asp') || spells(at, 'jsp') || spells(at, 'cgi'));
}
