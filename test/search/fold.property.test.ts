import fc from 'fast-check';
import { expect, it } from 'vitest';
import { foldToPairs, foldUtf8ToPairs } from '../../src/search/fold.js';
import { propertyRuns } from '../support/property.js';

it('folds bytes as it folds their text', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      expect(foldUtf8ToPairs(Buffer.from(text)).toString()).toBe(foldToPairs(text));
    }),
    propertyRuns(300),
  );
});
