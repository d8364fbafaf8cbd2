// The loops of the search index. src/search/language/kernel.ts says what each export does.
import { forgetOrder } from './key-order';
import { forgetKeys, keyCount } from './keys';
import { forgetTokens, rememberedCount } from './memo';
import { tokens } from './tokenizer';

export { blockStarts, dictionary, endDictionary } from './dictionary';
export { addField, addKeys, beginMeasuring, beginWriting, endPage } from './invert';
export { keyCount, keyLength, keyRoom, keyStart, numberOfKey } from './keys';
export { lists } from './lists';
export { copyList, endList } from './merge';
export { allocate, clear, lengthOf, startOf } from './region';
export { textRoom } from './runs';
export {
  addKnownLink,
  addNewLink,
  addPart,
  addWord,
  beginText,
  positionAt,
  readKnown,
  rememberRun,
  runEnd,
  runStart,
  setProminence,
  tokens,
  wordCount,
  wordEnd,
  wordStart,
} from './tokenizer';

const MOST_REMEMBERED: u32 = 100_000;

export function clearTokens(): void {
  tokens.length = 0;
  if (max(keyCount(), rememberedCount()) <= MOST_REMEMBERED) return;
  forgetKeys();
  forgetOrder();
  forgetTokens();
}
