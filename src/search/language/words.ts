// What a word is, for pages and queries alike.

export interface Word {
  /** Without case and accents. */
  folded: string;
  /** In lower case, with its accents, which stemmers need. */
  spelling: string;
  /** Where it stands in the text. For a pair of unspaced characters, where the first does. */
  start: number;
  end: number;
}

const INVISIBLE = /\u00ad|\u200c|\u200d|\u2060|\p{Variation_Selector}|\u0640/gu;
const WORD_CHARACTER = '(?:[\\p{L}\\p{N}\\p{M}]|\\u00ad|\\u200c|\\u200d|\\u2060)';
const RUN = new RegExp(`${WORD_CHARACTER}+`, 'gu');
const ONE_WORD_CHARACTER = new RegExp(WORD_CHARACTER, 'u');
const SEPARATORS = /[^\p{L}\p{N}\p{M}]+/gu;
/** Those of Latin, Greek and Cyrillic, and the optional vowel points of Hebrew and Arabic. */
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]/g;
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const SPECIAL_LETTERS = /[ßæœøłđıς]/g;
/** Scripts that put no space between words, and Korean, which joins particles to them. */
const SCRIPTS = '[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}ーｰ\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmr}\\p{sc=Mymr}]';
const UNSPACED = new RegExp(SCRIPTS, 'u');
const MARK = '(?:\\p{M}|[\\uff9e\\uff9f\\u1160-\\u11ff])';
const PLAIN_LETTER = new RegExp(`(?!${MARK})(?=${WORD_CHARACTER})${SCRIPTS}`, 'u');
/** One unspaced letter with its marks, or all that stands between two of them. */
const PIECE = new RegExp(`(${SCRIPTS}${MARK}{0,8})|(?:(?!${SCRIPTS}).)+`, 'gsu');
const ASCII_WORD = /^[a-zA-Z0-9]+$/;
const NON_ASCII = /[^\0-\x7f]/;
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+/gu;
const PART_BOUNDARY = /\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}|\p{L}\p{N}|\p{N}\p{L}/u;
/** Longer words are told apart by this much of them. */
const MAX_WORD_LENGTH = 128;
/** More make a hash or a key, not a name. */
const MAX_PARTS = 8;
const MAX_REMEMBERED = 30_000;

export const isWordCharacter = (character: string): boolean => ONE_WORD_CHARACTER.test(character);
export const isUnspaced = (text: string): boolean => UNSPACED.test(text);

const cut = (word: string): string =>
  word.length <= MAX_WORD_LENGTH ? word : word.slice(0, MAX_WORD_LENGTH).replace(/\p{Cs}$/u, '');

const spellingOf = (word: string): string =>
  word.replace(INVISIBLE, '').normalize('NFKC').toLowerCase().replace(SEPARATORS, '');

export function fold(word: string): string {
  if (!NON_ASCII.test(word)) return word.toLowerCase();
  return spellingOf(word)
    .normalize('NFD')
    .replace(ACCENTS, '')
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC');
}

/** Undefined unless it is an unspaced letter that joins no other and folds to one UTF-16 unit. */
export function foldUnspaced(character: string): string | undefined {
  const folded = PLAIN_LETTER.test(character) ? fold(character) : '';
  return folded.length === 1 ? folded : undefined;
}

const foldedLetters = new Map<string, string[]>();

function charactersOf(letter: string): string[] {
  let characters = foldedLetters.get(letter);
  if (characters) return characters;
  if (foldedLetters.size >= MAX_REMEMBERED) foldedLetters.clear();
  characters = [...fold(letter)];
  foldedLetters.set(letter, characters);
  return characters;
}

/** The words of a run of word characters. Unspaced text becomes overlapping pairs, and its last character alone: ABC is AB BC C. */
function wordsOfRun(run: string, offset: number): Word[] {
  if (!NON_ASCII.test(run)) {
    const folded = cut(run).toLowerCase();
    return [{ folded, spelling: folded, start: offset, end: offset + run.length }];
  }
  const words: Word[] = [];
  let unpaired: Word | undefined;
  for (const { 0: piece, 1: letter, index } of run.matchAll(PIECE)) {
    const [start, end] = [offset + index, offset + index + piece.length];
    if (letter) {
      for (const character of charactersOf(letter)) {
        if (unpaired) unpaired.spelling = unpaired.folded += character;
        unpaired = { folded: character, spelling: character, start, end };
        words.push(unpaired);
      }
      continue;
    }
    const folded = cut(fold(piece));
    if (folded === '') continue;
    words.push({ folded, spelling: cut(spellingOf(piece)), start, end });
    unpaired = undefined;
  }
  return words;
}

/** What makes `C++`, `F#` and `__init__` names of their own, if it follows the word that ends at `end`. */
export function symbolsAt(text: string, end: number): string {
  if (!/[a-z]/i.test(text.charAt(end - 1))) return '';
  return /^(\+\+|(#|__)(?![a-z0-9_]))/i.exec(text.slice(end, end + 3))?.[0] ?? '';
}

/** `offset` is added to their places. */
export function wordsOf(text: string, offset = 0): Word[] {
  if (ASCII_WORD.test(text)) return wordsOfRun(text, offset);
  return [...text.matchAll(RUN)].flatMap(({ 0: run, index }) => wordsOfRun(run, offset + index));
}

/** The folded parts of a name such as `parseHTTPHeader` or `sha256`. A plain word has none. */
export function partsOf(name: string): string[] {
  if (name.length > MAX_WORD_LENGTH || !PART_BOUNDARY.test(name)) return [];
  const parts = name.match(PART) ?? [];
  return parts.length > 1 && parts.length <= MAX_PARTS ? parts.filter(({ length }) => length > 1).map(fold) : [];
}
