// Where the stretches of a page that hold no tags come to an end, by the HTML tokenizer's rules.
import { find, GREATER_THAN, isSpace, LESS_THAN, LOWER_CASE, SLASH, spells } from '../ascii';
import { pageEnd } from './page';
import * as tag from './tag';

enum Script {
  Plain,
  Escaped,
  DoubleEscaped,
}

/** The place after a comment whose text starts at `from`. */
export function afterComment(from: usize): usize {
  for (let at = find(GREATER_THAN, from, pageEnd); at < pageEnd; at = find(GREATER_THAN, at + 1, pageEnd)) {
    // The dashes of "<!--" may serve again in "-->", but not in "--!>".
    if (spells(at - 2, '--') || (at - 3 >= from && spells(at - 3, '--!'))) return at + 1;
  }
  return pageEnd;
}

/** The place of `]]>`, or the end of the page. */
export function endOfCdata(from: usize): usize {
  for (let at = find(GREATER_THAN, from, pageEnd); at < pageEnd; at = find(GREATER_THAN, at + 1, pageEnd)) {
    if (spells(at - 2, ']]')) return at - 2;
  }
  return pageEnd;
}

/** The place of the end tag of the raw text element that was just opened, or the end of the page. */
export function endOfRawText(from: usize): usize {
  let at = find(LESS_THAN, from, pageEnd);
  while (at < pageEnd && !isEndTag(at)) at = find(LESS_THAN, at + 1, pageEnd);
  return at;
}

/** Like endOfRawText, except that between `<!--` and `-->` a script may write a whole script element. */
export function endOfScript(from: usize): usize {
  let state = Script.Plain;
  for (let at = from; at < pageEnd; at++) {
    if (state === Script.Plain) at = find(LESS_THAN, at, pageEnd);
    const byte = load<u8>(at);
    if (byte === GREATER_THAN) {
      if (spells(at - 2, '--')) state = Script.Plain;
    } else if (byte === LESS_THAN) {
      if (isEndTag(at)) {
        if (state !== Script.DoubleEscaped) return at;
        state = Script.Escaped;
      } else if (state === Script.Plain) {
        if (spells(at, '<!--')) state = Script.Escaped;
      } else if (isOwnName(at + 1)) state = Script.DoubleEscaped;
    }
  }
  return pageEnd;
}

function isEndTag(at: usize): bool {
  return load<u8>(at + 1) === SLASH && isOwnName(at + 2);
}

/** Whether the name of the latest tag, which is all letters, stands here as a whole name. */
function isOwnName(at: usize): bool {
  const length = tag.nameEnd - tag.nameStart;
  if (at + length >= pageEnd) return false;
  for (let i: usize = 0; i < length; i++) {
    if ((load<u8>(at + i) | LOWER_CASE) !== (load<u8>(tag.nameStart + i) | LOWER_CASE)) return false;
  }
  const next = load<u8>(at + length);
  return next === GREATER_THAN || next === SLASH || isSpace(next);
}
