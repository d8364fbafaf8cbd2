import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openSearchIndex } from '../../../src/search/embedded/open-index.js';
import { parseQuery } from '../../../src/search/query.js';
import { postgresStorage, sqliteStorage } from '../../storage/postgres/databases.js';
import { propertyRuns } from '../../support/property.js';
import { describeWith } from '../../support/services.js';
import { pageOf, writePages } from './pages.js';

const words = (minLength: number, maxLength: number) =>
  fc.array(fc.constantFrom('x1', 'x2', 'x3', 'é4', '𐐨5', '𐐩5'), { minLength, maxLength }).map((all) => all.join(' '));
const unspaced = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom('検', '索', 'の', '𠮷'), minLength, maxLength });
const content = fc.tuple(words(0, 12), unspaced(0, 8)).map((parts) => parts.join(' '));
const phrase = fc.oneof(words(1, 1), words(2, 4), unspaced(1, 3));
const query = fc.record({
  clauses: fc.array(fc.array(phrase, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 2 }),
  excluded: fc.array(phrase, { maxLength: 1 }),
  site: fc.constantFrom('', 'site:odd.example', '-site:even.example'),
});
/** Null deletes the page. */
const batch = fc.dictionary(fc.nat(80).map(String), fc.option(content, { freq: 3 }), { maxKeys: 12, size: 'max' });
const step = fc.record({ batch, query, writer: fc.nat(1) });

/** Two users of one index take turns to write, and the other one reads after each change. */
async function agreesWithScan(storage, runs: number) {
  const indexes = [await openSearchIndex(storage), await openSearchIndex(storage)];
  onTestFinished(async () => void (await Promise.all(indexes.map((index) => index.close()))));
  const agrees = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 50 }), async (steps) => {
    await indexes[0].clear();
    const model = new Map<number, string | null>();
    for (const [from, { batch, query, writer }] of steps.entries()) {
      const entries = Object.entries(batch).map(([id, text]) => [Number(id), text] as const);
      for (const [id, text] of entries) model.set(id, text);
      const upserts = entries.flatMap(([id, text]) => (text === null ? [] : pageOf(id, text)));
      const deletes = entries.flatMap(([id, text]) => (text === null ? id : []));
      await writePages(indexes[writer], upserts, { from, to: from + 1, deletes });

      const { clauses, excluded, site } = query;
      const wanted = [...model].filter(([id, text]) => {
        const has = (part: string) => text.includes(part);
        return text !== null && clauses.every((any) => any.some(has)) && !excluded.some(has) && (!site || id % 2);
      });
      const terms = clauses.map((any) => any.map((part) => `"${part}"`).join(' OR '));
      const parsed = parseQuery([...terms, ...excluded.map((part) => `-"${part}"`), site].join(' '));
      const { total, best } = await indexes[1 - writer].find(parsed, 100);
      expect([total, best.map(({ urlId }) => urlId).sort()]).toEqual([wanted.length, wanted.map(([id]) => id).sort()]);
      expect((await indexes[writer].find(parsed, 3)).best).toEqual(best.slice(0, 3));
    }
  });
  await fc.assert(agrees, propertyRuns(runs));
}

test('through changes, deletions and merges, a query finds what a scan of the pages does', async () => {
  await agreesWithScan(await sqliteStorage(), 6);
});

describeWith(['postgres'], 'in PostgreSQL', () => {
  test('a query finds what a scan of the pages does', async () => agreesWithScan(await postgresStorage(), 1));
});
