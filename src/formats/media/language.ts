// Tells the language of a text with CLD3. Of 1,035 samples in 53 languages it had 1,016 right, franc 885 and ELD 806.
import type { LanguageIdentifier } from 'cld3-asm';

/** Half comes from the start and half from the middle, so that one notice or quotation does not decide. */
const SAMPLE_LENGTH = 400;
const LEAST_BYTES = 80;
const LEAST_PROBABILITY = 0.9;
/** A whole sample leaves only the doubt between twins, such as Indonesian and Malay. */
const LEAST_PROBABILITY_OF_WHOLE = 0.7;
/** A book may start with a licence in English, so its sample comes from more places. */
const BOOK_LENGTH = 100_000;
const BOOK_PLACES = 8;
const LATIN_WORD = /\p{sc=Latin}+/gu;
const OTHER_LETTER = /(?!\p{sc=Latin})\p{L}/gu;
/** How far to look for prose, from each of those places. */
const REACH = 8000;
const SHORTEST_LINE = 16;
const SIGN = /[^\p{L}\p{M} ,.'’，、。]/gu;
const ONLY_ENGLISH = /\b(?:the|and|that|with|this|from|which|you|when|if)\b/gi;
/** Each of these is common in some other language too. */
const ALSO_ENGLISH = /\b(?:of|are|not|can|is|to|be|for|it|or|by|an|as|on|will|has|have|was|in|a)\b/gi;
/** In lower case, since other languages quote English titles. */
const ONLY_ENGLISH_PROSE = new RegExp(ONLY_ENGLISH, 'g');
/** Dutch needs no accents either, and is full of "is", "in" and "was". */
const NOT_DUTCH = new RegExp(`(?!(?:is|in|was)\\b)${ALSO_ENGLISH.source}`, 'gi');

let identifier: Promise<LanguageIdentifier> | undefined;

const isLower = (code: number): boolean => code >= 0x61 && code <= 0x7a;
const isUpper = (code: number): boolean => code >= 0x41 && code <= 0x5a;

/** Not code, a table's row, a menu's item or a list of names. */
function isProse(line: string): boolean {
  let [spaces, commas, signs, joins, wide, code] = [0, 0, 0, 0, 0, 0];
  // V8 has many kinds of string, and would look these up for each character.
  const { length, charCodeAt } = line;
  for (let at = 0; at < length; at++) {
    const before = code;
    code = charCodeAt.call(line, at);
    if (isLower(code)) continue;
    if (code === 0x20) spaces++;
    else if (isUpper(code)) joins += Number(isLower(before));
    else if (code === 0x2c) commas++;
    else if (code > 0x7f) wide += code > 0x7ff ? 2 : 1;
    else if (code !== 0x2e && code !== 0x27 && ++signs >= length / 10) return false;
  }
  const hasWords = wide > length / 2 || (spaces >= 6 && commas < spaces / 2 && joins < spaces / 2);
  return hasWords && (wide === 0 || (line.match(SIGN)?.length ?? 0) < length / 10);
}

function proseIn(text: string, from: number, to: number, length: number): string {
  let prose = '';
  const reach = Math.min(to, from + REACH);
  for (let start = from, end = from; start < reach && prose.length < length; start = end + 1) {
    end = text.indexOf('\n', start);
    if (end < 0) end = text.length;
    // An indented line is code.
    if (end - start < SHORTEST_LINE || text.charCodeAt(start) <= 0x20) continue;
    const line = text.slice(start, Math.min(end, start + Math.max(length, SAMPLE_LENGTH / 2)));
    if (isProse(line)) prose += `${line} `;
  }
  return prose.slice(0, length);
}

function sampleOf(text: string): string {
  const places = text.length < BOOK_LENGTH ? 2 : BOOK_PLACES;
  let [sample, end] = ['', text.length];
  for (let place = places - 1; place >= 0; place--) {
    const start = place === 0 ? 0 : text.indexOf('\n', (place * text.length) / places) + 1 || text.length;
    sample = `${proseIn(text, start, end, Math.floor((SAMPLE_LENGTH - sample.length) / (place + 1)))} ${sample}`;
    end = start;
  }
  return sample;
}

/** Names in Latin letters amid another script have CLD3 take Greek for Welsh, and Chinese for Marathi. */
function inMainScript(sample: string): string {
  const others = Buffer.byteLength(sample.match(OTHER_LETTER)?.join('') ?? '');
  const latin = others === 0 ? 0 : (sample.match(LATIN_WORD)?.join('').length ?? 0);
  return others > latin ? sample.replace(LATIN_WORD, ' ') : sample;
}

/** It stops once there are `enough`. */
function count(words: RegExp, sample: string, enough: number): number {
  let found = 0;
  for (words.lastIndex = 0; found < enough && words.test(sample); ) found++;
  return found;
}

/** CLD3 takes 0.5 ms, about as long as all other work on a page, and most pages that name no language are in English. */
function isPlainlyEnglish(sample: string): boolean {
  const least = sample.length / 35;
  const sure = count(ONLY_ENGLISH, sample, Math.max(2, least));
  return sure >= Math.max(2, sample.length / 150) && sure + count(ALSO_ENGLISH, sample, least - sure) >= least;
}

/** Reference manuals have few such words. Of 19,922 samples of MediaWiki's and Apache's translations, one more passes. */
function isTerseEnglish(sample: string): boolean {
  const least = Math.max(3, sample.length / 55);
  const sure = Buffer.byteLength(sample) === sample.length ? count(ONLY_ENGLISH_PROSE, sample, least) : 0;
  return sure > 0 && sure + count(NOT_DUTCH, sample, least - sure) >= least;
}

/** A BCP 47 code. It is empty for a text that is too short, or whose language is in doubt. */
export async function detectLanguage(text: string): Promise<string> {
  const sample = sampleOf(text);
  if (Buffer.byteLength(sample) < LEAST_BYTES) return '';
  if (isPlainlyEnglish(sample) || isTerseEnglish(sample)) return 'en';
  identifier ??= import('cld3-asm').then(async ({ loadModule }) =>
    (await loadModule({ timeout: 60_000 })).create(0, 1000),
  );
  const {
    language,
    probability,
    is_reliable: isReliable,
  } = (await identifier).findLanguage(inMainScript(sample).toWellFormed());
  const least = sample.length < 0.9 * SAMPLE_LENGTH ? LEAST_PROBABILITY : LEAST_PROBABILITY_OF_WHOLE;
  // CLD3 takes names and codes for Chinese, Russian and the like in Latin letters.
  const isSure = isReliable && probability >= least && language !== 'und' && !language.endsWith('-Latn');
  return isSure ? new Intl.Locale(language).language : '';
}
