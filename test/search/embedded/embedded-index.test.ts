import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EmbeddedIndex } from '../../../src/search/embedded/embedded-index.js';
import { SqliteShardStore } from '../../../src/search/embedded/store/sqlite-store.js';
import { parseQuery } from '../../../src/search/query.js';
import { scratch } from '../../support/cli.js';
import { pageOf, writePages } from './pages.js';

function newIndex(path = join(scratch(), 'search.db')) {
  const store = new SqliteShardStore(path);
  const index = new EmbeddedIndex(store);
  onTestFinished(() => index.close());
  const write = async (upserts, deletes = []) => {
    const from = await index.position('test');
    await writePages(index, upserts, { from, to: from + 1, deletes });
  };
  const ids = async (text: string, limit = 100) =>
    (await index.find(parseQuery(text), limit)).best.map(({ urlId }) => urlId);
  return { path, store, index, write, ids };
}

test('every match is scored, however many there are and wherever the best stands', async () => {
  const { index, write, ids } = newIndex();
  const special = { 10400: 'art the of state', 10401: 'state of the art', 11990: 'rest rest rest' };
  for (let first = 0; first < 12_000; first += 2000) {
    await write(Array.from({ length: 2000 }, (_, i) => pageOf(first + i, special[first + i] ?? 'of the rest')));
  }
  expect(await index.find(parseQuery('rest'), 1)).toMatchObject({ total: 11_998, best: [{ urlId: 11_990 }] });
  expect(await ids('state of the art')).toEqual([10_401, 10_400]);
  expect(await ids('the art site:even.example')).toEqual([10_400]);
  expect(await ids('site:odd.example', 2)).toEqual([1, 3]);
});

test('a wide prefix stands for its commonest words, and the result says so', async () => {
  const { index, write } = newIndex();
  const rare = Array.from({ length: 45_000 }, (_, i) => `w${i}`).join(' ');
  await write([pageOf(1, rare), pageOf(2, 'wz'), pageOf(3, 'wz'), pageOf(4, 'wy')]);
  expect(await index.find(parseQuery('w*'), 10)).toMatchObject({ total: 3, narrowed: ['w*'] });
  expect(await index.find(parseQuery('w4*'), 10)).toMatchObject({ total: 1, narrowed: [] });
});

test('a phrase is answered however common its words, many are refused, and a query that is aborted stops', async () => {
  const { index, write, ids } = newIndex();
  await write([pageOf(1, 'to be '.repeat(300_000)), pageOf(2, 'To be, or not to be'), pageOf(3, 'or not to be')]);
  expect([await ids('"to be or not to be"'), await ids('to be or not to be')]).toEqual([[2], [2, 3, 1]]);
  expect(await ids(`"${'to be '.repeat(40)}"`)).toEqual([1]);
  const long = parseQuery('"to be to" '.repeat(32));
  await expect(index.find(long, 1)).rejects.toThrow('too many phrases');
  const stop = new AbortController();
  setImmediate(() => stop.abort(new Error('left')));
  await expect(index.find(long, 1, stop.signal)).rejects.toThrow('left');
});

test('a merge keeps every position of a shard that it reads in many pieces', async () => {
  const { store, write, ids } = newIndex();
  const rare = Array.from({ length: 100_000 }, (_, i) => `w${i}`).join(' ');
  const long = `${'to be '.repeat(300_000)} end`;
  await write([pageOf(1, long), pageOf(2, long), pageOf(3, rare), pageOf(4, `zeal ${rare}`)]);
  await write([], [1, 3]);
  expect(await store.shards()).toMatchObject([{ pageCount: 2, deleted: null }]);
  const found = await Promise.all(
    ['"be end"', '"zeal w0"', '"w54321 w54322"', '"w99998 w99999"'].map((text) => ids(text)),
  );
  expect(found).toEqual([[2], [4], [4], [4]]);
});

test('a query starts again when another writer merges its shards away', async () => {
  const writer = newIndex();
  for (let id = 0; id < 11; id++) await writer.write([pageOf(id, 'word')]);
  const reader = newIndex(writer.path);
  const chunks = reader.store.chunks.bind(reader.store);
  let merging: Promise<void> | undefined;
  reader.store.chunks = async (...range) => {
    merging ??= writer.write([pageOf(11, 'word')]);
    await merging;
    return chunks(...range);
  };
  expect(await reader.ids('word')).toHaveLength(12);
  expect(await writer.store.shards()).toHaveLength(1);
});
