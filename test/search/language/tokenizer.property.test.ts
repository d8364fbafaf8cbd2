import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWordToken, keyOfToken, Tokenizer } from '../../../src/search/language/tokenizer.js';
import { partsOf } from '../../../src/search/language/words.js';
import { propertyRuns } from '../../support/property.js';
import { plainWords } from './plain-words.js';

function wordsRead(tokenizer: Tokenizer, text: string) {
  tokenizer.clear();
  tokenizer.read(text);
  const words = [];
  for (const token of tokenizer.tokens) {
    const position = words.length;
    if (isWordToken(token))
      words.push({ start: tokenizer.startOf(position), end: tokenizer.endOf(position), keys: [] });
    words.at(-1).keys.push(tokenizer.keyOf(keyOfToken(token)));
  }
  return words;
}

test('pages are split into the same words as queries', () => {
  const tokenizer = new Tokenizer();
  const piece = fc.oneof(
    fc.constantFrom(...'aB1 .+#_éßΣ東京한ก\u0e31\u0301\u00ad™😀𠮷', '\ud800', '\0'),
    fc.constantFrom(' ', '++', '__', 'parseHTTP', 'aaBbCcDdEeFfGgHh', 'sixteenlettersxx'),
    fc.string({ unit: 'binary', maxLength: 2 }),
    fc.string({ unit: 'binary-ascii', maxLength: 4 }),
  );
  const agrees = fc.property(fc.array(piece, { maxLength: 80, size: 'max' }), (pieces) => {
    const text = pieces.join('');
    const words = plainWords(text);
    expect([wordsRead(tokenizer, text), wordsRead(tokenizer, text)]).toEqual([words, words]);
  });
  fc.assert(agrees, propertyRuns(1000));
});

test('words keep their keys while the tables grow, and a tokenizer that has seen very many is full', () => {
  const tokenizer = new Tokenizer();
  const text = Array.from({ length: 140_000 }, (_, i) => `name${i}`).join(' ');
  const first = JSON.stringify(wordsRead(tokenizer, text));
  expect([JSON.stringify(plainWords(text)) === first, JSON.stringify(wordsRead(tokenizer, text)) === first]).toEqual([
    true,
    true,
  ]);
  expect([new Tokenizer().isFull, tokenizer.isFull]).toEqual([false, true]);
});

test.each([
  ['parseHTTPHeader', 'parse http header'],
  ['getURLs', 'get urls'],
  ['sha256', 'sha 256'],
  ['ÜberGröße', 'uber grosse'],
  ['Plain', ''],
  ['a1b2c3d4e5f6', ''],
])('the parts of %s are: %s', (name, parts) => {
  expect(partsOf(name).join(' ')).toBe(parts);
});
