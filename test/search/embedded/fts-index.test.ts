import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FtsIndex } from '../../../src/search/embedded/fts-index.js';
import { parseQuery } from '../../../src/search/query.js';
import { scratch } from '../../support/cli.js';

const SPECIAL = { 10400: 'art the of state', 10401: 'state of the art', 10402: 'state art' };

const pageOf = (urlId: number) => ({
  urlId,
  url: `https://${urlId % 2 ? 'odd' : 'even'}.example/${urlId}`,
  mediaType: 'text/html',
  subcollections: [],
  title: urlId === 10_450 ? 'the of' : 'page',
  headings: '',
  body: SPECIAL[urlId] ?? 'of the rest',
});

test('in a large index, common words and filters still decide what matches, and count in a phrase', async () => {
  const index = new FtsIndex(join(scratch(), 'search.db'));
  onTestFinished(() => index.close());
  const upserts = Array.from({ length: 10_500 }, (_, id) => pageOf(id));
  await index.write({ stamp: 'test', from: 0, to: 1, upserts, deletes: [] });
  const find = async (text: string) => {
    const { total, best } = await index.find(parseQuery(text), 2);
    return [total, ...best.map(({ urlId }) => urlId)];
  };
  expect(await find('state of the art')).toEqual([2, 10_401, 10_400]);
  expect(await find('the art site:even.example')).toEqual([1, 10_400]);
  expect(await find('art -the')).toEqual([1, 10_402]);
  expect(await find('of the')).toEqual([10_499, 10_450, 0]);
  expect(await find('site:odd.example')).toEqual([5250, 1, 3]);
  expect(await find('the absent')).toEqual([0]);
});
