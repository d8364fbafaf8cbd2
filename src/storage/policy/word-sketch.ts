// How much two texts differ, told from 32 bytes of each: an odd sketch (Mitzenmacher, Pagh and Pham, 2014). Each
// distinct word flips one bit, so the words that both have cancel out, however large the frame that pages share.

const BYTES = 32;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
/** Punctuation does not split, so that an id or a path is one word. */
const WORD = new RegExp(`[${UNSPACED}]{1,2}|[^\\s${UNSPACED}]+`, 'gu');

export const distinctWords = (text: string): Set<string> => new Set(text.match(WORD));

/** FNV-1a, folded to a byte. */
function bitOf(word: string): number {
  let state = 0x811c9dc5;
  for (let i = 0; i < word.length; i++) state = Math.imul(state ^ word.charCodeAt(i), 0x01000193);
  return Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 24;
}

export function sketchOf(words: ReadonlySet<string>): Uint8Array {
  const sketch = new Uint8Array(BYTES);
  for (const word of words) {
    const bit = bitOf(word);
    sketch[bit >> 3] = (sketch[bit >> 3] as number) ^ (1 << (bit & 7));
  }
  return sketch;
}

const ONES = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll('0', '').length);

/** About the number of words that only one of the texts has. It levels off at 128, for texts with nothing in common. */
export function wordsApart(a: Uint8Array, b: Uint8Array): number {
  let count = 0;
  for (let i = 0; i < BYTES; i++) count += ONES[(a[i] as number) ^ (b[i] as number)] as number;
  return count;
}
