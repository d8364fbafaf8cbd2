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

test('unspaced text beside other words is split as in queries', () => {
  const tokenizer = new Tokenizer();
  const letters = fc.constantFrom(
    ...'東京がカｶﾞﾟーｰ々ゟ㈱⼈\uf900\ufa6c한\u1112\u1161\u11abㅏก\u0e33\u3099\ufe00aZ7é+、',
  );
  const agrees = fc.property(fc.string({ unit: letters, maxLength: 12, size: 'max' }), (text) => {
    expect(wordsRead(tokenizer, text)).toEqual(plainWords(text));
  });
  fc.assert(agrees, propertyRuns(2000));
});

test('every character is read as in queries, between two unspaced letters', () => {
  const text = Array.from({ length: 0x10000 }, (_, unit) => `東${String.fromCharCode(unit)}京`).join(' ');
  expect(JSON.stringify(wordsRead(new Tokenizer(), text)) === JSON.stringify(plainWords(text))).toBe(true);
});

test('words keep their keys while the tables grow, and after very many have been forgotten', () => {
  const tokenizer = new Tokenizer();
  const names = Array.from({ length: 110_000 }, (_, i) => `name${i}`);
  for (const text of [names.concat(names.slice(0, 5000)).join(' '), 'name77 name3 other']) {
    expect(JSON.stringify(wordsRead(tokenizer, text)) === JSON.stringify(plainWords(text))).toBe(true);
  }
  expect(tokenizer.keyCount).toBe(5);
});

test('a huge text leaves a tokenizer stretched', () => {
  const tokenizer = new Tokenizer();
  expect(tokenizer.isStretched).toBe(false);
  tokenizer.read('a '.repeat(8_000_000));
  expect([tokenizer.wordCount, tokenizer.isStretched]).toEqual([8_000_000, true]);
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

test('a word that differs from a known one in high bits alone keeps a key of its own', () => {
  const [known, other] = wordsRead(new Tokenizer(), 'database dat聡b聡s聥');
  expect(other.keys).not.toEqual(known.keys);
});
