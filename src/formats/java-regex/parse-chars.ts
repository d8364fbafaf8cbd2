import { type CharSet, caselessRange, charRange, complement, intersection, union } from './char-set.js';
import { propertySet, shorthandSet } from './named-sets.js';
import type { PatternReader } from './pattern-reader.js';

const CONTROL_ESCAPES: Record<string, number> = { a: 7, t: 9, n: 10, f: 12, r: 13, e: 27 };
const MAX_CLASS_DEPTH = 50;

/** Reads whatever matches a single character: a literal, an escape or a bracketed class. */
export function parseChar(reader: PatternReader): CharSet {
  if (reader.take('[')) return parseClass(reader, 0);
  const member = parseMember(reader);
  return typeof member === 'number' ? literalRange(reader, member, member) : member;
}

function literalRange(reader: PatternReader, first: number, last: number): CharSet {
  return reader.has('i') ? caselessRange(first, last, reader.has('u')) : charRange(first, last);
}

/** Union binds tighter than `&&`, and a leading `^` negates the whole, as in Java 9 and later. */
function parseClass(reader: PatternReader, depth: number): CharSet {
  if (depth > MAX_CLASS_DEPTH) reader.refuse(`nesting over ${MAX_CLASS_DEPTH} deep`);
  const negated = reader.match(/\^/y) !== null;
  const operands: CharSet[] = [];
  do {
    const members: CharSet[] = [];
    // A `]` in first place is a literal.
    while (!reader.sees('&&') && !(reader.sees(']') && members.length + operands.length > 0)) {
      if (reader.atEnd()) reader.fail('a [ is not closed');
      members.push(reader.take('[') ? parseClass(reader, depth + 1) : parseRange(reader));
    }
    if (members.length === 0) reader.refuse('&& with nothing on one side');
    operands.push(union(members));
  } while (reader.take('&&'));
  reader.take(']');
  const set = operands.reduce(intersection);
  return negated ? complement(set) : set;
}

function parseRange(reader: PatternReader): CharSet {
  const first = parseMember(reader);
  if (typeof first !== 'number') return first;
  if (reader.sees('-]') || reader.sees('-[') || !reader.take('-')) return literalRange(reader, first, first);
  if (reader.atEnd()) reader.fail('a [ is not closed');
  const last = parseMember(reader);
  if (typeof last !== 'number' || last < first) reader.fail('a character range is out of order');
  return literalRange(reader, first, last);
}

/** A code point, or the set that an escape names. */
function parseMember(reader: PatternReader): number | CharSet {
  if (!reader.take('\\')) return reader.nextCodePoint();
  const letter = reader.match(/[a-zA-Z0-9]/y)?.[0];
  if (letter === undefined) return reader.nextCodePoint();
  if (letter === 'p') return parseProperty(reader);
  if (letter === 'P') return complement(parseProperty(reader));
  return CONTROL_ESCAPES[letter] ?? shorthandSet(letter) ?? parseCodeEscape(reader, letter);
}

function parseProperty(reader: PatternReader): CharSet {
  const found = reader.match(/\{([\w =-]+)\}|[A-Z]/y) ?? reader.fail('\\p needs a name in braces');
  const name = found[1] ?? found[0];
  return propertySet(name, reader.has('i')) ?? reader.refuse(`the property \\p{${name}}`);
}

function parseCodeEscape(reader: PatternReader, letter: string): number {
  const digits = (syntax: RegExp, radix: number): number => {
    const found = reader.match(syntax) ?? reader.fail(`\\${letter} lacks its digits`);
    return Number.parseInt(found[1] ?? found[0], radix);
  };
  switch (letter) {
    case '0':
      return digits(/[0-3][0-7]{2}|[0-7]{1,2}/y, 8);
    case 'c':
      return reader.nextCodePoint() ^ 64;
    case 'x': {
      const code = digits(/[\da-f]{2}|\{([\da-f]+)\}/iy, 16);
      return code <= 0x10ffff ? code : reader.fail('a code point is too large');
    }
    case 'u': {
      const unit = digits(/[\da-f]{4}/iy, 16);
      const low = unit >> 10 === 0x36 ? reader.match(/\\u([dD][c-fC-F][\da-fA-F]{2})/y)?.[1] : undefined;
      return low ? 0x10000 + ((unit & 0x3ff) << 10) + (Number.parseInt(low, 16) & 0x3ff) : unit;
    }
    default:
      return 'GNX'.includes(letter) ? reader.refuse(`\\${letter}`) : reader.fail(`\\${letter} is no escape here`);
  }
}
