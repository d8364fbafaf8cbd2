// Gathers visible text. A run of white space becomes one space, or one line feed at the edge of a block. No-break
// spaces count as white space, and soft hyphens and control codes are dropped, so that words can be searched for.
// Preformatted text keeps its lines and the spaces in them.

import {
  AMPERSAND,
  CARRIAGE_RETURN,
  find,
  isSpace,
  isWordByte,
  LANES,
  LESS_THAN,
  LINE_FEED,
  lanesIn,
  lanesOf,
  repeated,
  SPACE,
  spells,
} from '../ascii';
import { allocate } from './arena';
import { decodeReference, endOfReference, mostDecodedBytes, NO_BREAK_SPACE } from './character-references';

/** In UTF-8 it starts both the no-break space (C2 A0) and the soft hyphen (C2 AD). */
const LATIN_LEAD: u8 = 0xc2;
const SOFT_HYPHEN: u32 = 0xad;
const WHITE_SPACE = memory.data<u8>([0x20, 0, 0, 0, 0, 0, 0, 0, 0, 0x09, 0x0a, 0, 0x0c, 0x0d, 0, 0], 16);

const TAB: u8 = 0x09;
const DEEPEST_INDENTATION: usize = 256;
/** It is written only when something follows on its line. */
const INDENTATION: usize = memory.data(i32(DEEPEST_INDENTATION));

let indentationLength: usize = 0;
let preformattedDepth: u32 = 0;
/** The `+` or `-` that lines get for now, or 0. */
let lineSign: u8 = 0;
/** Where the current line has the one that it got, or 0. */
let signAt: usize = 0;
/** Where the text of the latest element that is a line of code starts, or 0. */
let lineElementAt: usize = 0;

export let start: usize = 0;
export let end: usize = 0;

/** Makes room for all the text of a page, so it never moves. */
export function begin(pageBytes: usize): void {
  // With a separator in front, there is always a last byte to look at. A sign makes the shortest line half as long again.
  start = allocate(mostDecodedBytes(pageBytes) + (pageBytes >> 2)) + 1;
  store<u8>(start - 1, LINE_FEED);
  end = start;
  preformattedDepth = 0;
  indentationLength = 0;
  lineSign = 0;
  signAt = 0;
  lineElementAt = 0;
}

export function length(): u32 {
  return u32(end - start);
}

/** Takes in bytes that were written at the end. */
export function extend(bytes: usize): void {
  end += bytes;
}

export function isPreformatted(): bool {
  return preformattedDepth > 0;
}

export function enterPreformatted(): void {
  preformattedDepth++;
}

export function leavePreformatted(): void {
  preformattedDepth--;
}

/** The preformatted lines that start from here on were added (`+`), removed (`-`) or neither (0). */
export function signLines(sign: u8): void {
  lineSign = sign;
}

/** An element that is a line of code starts. Lines that are blocks by style alone have nothing between them. */
export function startLine(): void {
  if (lineElementAt !== 0 && lineElementAt < end && find(LINE_FEED, lineElementAt, end) === end) breakBlock();
  lineElementAt = end;
}

/** Passes over a sign that the page does not spell. */
export function afterSign(place: usize): usize {
  return place + usize(place === signAt);
}

export function cutAt(place: usize): void {
  end = place;
  if (signAt >= place) signAt = 0;
  indentationLength = 0;
}

export function trimEnd(): void {
  while (end > start && !endsInWord()) end--;
}

export function breakBlock(): void {
  end += usize(endsInWord());
  store<u8>(end - 1, LINE_FEED);
  indentationLength = 0;
}

/** Appends the text of an element up to the next `<` or to `to`, and returns where it stopped. */
export function append(from: usize, to: usize): usize {
  return preformattedDepth === 0
    ? inline.always(appendRun(from, to, true))
    : appendLines(from, find(LESS_THAN, from, to));
}

