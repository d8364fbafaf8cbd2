import { expect, onTestFinished, test, vi } from 'vitest';
import { openSearchIndex } from '../../../src/search/embedded/open-index.js';
import { parseQuery } from '../../../src/search/query.js';
import { postgresStorage, sqliteStorage } from '../../storage/postgres/databases.js';
import { describeWith } from '../../support/services.js';
import { pageOf, writePages } from './pages.js';

async function survivesInterruption(storage) {
  const index = await openSearchIndex(storage);
  onTestFinished(() => index.close());
  const found = async () => (await index.find(parseQuery('"be end"'), 10)).best.map(({ urlId }) => urlId).sort();
  const pages = [pageOf(1, `${'to be '.repeat(1_200_000)} end`), pageOf(2, 'be end')];
  await writePages(index, pages, { from: 0, to: 1, deletes: [] });
  // Losing half of its pages has the shard written anew.
  const merge = () => writePages(index, [], { from: 1, to: 2, deletes: [2] });

  const { store } = index;
  const apply = store.apply.bind(store);
  const spy = vi.spyOn(store, 'apply');
  const idAhead = () => spy.mock.calls[0][0].chunks[0].shardId;
  spy.mockImplementationOnce(apply).mockRejectedValueOnce(new Error('full'));
  await expect(merge()).rejects.toThrow('full');
  expect(await store.chunks(idAhead(), 0, 0)).toEqual([]);

  // As after a kill, nothing more is written.
  spy.mockClear().mockImplementationOnce(apply).mockRejectedValue(new Error('stopped'));
  await expect(merge()).rejects.toThrow('stopped');
  const shardId = idAhead();
  spy.mockRestore();
  expect([await store.chunks(shardId, 0, 0), await index.position('test'), await found()]).toMatchObject([
    [{}],
    1,
    [1, 2],
  ]);

  await merge();
  expect([await store.chunks(shardId, 0, 0), await index.position('test'), await found()]).toEqual([[], 2, [1]]);
}

test('a merge that stops half-way changes nothing, and it or the next clears its chunks away', async () => {
  await survivesInterruption(await sqliteStorage());
});

describeWith(['postgres'], 'in PostgreSQL', () => {
  test('a merge that stops half-way changes nothing', async () => survivesInterruption(await postgresStorage()));
});
