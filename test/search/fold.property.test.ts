import fc from 'fast-check';
import { expect, it } from 'vitest';
import { foldToPairs } from '../../src/search/embedded/fold.js';
import { foldUtf8ToPairs } from '../../src/search/embedded/fold-utf8.js';
import { propertyRuns } from '../support/property.js';

const grapheme = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 });

it('folds a long text that grows', () => {
  const text = '日本語のテキスト and more '.repeat(50_000);
  expect(foldUtf8ToPairs(Buffer.from(text)).equals(Buffer.from(foldToPairs(text)))).toBe(true);
});

it('folds bytes as it folds their text', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.oneof(fc.constantFrom('plain words', 'é', '\u200b', '語'), grapheme) }),
      (text) => {
        expect(foldUtf8ToPairs(Buffer.from(text)).toString()).toBe(foldToPairs(text));
      },
    ),
    propertyRuns(300),
  );
});
