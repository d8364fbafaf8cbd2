import { type CharSet, charsOf, complement } from './char-set.js';

const ASCII_SPACE = ['\t\r', ' '];

const SHORTHANDS = new Map([
  ['d', ['09']],
  ['w', ['az', 'AZ', '09', '_']],
  ['s', ASCII_SPACE],
  ['h', ['\t', ' ', '\xa0', '\u1680', '\u180e', '\u2000\u200a', '\u202f', '\u205f', '\u3000']],
  ['v', ['\n\r', '\x85', '\u2028\u2029']],
]);

const POSIX_CLASSES = new Map([
  ['Lower', ['az']],
  ['Upper', ['AZ']],
  ['Alpha', ['az', 'AZ']],
  ['Digit', ['09']],
  ['Alnum', ['az', 'AZ', '09']],
  ['XDigit', ['af', 'AF', '09']],
  ['Punct', ['!/', ':@', '[`', '{~']],
  ['Graph', ['!~']],
  ['Print', [' ~']],
  ['Blank', [' ', '\t']],
  ['Space', ASCII_SPACE],
  ['Cntrl', ['\0\x1f', '\x7f']],
  ['ASCII', ['\0\x7f']],
]);

/** What follows `Is`, lower-cased and without underscores, and JavaScript's name for it. */
const BINARY_PROPERTIES = new Map([
  ['alpha', 'Alphabetic'],
  ['alphabetic', 'Alphabetic'],
  ['assigned', 'Assigned'],
  ['control', 'Cc'],
  ['digit', 'Nd'],
  ['ideographic', 'Ideographic'],
  ['letter', 'L'],
  ['lower', 'Lowercase'],
  ['lowercase', 'Lowercase'],
  ['punct', 'P'],
  ['punctuation', 'P'],
  ['titlecase', 'Lt'],
  ['upper', 'Uppercase'],
  ['uppercase', 'Uppercase'],
  ['whitespace', 'White_Space'],
]);

/** The set that `\d`, `\W` and their like stand for, given the letter. */
export function shorthandSet(letter: string): CharSet | undefined {
  const spans = SHORTHANDS.get(letter.toLowerCase());
  if (!spans) return undefined;
  return SHORTHANDS.has(letter) ? charsOf(...spans) : complement(charsOf(...spans));
}

/** The set that `\p{name}` stands for. JavaScript has no Unicode blocks, so `InGreek` is unknown. */
export function propertySet(name: string, ignoreCase: boolean): CharSet | undefined {
  const spans = POSIX_CLASSES.get(ignoreCase && (name === 'Lower' || name === 'Upper') ? 'Alpha' : name);
  if (spans) return charsOf(...spans);
  const property = unicodeProperty(name);
  if (!property) return undefined;
  if (ignoreCase && /^L[ult]$/.test(property)) return '\\p{LC}';
  if (ignoreCase && /^(?:Lower|Upper)case$/.test(property)) return '\\p{Cased}';
  return isKnown(property) ? `\\p{${property}}` : undefined;
}

function unicodeProperty(name: string): string | undefined {
  const category = /^(?:Is|gc=|general_category=)?([A-Z][a-z]?|LC)$/.exec(name)?.[1];
  if (category && isKnown(category)) return category;
  const value = /^(?:Is|sc=|script=)(\w+)$/.exec(name)?.[1]?.toLowerCase();
  if (!value) return undefined;
  const script = value.replace(/(?<=^|_)[a-z]/g, (initial) => initial.toUpperCase());
  return BINARY_PROPERTIES.get(value.replaceAll('_', '')) ?? `Script=${script}`;
}

function isKnown(property: string): boolean {
  try {
    return new RegExp(`\\p{${property}}`, 'u').unicode;
  } catch {
    return false;
  }
}
