// What the attributes of an element say of its purpose. src/formats/html/hints.ts has the words, and all the bits.
import { HASH, isDigit, isWordByte, LESS_THAN, spells } from '../../ascii';
import { HASH_MULTIPLIER } from '../../hash';
import { Attribute } from '../attributes';
import { hintsOfValue } from '../host';
import * as tag from '../tag';
import { isPreformatted } from '../text';
import { Kind } from './kinds';

export const UNREAD: u32 = 1 << 0;
export const LINE_NUMBER: u32 = 1 << 1;
export const NOTE_MARK: u32 = 1 << 2;
export const TEX: u32 = 1 << 3;
export const PREFORMATTED: u32 = 1 << 4;
export const HAS_ID: u32 = 1 << 5;
const HIDDEN: u32 = 1 << 6;
const TOGGLE: u32 = 1 << 7;
const DIVISION: u32 = 1 << 8;

export const CONTROL: u32 = 1 << 22;
export const TAB: u32 = 1 << 23;

const PLUS: u32 = 0x2b;
const MINUS: u32 = 0x2d;
const NUMBER_START = '<span class="n"><a ';
export const IS_LINE: u32 = 1 << 8;
export const IS_BADGE: u32 = 1;
export const IS_RAISED: u32 = 2;
export const IS_SEPARATOR: u32 = 4;

/** In the order of HINT_SOURCES in src/formats/html/hints.ts. */
enum Source {
  Class,
  Id,
  Role,
  Style,
  AriaHidden,
  Itemprop,
  /** Of a class in a listing. The answer is that of `markOfCode`, not hints. */
  Code,
  /** Of an inline element's class and style. The answers are those of `lookOf`. */
  InlineClass,
  InlineStyle,
}

const HINTING: u32 =
  (1 << Attribute.Class) |
  (1 << Attribute.Id) |
  (1 << Attribute.Role) |
  (1 << Attribute.Style) |
  (1 << Attribute.AriaHidden) |
  (1 << Attribute.Itemprop) |
  (1 << Attribute.Hidden) |
  (1 << Attribute.AriaToggle);

/**
 * A site uses the same few values on every page, so the answers are kept from page to page. Slots come in pairs, or two
 * common values with one slot would push each other out all the time.
 */
const PAIR_BITS: u64 = 14;
const SLOT_BYTES: usize = 16;
const PAIR_BYTES: usize = 32;
const ANSWERS: usize = memory.data(i32(PAIR_BYTES << usize(PAIR_BITS)), 32);

/** A hash of the class and id of the tag that `hintsOfTag` saw last. */
export let nameHash: u32 = 0;

export function hintsOfTag(kind: Kind): u32 {
  nameHash = 0;
  if (!tag.hasAny(HINTING)) return 0;
  let hints: u32 = 0;
  if (tag.has(Attribute.Class)) hints = inline.always(ask(Source.Class, Attribute.Class, kind));
  if (!tag.hasAny(HINTING & ~(1 << Attribute.Class))) return hints;
  // The id of a chapter comes from its title, which may well be "Comments" or "Menus".
  if (tag.has(Attribute.Id) && kind >= Kind.Block && (hints & DIVISION) === 0)
    hints |= ask(Source.Id, Attribute.Id, kind);
  if (tag.has(Attribute.Role)) hints |= ask(Source.Role, Attribute.Role, kind);
  // Only in a listing is a number that cannot be selected a line's.
  if (tag.has(Attribute.Style))
    hints |= ask(Source.Style, Attribute.Style, kind) & (isPreformatted() ? ~0 : ~LINE_NUMBER);
  if (tag.has(Attribute.AriaHidden)) hints |= ask(Source.AriaHidden, Attribute.AriaHidden, kind);
  if (tag.has(Attribute.Itemprop)) hints |= ask(Source.Itemprop, Attribute.Itemprop, kind);
  if (tag.has(Attribute.Hidden) && !spells(tag.valueStart(Attribute.Hidden), 'until-found')) hints |= HIDDEN;
  if (tag.has(Attribute.AriaToggle)) hints |= TOGGLE;
  return hints;
}

