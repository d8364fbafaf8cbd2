import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestOfWords } from '../../../src/formats/content/words.js';
import { propertyRuns } from '../../support/property.js';

const PIECES = [' ', '\n', '\t', 'a', 'plain words', 'é', 'ÿ', '図', '😀', '7', '12345', ':', 's', 'm', 'i', 'ec'];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
const spaced = (text: string) => text.replace(/[ \n\t]+/g, ' ').trim();

test('texts share a digest exactly when they have the same words, and no time goes unseen', () => {
  fc.assert(
    fc.property(texts, fc.nat(), fc.constantFrom(...PIECES), (text, at, piece) => {
      const { digest, mayHaveClock } = digestOfWords(text);
      const letters = [...text];
      const other = letters.toSpliced(at % (letters.length + 1), 0, piece).join('');
      expect(digestOfWords(spaced(text)).digest).toBe(digest);
      expect(digestOfWords(other).digest === digest).toBe(spaced(other) === spaced(text));
      expect(mayHaveClock).toBe(/\d(?::\d|\d{9}| ?(?:s(?![a-z])|sec|m[si]))/.test(text));
    }),
    propertyRuns(500),
  );
});
