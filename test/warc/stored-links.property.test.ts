import fc from 'fast-check';
import { expect, test } from 'vitest';
import { borrowLinksJson } from '../../src/warc/stored-links.js';
import { propertyRuns } from '../support/property.js';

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

test('writes what a plugin gave in place of a string', () => {
  expectSameAsStringify([{ url: 'http://h/', text: ['a'], via: 42 }, { url: 'http://h/' }]);
});

test('writes more links than its own buffer holds', () => {
  const text = '\0'.repeat(100);
  expectSameAsStringify(Array.from({ length: 9000 }, (_, i) => ({ url: `http://h/${i}`, text, via: 'a' })));
});
