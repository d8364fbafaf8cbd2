// Turns text into words that FTS5's `ascii` tokenizer can split. Its `unicode61` tokenizer folds Latin accents only,
// and takes a sentence of Chinese for one word. ASCII is left as it is, so English costs one scan.

const NON_ASCII = /[^\0-\x7f]+/g;
const INVISIBLE = /\u00ad|\u200c|\u200d|\u2060|\p{Variation_Selector}|\u0640/gu;
const SEPARATORS = /[^\p{L}\p{N}\p{M}]+/gu;
/** Those of Latin, Greek and Cyrillic, and the optional vowel points of Hebrew and Arabic. */
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]/g;
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const SPECIAL_LETTERS = /[ßæœøłđıς]/g;
/** Scripts that put no space between words, and Korean, which joins particles to them. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]+/gu;
const MAX_REMEMBERED_LENGTH = 32;
const MAX_REMEMBERED = 20_000;

function foldRun(run: string): string {
  // Symbols go first, or "Java™" would become "javatm".
  return run
    .replace(INVISIBLE, '')
    .replace(SEPARATORS, ' ')
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC')
    .replace(SEPARATORS, ' ');
}

/** Applies `fold` to each run of characters beyond ASCII, and remembers the short ones. */
function folder(fold: (run: string) => string): (text: string) => string {
  const remembered = new Map<string, string>();
  const replace = (run: string): string => {
    let folded = remembered.get(run);
    if (folded !== undefined) return folded;
    folded = fold(run);
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    // A copy, since a slice would keep its whole page alive.
    if (run.length <= MAX_REMEMBERED_LENGTH) remembered.set([...run].join(''), structuredClone(folded));
    return folded;
  };
  return (text) => text.replace(NON_ASCII, replace);
}

function foldAndSplit(run: string, split: (characters: string[]) => string[]): string {
  return foldRun(run).replace(UNSPACED, (word) => ` ${split([...word]).join(' ')} `);
}

const pairsOf = (characters: string[]): string[] => characters.map((first, i) => first + (characters[i + 1] ?? ''));

/** For the index. Unspaced text becomes overlapping pairs, and its last character alone: ABC is AB BC C. */
export const foldToPairs: (text: string) => string = folder((run) => foldAndSplit(run, pairsOf));

/** For matching outside the index. Each character of unspaced text is a word. */
export const foldToCharacters: (text: string) => string = folder((run) =>
  foldAndSplit(run, (characters) => characters),
);

/** The words of folded text, as the tokenizer sees them. */
export function wordsOf(folded: string): string[] {
  return folded.toLowerCase().match(/[a-z0-9\x80-\uffff]+/g) ?? [];
}

export function isUnspaced(word: string): boolean {
  return word.search(UNSPACED) === 0;
}
