// MathJax and KaTeX find formulas in a page's plain text, by the delimiters around them.

const TYPESETTER = /mathjax|katex/i;
/** Patterns with one group each. An opening delimiter ends the search, so that unclosed ones take linear time. */
export const IN_BRACKETS = String.raw`\\\[((?:\\\\|(?!\\\[|\\\\).){1,4000}?)\\\]`;
export const IN_PARENTHESES = String.raw`\\\(((?:(?!\\\().){1,1000}?)\\\)`;

const FORMULA = new RegExp(`${IN_BRACKETS}|${IN_PARENTHESES}`, 'gs');
/** Both libraries pass over code. */
const CODE_TAG_OR_TEXT =
  /<(script|style|textarea|pre|code)\b.*?(?:<\/\1|$)|<[a-z/!][^>]*|([^<]+(?:<(?![a-z/!])[^<]*)*)/gis;
/** The scanner drops it, as it does every control code. */
const PADDING = '\x01';

export const typesetsMaths = (page: Buffer): boolean => TYPESETTER.test(page.toString('latin1'));

function reword(_: string, displayed?: string, inline = ''): string {
  const tex = (displayed ?? inline).replace(/^ | $/g, PADDING);
  return displayed === undefined ? `$${PADDING}${tex}${PADDING}$` : `$$${tex}$$`;
}

/** A copy of a page with `$x$` for `\(x\)` and `$$x$$` for `\[x\]`. Everything else keeps its place. */
export function withDollars(page: Buffer): Buffer {
  const markup = page.toString('latin1');
  return Buffer.from(
    markup.replace(CODE_TAG_OR_TEXT, (whole, _, text?: string) => text?.replace(FORMULA, reword) ?? whole),
    'latin1',
  );
}
