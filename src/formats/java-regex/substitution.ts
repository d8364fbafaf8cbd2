import { quote, RegexSyntaxError } from './syntax-error.js';
import type { ParsedPattern } from './syntax-tree.js';

/** Literal text and Java group numbers, in order. */
export type Substitution = readonly (string | number)[];

/** Reads a replacement text as java.util.regex.Matcher does. */
export function parseSubstitution(
  text: string,
  parsed: ParsedPattern,
  unstableGroups: ReadonlySet<number>,
): Substitution {
  const fail = (reason: string): never => {
    throw new RegexSyntaxError(`invalid substitution ${quote(text)}: ${reason}`);
  };
  const parts: (string | number)[] = [];
  for (const [piece, escaped, name, digits] of text.matchAll(/\\(.)|\$\{(\w+)\}|\$(\d+)|[^\\$]+|./gs)) {
    if (name) parts.push(parsed.groupNames.get(name) ?? fail(`no group is named ${name}`));
    else if (digits) parts.push(...splitGroupNumber(digits, parsed.groupCount));
    else if (piece === '$') fail('a $ names no group; write \\$ for the character');
    else if (piece === '\\') fail('it ends in a backslash');
    else parts.push(escaped ?? piece);
  }
  for (const group of parts.filter((part) => typeof part === 'number')) {
    if (group > parsed.groupCount) fail(`the pattern has no group ${group}`);
    if (unstableGroups.has(group))
      fail(`group ${group} is in a loop or look-around that cannot be translated from Java`);
  }
  return parts;
}

/** With one group, `$10` is group 1 and a zero. */
function splitGroupNumber(digits: string, groupCount: number): [group: number, rest: string] {
  let length = 1;
  while (length < digits.length && Number(digits.slice(0, length + 1)) <= groupCount) length++;
  return [Number(digits.slice(0, length)), digits.slice(length)];
}
