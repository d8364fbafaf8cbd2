import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { isLetter } from './ascii.js';

const HASH = 0x23;
const SEMICOLON = 0x3b;
const EQUALS = 0x3d;

/** The end of what could be a character reference, given the place of its `&`. */
export function endOfReference(page: Buffer, ampersand: number, end: number): number {
  let at = ampersand + 1;
  if (at < end && page[at] === HASH) at++;
  while (at < end && (isLetter(page[at] as number) || ((page[at] as number) - 0x30) >>> 0 < 10)) at++;
  // In an attribute, "=" decides whether a name without its semicolon counts.
  return at < end && (page[at] === SEMICOLON || page[at] === EQUALS) ? at + 1 : at;
}

/** The text that the bytes from `&` to `endOfReference` stand for. */
export function decodeReference(page: Buffer, start: number, end: number, inAttribute: boolean): string {
  const common = commonReference(page, start, end);
  if (common !== '') return common;
  const written = page.toString('latin1', start, end);
  return inAttribute ? decodeHTMLAttribute(written) : decodeHTML(written);
}

/** Most references on real pages are one of five, which are told apart without making a string. */
function commonReference(page: Buffer, start: number, end: number): string {
  if (end - start === 1) return '&';
  if (end - start > 6 || page[end - 1] !== SEMICOLON) return '';
  let name = 0;
  for (let at = start + 1; at < end - 1; at++) name = (name << 8) | (page[at] as number);
  if (name === 0x6c74) return '<'; // lt
  if (name === 0x6774) return '>'; // gt
  if (name === 0x6e627370) return '\u00a0'; // nbsp
  if (name === 0x616d70) return '&'; // amp
  return name === 0x71756f74 ? '"' : ''; // quot
}