function appendLines(from: usize, to: usize): usize {
  for (let at = from; at < to; ) {
    if (isAtLineStart()) at = readIndentation(at, to);
    else if (!endsInWord() || load<u8>(at) === TAB || noBreakBytes(at) > 0) at = appendGap(at, to);
    const stop = endOfWords(at, to);
    if (at < stop) appendIndented(at, stop);
    at = stop;
    if (at === to || load<u8>(at) !== LINE_FEED) continue;
    breakBlock();
    at++;
  }
  return to;
}

/** The spaces and tabs inside a line. Before an end tag or a line's end they wait, as indentation does. */
function appendGap(from: usize, to: usize): usize {
  const after = readIndentation(from, to);
  if (load<u8>(after) <= SPACE || spells(after, '</') || spells(after, '<br')) return after;
  memory.copy(end, INDENTATION, indentationLength);
  end += indentationLength;
  indentationLength = 0;
  return after;
}

/** The length of the no-break space at `at`, or 0. */
function noBreakBytes(at: usize): usize {
  const byte = load<u8>(at);
  if (byte === LATIN_LEAD) return load<u8>(at + 1) === NO_BREAK_SPACE ? 2 : 0;
  return byte === AMPERSAND && (spells(at, '&nbsp;') || spells(at, '&#160;')) ? 6 : 0;
}

/** The next line feed, tab or no-break space, or space after a space. */
function endOfWords(from: usize, to: usize): usize {
  for (let at = from; at < to; at += LANES) {
    const bytes = v128.load(at);
    const controls = v128.or(inline.always(lanesOf(bytes, LINE_FEED)), inline.always(lanesOf(bytes, TAB)));
    const pairs = v128.and(inline.always(lanesOf(bytes, SPACE)), inline.always(lanesOf(v128.load(at, 1), SPACE)));
    let stops = i8x16.bitmask(controls) | (i8x16.bitmask(pairs) << 1);
    const leads = v128.or(inline.always(lanesOf(bytes, LATIN_LEAD)), inline.always(lanesOf(bytes, AMPERSAND)));
    for (let rest = i8x16.bitmask(leads); rest !== 0; rest &= rest - 1)
      if (noBreakBytes(at + usize(ctz(rest))) > 0) stops |= rest & -rest;
    if (stops !== 0) return min(at + usize(ctz(stops)), to);
  }
  return to;
}

function readIndentation(from: usize, to: usize): usize {
  let at = from;
  while (at < to) {
    const byte = load<u8>(at);
    const bytes: usize = byte === SPACE || byte === TAB ? 1 : noBreakBytes(at);
    if (bytes === 0) break;
    if (indentationLength < DEEPEST_INDENTATION)
      store<u8>(INDENTATION + indentationLength++, byte === TAB ? TAB : SPACE);
    at += bytes;
  }
  return at;
}

function appendIndented(from: usize, to: usize): void {
  const before = end;
  const startsLine = isAtLineStart();
  const indentation = indentationLength;
  memory.copy(end, INDENTATION, indentation);
  end += indentation;
  appendRun(from, to, true);
  if (end === before + indentation) {
    end = before;
    return;
  }
  indentationLength = 0;
  if (startsLine) signLine(before);
  // Only some of the line's words have changed.
  else if (signAt !== 0 && load<u8>(signAt) !== lineSign && (end > before + 1 || endsInWord()))
    store<u8>(signAt, SPACE);
}

function signLine(lineStart: usize): void {
  signAt = 0;
  if (lineSign === 0 || load<u8>(lineStart) === lineSign) return;
  memory.copy(lineStart + 1, lineStart, end++ - lineStart);
  store<u8>(lineStart, lineSign);
  signAt = lineStart;
}

/** Appends text up to the next `<` or to `to`, and returns where it stopped. */
function appendRun(from: usize, to: usize, decodes: bool): usize {
  let at = from;
  while (at < to) {
    const byte = load<u8>(at);
    if (byte === LESS_THAN) break;
    if (byte === AMPERSAND && decodes) at = appendReference(at, to);
    else if (byte < SPACE || byte === AMPERSAND || byte === LATIN_LEAD) at = inline.always(appendSpecial(at, to));
    else at = inline.always(appendOrdinary(at, to));
  }
  return at;
}

