type Range = readonly [first: number, last: number];

/**
 * A set of code points: sorted, disjoint ranges or, once a Unicode property is involved,
 * JavaScript source that matches exactly one code point.
 */
export type CharSet = readonly Range[] | string;

const LAST_CODE_POINT = 0x10ffff;
const LAST_CASED_CODE_POINT = 0x1e943;

export const ANY_CHAR: CharSet = [[0, LAST_CODE_POINT]];

export function charRange(first: number, last: number = first): CharSet {
  return [[first, last]];
}

/** `charsOf('az', '_')` is `[a-z_]`. */
export function charsOf(...spans: string[]): CharSet {
  return merge(spans.map((span) => [span.charCodeAt(0), span.charCodeAt(span.length - 1)]));
}

export function union(sets: readonly CharSet[]): CharSet {
  const ranges = merge(sets.flatMap((set) => (typeof set === 'string' ? [] : set)));
  const sources = sets.filter((set) => typeof set === 'string');
  if (sources.length === 0) return ranges;
  if (ranges.length > 0) sources.push(sourceOf(ranges));
  // The look-ahead keeps overlapping members from multiplying the ways to backtrack.
  return sources.length === 1 ? sources.join('') : `(?:(?=${sources.join('|')})[^])`;
}

export function complement(set: CharSet): CharSet {
  if (typeof set === 'string') return `(?:(?!${set})[^])`;
  const gaps: Range[] = [];
  let next = 0;
  for (const [first, last] of set) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  if (next <= LAST_CODE_POINT) gaps.push([next, LAST_CODE_POINT]);
  return gaps;
}

export function intersection(a: CharSet, b: CharSet): CharSet {
  if (typeof a === 'string' || typeof b === 'string') return `(?:(?=${sourceOf(a)})${sourceOf(b)})`;
  return complement(union([complement(a), complement(b)]));
}

/** The range with its letters in both cases. Java folds only ASCII unless asked for Unicode. */
export function caselessRange(first: number, last: number, unicode: boolean): CharSet {
  const ranges: Range[] = [[first, last]];
  for (let code = first; code <= Math.min(last, unicode ? LAST_CASED_CODE_POINT : 0x7a); code++) {
    const char = String.fromCodePoint(code);
    for (const twin of [char.toUpperCase(), char.toLowerCase(), char.toUpperCase().toLowerCase()]) {
      const twinCode = twin.codePointAt(0) ?? code;
      if (twinCode !== code && twin.length === char.length) ranges.push([twinCode, twinCode]);
    }
  }
  return merge(ranges);
}

/** Source for a RegExp with the `u` flag, to which a quantifier can be appended. */
export function sourceOf(set: CharSet): string {
  if (typeof set === 'string') return set;
  // Written as a negation, so that it still excludes both cases under the `i` flag.
  if (set.at(-1)?.[1] === LAST_CODE_POINT) return `[^${classBody(complement(set) as Range[])}]`;
  const isOneChar = set.length === 1 && set[0]?.[0] === set[0]?.[1];
  return isOneChar ? classBody(set) : `[${classBody(set)}]`;
}

function classBody(ranges: readonly Range[]): string {
  return ranges
    .map(([first, last]) => (first === last ? escaped(first) : `${escaped(first)}-${escaped(last)}`))
    .join('');
}

function escaped(code: number): string {
  const char = String.fromCodePoint(code);
  return /\w/.test(char) ? char : `\\u{${code.toString(16)}}`;
}

function merge(ranges: readonly Range[]): Range[] {
  const merged: [number, number][] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}
