// The loops of the search index. src/search/language/kernel.ts says what each export does.
export { blockStarts, dictionary, endDictionary } from './dictionary';
export { addField, addKeys, beginMeasuring, beginWriting, endPage } from './invert';
export { keyCount, keyLength, keyRoom, keyStart, numberOfKey } from './keys';
export { lists } from './lists';
export { rememberedCount } from './memo';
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