/** Appends text in which `<` is a character like any other. */
export function appendAll(from: usize, to: usize, decodes: bool): void {
  for (let at = appendRun(from, to, decodes); at < to; at = appendRun(at + 1, to, decodes)) store<u8>(end++, LESS_THAN);
}

export function isAtLineStart(): bool {
  return load<u8>(end - 1) === LINE_FEED;
}

/** Whether the text ends in a letter or a digit, or in any character beyond ASCII. */
export function endsInLetter(): bool {
  return isWordByte(load<u8>(end - 1));
}

function endsInWord(): bool {
  return load<u8>(end - 1) > SPACE;
}

export function appendSpace(): void {
  const isNeeded = endsInWord();
  store<u8>(end, SPACE);
  end += usize(isNeeded);
}

/** Takes at most a vector: up to a special byte, or through the first run of spaces that has to be shortened. */
function appendOrdinary(at: usize, to: usize): usize {
  const bytes = v128.load(at);
  const spaceLanes = inline.always(lanesIn(bytes, WHITE_SPACE));
  const controls = v128.andnot(i8x16.lt_u(bytes, inline.always(repeated(SPACE))), spaceLanes);
  const marks = v128.or(
    v128.or(inline.always(lanesOf(bytes, LESS_THAN)), inline.always(lanesOf(bytes, AMPERSAND))),
    inline.always(lanesOf(bytes, LATIN_LEAD)),
  );
  let stops = i8x16.bitmask(v128.or(controls, marks)) | (1 << i32(min(to - at, LANES)));
  const spaces = i8x16.bitmask(spaceLanes);
  const beyondAscii = i8x16.bitmask(bytes);
  // A line break there may be amid a word.
  if (beyondAscii !== 0) stops |= i8x16.bitmask(i8x16.lt_u(bytes, inline.always(repeated(SPACE)))) & (beyondAscii << 1);
  const surplus = spaces & ((spaces << 1) | i32(!endsInWord()));
  const kept = ctz(stops | surplus);
  v128.store(end, v128.bitselect(inline.always(repeated(SPACE)), bytes, spaceLanes));
  end += kept;
  return at + kept + ctz((stops | ~surplus) >> kept);
}

/** U+3000 to U+9FFF, which are Chinese and Japanese. A line break between two is no space (CSS Text 3, 4.1.3). */
function isUnspaced(at: usize): bool {
  return load<u8>(at) >= 0xe3 && load<u8>(at) <= 0xe9;
}

function appendSpecial(at: usize, to: usize): usize {
  const byte = load<u8>(at);
  if ((byte === LINE_FEED || byte === CARRIAGE_RETURN) && end >= start + 3 && isUnspaced(end - 3)) {
    let next = at;
    while (next < to && isSpace(load<u8>(next))) next++;
    if (next + 3 <= to && isUnspaced(next)) return next;
  }
  const second: u32 = byte === LATIN_LEAD && at + 1 < to ? load<u8>(at + 1) : 0;
  if (second === NO_BREAK_SPACE || isSpace(byte)) appendSpace();
  if (second === NO_BREAK_SPACE || second === SOFT_HYPHEN) return at + 2;
  if (byte > SPACE) store<u8>(end++, byte);
  return at + 1;
}

/** It is decoded in place. Only its first character can be special. */
function appendReference(at: usize, to: usize): usize {
  const after = endOfReference(at, to);
  const decodedEnd = end + decodeReference(at, after, false, end);
  const first = load<u8>(end);
  if (first > SPACE && first !== LATIN_LEAD) {
    end = decodedEnd;
    return after;
  }
  let rest = end + 1;
  if (first === SPACE) appendSpace();
  else rest = appendSpecial(end, decodedEnd);
  while (rest < decodedEnd) store<u8>(end++, load<u8>(rest++));
  return after;
}
