import { keyOfPart, keyOfWord } from '../../../src/search/language/keys.js';
import { isWordCharacter, partsOf, symbolsAt, wordsOf } from '../../../src/search/language/words.js';

/** The keys at each position of a text, with nothing remembered. */
export function plainWords(text: string) {
  return wordsOf(text).map((word) => {
    const { start, end, folded } = word;
    const parts = end - start < 3 ? [] : partsOf(text.slice(start, end));
    const symbols = isWordCharacter(text.charAt(end)) ? '' : symbolsAt(text, end);
    return { start, end, keys: [keyOfWord(word), ...parts.map(keyOfPart), ...(symbols ? [folded + symbols] : [])] };
  });
}
