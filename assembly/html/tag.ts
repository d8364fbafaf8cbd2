// Reads one tag at a time by the HTML tokenizer's rules. Values are kept as places in the page.

import { DOUBLE_QUOTE, EQUALS, find, GREATER_THAN, isSpace, SINGLE_QUOTE, SLASH } from '../ascii';
import { Output } from './arena';
import { ATTRIBUTE_MASK, ATTRIBUTES, Attribute } from './attributes';
import { ELEMENTS, ROLE_MASK } from './elements';
import { readName, valueOfName } from './name-table';
import { pageEnd } from './page';

/** A span is a start and an end. */
export const SPAN_BYTES: usize = 8;
const SPANS: usize = memory.data(32 * i32(SPAN_BYTES), 8);
const LOWER_CASE_PAIR: u16 = 0x2020;
const ON: u16 = 0x6e6f;

export let element: u32 = 0;
export let nameStart: usize = 0;
export let nameEnd: usize = 0;
export let isSelfClosing = false;
/** The span of each `on...` value. It is up to date only if the tag has one. */
export const handlers = Output.at(memory.data(offsetof<Output>(), 4));
let present: u32 = 0;

export function role(): i32 {
  return element & ROLE_MASK;
}

export function is(flag: u32): bool {
  return (element & flag) !== 0;
}

export function has(attribute: Attribute): bool {
  return (present & (1 << attribute)) !== 0;
}

/** `mask` has the bit of each attribute. */
export function hasAny(mask: u32): bool {
  return (present & mask) !== 0;
}

export function valueStart(attribute: Attribute): usize {
  return load<usize>(SPANS + usize(attribute) * SPAN_BYTES);
}

export function valueEnd(attribute: Attribute): usize {
  return load<usize>(SPANS + usize(attribute) * SPAN_BYTES, 4);
}

/** Reads from the first letter of the name. Returns the place after `>`, which is past the page if that ends first. */
export function read(start: usize): usize {
  let at = inline.always(readName(ELEMENTS, start, false));
  element = valueOfName;
  nameStart = start;
  nameEnd = at;
  present = 0;
  isSelfClosing = false;
  for (let byte = load<u8>(at); byte !== GREATER_THAN; byte = load<u8>(at)) {
    if (byte === SLASH) isSelfClosing = load<u8>(++at) === GREATER_THAN;
    else if (isSpace(byte)) at++;
    else at = inline.always(readAttribute(at));
  }
  return at + 1;
}

function afterSpaces(from: usize): usize {
  let at = from;
  while (isSpace(load<u8>(at))) at++;
  return at;
}

function readAttribute(name: usize): usize {
  const afterName = inline.always(readName(ATTRIBUTES, name, true));
  const isHandler = (load<u16>(name) | LOWER_CASE_PAIR) === ON;
  const attribute: Attribute = isHandler ? Attribute.Handler : i32(valueOfName & ATTRIBUTE_MASK);
  let start = afterSpaces(afterName);
  let end = start;
  let quotes: usize = 0;
  if (load<u8>(start) === EQUALS) {
    start = afterSpaces(start + 1);
    const quote = load<u8>(start);
    if (quote === DOUBLE_QUOTE || quote === SINGLE_QUOTE) {
      quotes = 1;
      end = inline.always(find(quote, ++start, pageEnd));
    } else {
      end = start;
      while (load<u8>(end) !== GREATER_THAN && !isSpace(load<u8>(end))) end++;
    }
  }
  if (attribute !== Attribute.Unknown) inline.always(keep(attribute, start, end));
  return end + quotes;
}

function keep(attribute: Attribute, start: usize, end: usize): void {
  let span = SPANS + usize(attribute) * SPAN_BYTES;
  if (attribute === Attribute.Handler) {
    if (start === end) return;
    if (!has(attribute)) handlers.length = 0;
    span = handlers.reserve(SPAN_BYTES);
    handlers.length += SPAN_BYTES;
  } else if (has(attribute)) return;
  present |= 1 << attribute;
  store<usize>(span, start);
  store<usize>(span, end, 4);
}
