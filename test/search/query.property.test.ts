import fc from 'fast-check';
import { expect, test } from 'vitest';
import { propertyRuns } from '../support/property.js';
import { storedCrawl } from './feed/stored-crawl.js';

const SYNTAX = [
  ...'"*-()^:{}+,. \0\\\'§\ud800',
  'AND',
  'OR',
  'NOT',
  'NEAR(',
  'title:',
  'site:',
  'type:',
  'fox',
  '東',
  'é',
];

test('any input is a query', async () => {
  const { search } = await storedCrawl({ '/': { title: 'fox', text: 'the fox AND 東京 é' } });
  const piece = fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ unit: 'binary', maxLength: 3 }));
  const answers = fc.asyncProperty(fc.array(piece, { maxLength: 12 }), async (pieces) => {
    const { total, hits } = await search(pieces.join(''));
    expect(hits).toHaveLength(total);
  });
  await fc.assert(answers, propertyRuns(500));
  for (const long of ['a '.repeat(5000), '-site:a '.repeat(5000), `"${'a '.repeat(5000)}`, '東'.repeat(5000)]) {
    await expect(search(long)).resolves.toHaveProperty('total');
  }
});

test('every part of unspaced text finds it, and nothing else does', async () => {
  const text = '日日本語本日語語本';
  const { search } = await storedCrawl({ '/': { text } });
  const part = fc.string({ unit: fc.constantFrom(...'日本語'), minLength: 1, maxLength: 4 });
  const agrees = fc.asyncProperty(part, async (query) => {
    expect((await search(query)).total).toBe(text.includes(query) ? 1 : 0);
  });
  await fc.assert(agrees, propertyRuns(150));
});
