import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wordsOf } from '../../../src/search/embedded/fold.js';
import { encodeTsvector, storedWord, wordLines } from '../../../src/search/embedded/tsvector.js';
import { encodeArray } from '../../../src/storage/postgres/arrays.js';
import { postgresStorage } from '../../storage/postgres/databases.js';
import { propertyRuns } from '../../support/property.js';
import { describeWith } from '../../support/services.js';

const WEIGHTS = ['A', 'D'] as const;
const PIECES = ['a', 'B', 'abcd', '7', 'é', '検', '𐌰', ' ', ' ', '\n', "'", '\0', 'x'.repeat(199)];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 60, size: 'max' }).map((parts) => parts.join(''));

function encoded(fields: string[]) {
  const lines = wordLines(fields.map((text) => Buffer.from(text)));
  return encodeArray('tsvector', [encodeTsvector(lines, WEIGHTS)]);
}

function asText(fields: string[]) {
  const found = new Map<string, string[]>();
  for (const [i, text] of fields.entries())
    for (const word of wordsOf(text).map(storedWord)) found.set(word, [...(found.get(word) ?? []), WEIGHTS[i]]);
  const positions = (weights: string[]) => weights.slice(0, 6).map((weight, i) => `${i + 1}${weight}`);
  return Array.from(found, ([word, weights]) => `'${word}':${positions(weights)}`).join(' ');
}

describeWith('postgres', 'a tsvector in binary', () => {
  test('equals the one that the server parses from the same words', async () => {
    const { database } = await postgresStorage();
    const property = fc.asyncProperty(texts, texts, async (...fields) => {
      const sql = 'SELECT ours::text, ?::tsvector::text AS theirs FROM unnest(?::tsvector[]) ours';
      const [{ ours, theirs }] = await database.all(sql, [asText(fields), encoded(fields)]);
      expect(ours).toBe(theirs);
    });
    await fc.assert(property, propertyRuns(300));
  });

  test('keeps the first words of a page that has too many', async () => {
    const { database } = await postgresStorage();
    const body = Array.from({ length: 300_000 }, (_, i) => `w${i} w${i}`).join(' ');
    const sql =
      "SELECT words @@ 'title & w50000' AS early, words @@ 'w299999' AS late FROM unnest(?::tsvector[]) words";
    expect(await database.all(sql, [encoded(['Title', body])])).toEqual([{ early: 1, late: 0 }]);
  });
});
