// How raised and lowered text, formulas and neighbouring elements are written in plain text.
import { oneLine, texOfMathml } from '../math/tex.js';
import { parseTree } from '../tree/parse.js';

const ORDINAL_ENDING = /^(?:st|nd|rd|th|[eoa]s?|ers?|[èe]?res?|i?[èe]mes?|nde?|ste|de)\.?$/i;
const ABBREVIATION_ENDING = /^(?:TM|SM|MD|MC|mes?|lles?|gr|ie|ts?e)$/;
const STARTS_TERM = /^[\p{L}\p{N}+\-−–]/u;
const ONE_TERM = /^[+\-−–]?[\p{L}\p{N}.,]*[+\-−]?$/u;
const BETWEEN_WORDS = /^[\p{L}\p{N}]\0[\p{L}\p{N}]/u;
const BEFORE_CAPITAL = /^(?:\p{Ll}\0\p{Lu}\p{L}|\p{N}\0\p{Lu}\p{Ll})/u;
const SUM = /^[\p{L}\p{N}]{1,3}(?:[+\-−=][\p{L}\p{N}]{1,3})+$/u;
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
const UNIT_OF_LENGTH = /(?:\d\s?|\/)(?:[kcdmµμn]?m|ft|in|yd|mi)$/;
const OVER_FIGURES = /^(?:(?:\u2044|&frasl;|&#8260;)(?:<sub>)?|\/<sub>)\d/;
const EDGES = /^(\s*)(.*?)(\s*)$/s;

function inside(text: string, reword: (core: string) => string): string {
  const [, before = '', core = '', after = ''] = EDGES.exec(text) ?? [];
  return core === '' ? text : before + reword(core) + after;
}

/** How much of the text in front `raisedFigures` needs: a price, or a number and its unit. */
export const ENDING_LENGTH = 12;

/**
 * Raised figures that are written in another way than a power: the top of a fraction, a price's cents, and an area or
 * a volume, which people search for as `m2` or `m²`. Lower figures after a price are more likely a footnote's mark.
 */
export function raisedFigures(text: string, before: string, after: string): string | undefined {
  if (/^[23]$/.test(text) && UNIT_OF_LENGTH.test(before)) return text === '2' ? '²' : '³';
  if (/^\d+$/.test(text) && OVER_FIGURES.test(after) && !/\p{L}$/u.test(before))
    return /\d$/.test(before) ? ` ${text}` : text;
  return /^(?:00|[4-9]\d)$/.test(text) && /[$€£]\s?[\d,]+$/.test(before) ? `.${text}` : undefined;
}

/** `10^4` and `2^(n+1)`, but `1st` and `Acme™`. `before` is the character in front. */
export function superscriptText(text: string, before: string): string {
  if (/\s/.test(before) || /^\s/.test(text)) return inside(text, (core) => (/^\d+$/.test(core) ? `^${core}` : core));
  return inside(text, (core) => {
    // A writer may forget to come down again after an ordinal.
    const isEnding = /\d/.test(before)
      ? ORDINAL_ENDING.test(core) || /^(?:st|nd|rd|th)\b/.test(core)
      : ABBREVIATION_ENDING.test(core);
    if (isEnding || !STARTS_TERM.test(core)) return core;
    return ONE_TERM.test(core) ? `^${core}` : `^(${core})`;
  });
}

/** `H2O` is how people search for it, but `101_2` is not 1012, nor `a_(n−1)` an−1. */
export function subscriptText(text: string, before: string): string {
  if (SUM.test(text) || (/\S/.test(before) && /^\S+\s+\p{L}/u.test(text))) return `_(${text})`;
  return /\d/.test(before) && /^\d/.test(text) ? `_${text}` : text;
}

/** The mark of a footnote, in brackets unless it has signs of its own. */
export function noteText(text: string): string {
  return inside(text, (core) => (/^[\p{L}\p{N}]/u.test(core) ? `[${core.replace(/^(\w+)\)$/, '$1')}]` : core));
}

/**
 * Whether two elements with nothing between them hold two words, which only style sets apart. Editors also cut one word
 * into several elements, but hardly before a capital, or into two things: links to different places, or a `time` and
 * its neighbour.
 */
export function areTwoWords(before: string, after: string, areTwoThings: boolean): boolean {
  const edge = `${before.slice(-1)}\0${after.slice(0, 2)}`;
  return areTwoThings ? BETWEEN_WORDS.test(edge) && !UNSPACED.test(edge) : BEFORE_CAPITAL.test(edge);
}

/** TeX in an element. A comment ends with its line, and the text of a page keeps no lines. */
export const texWithoutComments = (markup: string): string => oneLine(parseTree(markup).text).replace(/\p{Cc}/gu, '');

/** Empty for a formula that says nothing. */
export function mathText(markup: string): string {
  const tex = texOfMathml(markup)
    .replace(/[\p{Cc}\s]+/gu, ' ')
    .trim();
  const dollars = /^<[^>]*\sdisplay=["']?block/i.test(markup) ? '$$' : '$';
  return tex === '' ? '' : dollars + tex + dollars;
}

/** CSS Text 3, section 4.1.3: these scripts have no spaces, so a break in the source is none. As assembly/html/text.ts. */
export const withoutBreaksInWords = (text: string): string =>
  text.replace(/(?<=[\u3000-\u9fff])[\r\n][ \t\r\n]*(?=[\u3000-\u9fff])/g, '');
