import fc from 'fast-check';
import { expect, test } from 'vitest';
import { borrowLinksJson } from '../../../src/formats/warc/stored-links.js';
import { propertyRuns } from '../../support/property.js';

const text = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom('a', '"', '\\', '\n', '\0', '\x7f', '\ud800') }),
);
const always = { url: text, text, via: text };
const sometimes = { nofollow: fc.constant(true), guess: fc.constant(true), metadata: fc.dictionary(text, text) };
const link = fc.record({ ...always, ...sometimes }, { requiredKeys: Object.keys(always) });

function expectSameAsStringify(links) {
  const stored = links.map(({ url, text, via, nofollow, guess, metadata }) => {
    const flags = (nofollow ? 1 : 0) + (guess ? 2 : 0);
    return [url, text, via, flags, metadata].slice(0, metadata ? 5 : flags ? 4 : 3);
  });
  expect(Buffer.from(borrowLinksJson(links)).toString() === JSON.stringify(stored)).toBe(true);
}

test('writes links as JSON.stringify would', () => {
  fc.assert(fc.property(fc.array(link), expectSameAsStringify), propertyRuns(300));
});

test('escapes every character that needs it, at every place in a vector', () => {
  for (let code = 0; code < 0x100; code++) {
    const texts = Array.from({ length: 34 }, (_, i) => `${'x'.repeat(i)}${String.fromCharCode(code)}y`);
    expectSameAsStringify(texts.map((text) => ({ url: 'http://h/', text, via: 'a', guess: true })));
  }
});

test.each(['\x01', '語'])('writes %j up to the length that the kernel takes, and beyond', (character) => {
  for (let length = (256 << 10) - 6; length < (256 << 10) - 1; length++)
    expectSameAsStringify([{ url: '', text: character.repeat(length), via: '' }]);
});

test('writes what a plugin gave in place of a string', () => {
  expectSameAsStringify([{ url: 'http://h/', text: ['a'], via: 42 }, { url: 'http://h/' }]);
});

test('writes more links than its own buffer holds', () => {
  const text = '\0'.repeat(100);
  expectSameAsStringify(Array.from({ length: 9000 }, (_, i) => ({ url: `http://h/${i}`, text, via: 'a' })));
});
