// MathJax and KaTeX find formulas in a page's plain text, by the delimiters around them.

const TYPESETTER = /mathjax|katex/i;

// Patterns with one group, for a formula of these characters. A second opening ends the search, which keeps it linear.
export const inBrackets = (character: string): string =>
  String.raw`\\\[((?:\\\\|(?!\\\[|\\\\)${character}){1,4000}?)\\\]`;
export const inParentheses = (character: string): string => String.raw`\\\(((?:(?!\\\()${character}){1,1000}?)\\\)`;

const IN_TEXT = '(?!<[a-z/!]).';
const CODE = String.raw`<(script|style|textarea|pre|xmp|code|kbd|samp|tt)\b.*?(?:</\1|$)|<!--.*?(?:-->|$)`;
const TAG = String.raw`<[a-z][^>=]*(?:=\s*(?:"[^"]*"|'[^']*')?[^>=]*){0,200}`;
const MARKUP_OR_FORMULA = new RegExp([CODE, TAG, inBrackets(IN_TEXT), inParentheses(IN_TEXT)].join('|'), 'gis');
/** The scanner drops it, as it does every control code. */
const PADDING = '\x01';

export const typesetsMaths = (page: Buffer): boolean => TYPESETTER.test(page.toString('latin1'));

function reword(whole: string, _: unknown, displayed?: string, inline?: string): string {
  const tex = (displayed ?? inline)?.replace(/^ | $/g, PADDING);
  if (tex === undefined) return whole;
  return displayed === undefined ? `$${PADDING}${tex}${PADDING}$` : `$$${tex}$$`;
}

/** A copy of a page with `$x$` for `\(x\)` and `$$x$$` for `\[x\]`, outside code. Everything else keeps its place. */
export const withDollars = (page: Buffer): Buffer =>
  Buffer.from(page.toString('latin1').replace(MARKUP_OR_FORMULA, reword), 'latin1');