/** For a tag in a listing. The low byte is `+` or `-` if it marks code as added or removed. `IS_LINE` may be set too. */
export function markOfCode(kind: Kind): u32 {
  if (kind === Kind.Inline && tag.nameEnd - tag.nameStart === 3) {
    if (spells(tag.nameStart, 'ins')) return PLUS;
    if (spells(tag.nameStart, 'del')) return MINUS;
  }
  return tag.has(Attribute.Class) ? ask(Source.Code, Attribute.Class, kind) : 0;
}

/** How an inline element is set off from its neighbours: `IS_BADGE`, `IS_RAISED` and `IS_SEPARATOR`. */
export function lookOf(kind: Kind): u32 {
  if (kind > Kind.Anchor) return 0;
  const named = tag.has(Attribute.Class) ? ask(Source.InlineClass, Attribute.Class, kind) : 0;
  if (kind !== Kind.Inline) return named & IS_BADGE;
  return named | (tag.has(Attribute.Style) ? ask(Source.InlineStyle, Attribute.Style, kind) : 0);
}

/** For an anchor that starts a line of code: whether it leads nowhere, or to a place such as `#7`, `#L7` or `#t7`. */
export function isLineAnchor(): bool {
  if (!tag.has(Attribute.Href)) return true;
  const href = tag.valueStart(Attribute.Href);
  return load<u8>(href) === HASH && isDigit(load<u8>(href + 1 + usize(spells(href, '#l') || spells(href, '#t'))));
}

/** For a paragraph whose start tag ends at `tagEnd`. coverage.py writes each line of code as one, its number first. */
export function isNumberedLine(tagEnd: usize): bool {
  const link = tagEnd + NUMBER_START.length;
  return (
    load<u8>(tagEnd) === LESS_THAN &&
    spells(tagEnd, NUMBER_START) &&
    (spells(link, 'id="t') || spells(link, 'href="#t'))
  );
}

/** For an anchor whose start tag ends at `tagEnd`: whether it leads nowhere, and prints or closes the window. */
export function isWindowCommand(tagEnd: usize): bool {
  if (!tag.has(Attribute.Href)) return false;
  const href = tag.valueStart(Attribute.Href);
  const isBare = load<u8>(href) === HASH && tag.valueEnd(Attribute.Href) === href + 1;
  if (!isBare && !spells(href, 'javascript:')) return false;
  for (let at = tag.nameEnd; at < tagEnd; at++)
    if (!isWordByte(load<u8>(at - 1)) && (spells(at, 'print()') || spells(at, 'window.close()'))) return true;
  return false;
}

function ask(source: Source, attribute: Attribute, kind: Kind): u32 {
  const start = tag.valueStart(attribute);
  const end = tag.valueEnd(attribute);
  const hash = inline.always(hashOf(start, end, (u64(source) << 8) | kind)) | 1;
  if (source <= Source.Id) nameHash ^= u32(hash >> 32);
  const pair = ANSWERS + usize(hash >> (64 - PAIR_BITS)) * PAIR_BYTES;
  if (load<u64>(pair) === hash) return load<u32>(pair, 8);
  if (load<u64>(pair, SLOT_BYTES) === hash) return load<u32>(pair, SLOT_BYTES + 8);
  const answer = hintsOfValue(source, kind, start, end - start);
  v128.store(pair, v128.load(pair), SLOT_BYTES);
  store<u64>(pair, hash);
  store<u32>(pair, answer, 8);
  return answer;
}

export function hashOf(start: usize, end: usize, seed: u64): u64 {
  let hash = (seed + 1) * HASH_MULTIPLIER;
  let at = start;
  for (; at + 8 <= end; at += 8) hash = rotl<u64>((hash ^ load<u64>(at)) * HASH_MULTIPLIER, 29);
  const rest = load<u64>(at) & ((u64(1) << (8 * u64(end - at))) - 1);
  return (hash ^ rest) * HASH_MULTIPLIER;
}
