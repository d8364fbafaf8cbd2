// Where the stretches of a page that hold no tags come to an end, by the HTML tokenizer's rules.
import { find, isSpace, spells } from './ascii.js';

const LESS_THAN = 0x3c;
const GREATER_THAN = 0x3e;
const SLASH = 0x2f;

/** The place after a comment whose text starts at `from`. */
export function afterComment(page: Buffer, from: number): number {
  for (let at = find(page, GREATER_THAN, from); at < page.length; at = find(page, GREATER_THAN, at + 1)) {
    // The dashes of "<!--" may serve again in "-->", but not in "--!>".
    if (spells(page, at - 2, '--') || (at - 3 >= from && spells(page, at - 3, '--!'))) return at + 1;
  }
  return page.length;
}

/** The place of the end tag of a raw text element such as `style` or `title`, or the length of the page. */
export function endOfRawText(page: Buffer, from: number, name: string): number {
  let at = find(page, LESS_THAN, from);
  while (at < page.length && !isEndTag(page, at, name)) at = find(page, LESS_THAN, at + 1);
  return at;
}

/** Like endOfRawText, except that between `<!--` and `-->` a script may write a whole script element. */
export function endOfScript(page: Buffer, from: number): number {
  const end = page.length;
  let state: 'plain' | 'escaped' | 'double-escaped' = 'plain';
  for (let at = from; at < end; at++) {
    const byte = page[at];
    if (byte === GREATER_THAN) {
      if (state !== 'plain' && spells(page, at - 2, '--')) state = 'plain';
    } else if (byte === LESS_THAN) {
      if (isEndTag(page, at, 'script')) {
        if (state !== 'double-escaped') return at;
        state = 'escaped';
      } else if (state === 'plain') {
        if (spells(page, at, '<!--')) state = 'escaped';
      } else if (isName(page, at + 1, 'script')) state = 'double-escaped';
    }
  }
  return end;
}

function isEndTag(page: Buffer, at: number, name: string): boolean {
  return isName(page, at + 2, name) && page[at + 1] === SLASH;
}

function isName(page: Buffer, at: number, name: string): boolean {
  if (at + name.length >= page.length || !spells(page, at, name)) return false;
  const next = page[at + name.length] as number;
  return next === GREATER_THAN || next === SLASH || isSpace(next);
}
