import { expect, onTestFinished, test } from 'vitest';
import { openSearchIndex } from '../../../src/search/embedded/open-index.js';
import { SearchFeed } from '../../../src/search/feed/search-feed.js';
import { storedCrawl } from './stored-crawl.js';

/** The sizes of the batches of one catching up, during whose first batch a page comes in. */
async function batchesOf(pages, final: boolean) {
  const { storage, settings, put } = await storedCrawl(pages);
  const index = await openSearchIndex(storage);
  const newDraft = index.draft.bind(index);
  const batches = [];
  index.draft = () => {
    const { add, write } = newDraft();
    return {
      add,
      async write(batch) {
        if (batches.length === 0) await put({ late: { text: 'late' } });
        await write(batch);
      },
    };
  };
  const feed = new SearchFeed(storage, index, settings.index);
  onTestFinished(() => feed.close());
  await feed.catchUp({ final, onProgress: (changes) => batches.push(changes) });
  return batches;
}

const small = { a: { text: 'one' }, b: { text: 'two' } };

test('leaves what comes in during a batch for the next, while the crawl goes on', async () => {
  expect(await batchesOf(small, false)).toEqual([2]);
});

test('leaves nothing at the end of a crawl', async () => {
  expect(await batchesOf(small, true)).toEqual([2, 1]);
});

test('goes on at once after a full batch', async () => {
  expect(await batchesOf({ large: { text: 'word '.repeat(2_100_000) }, ...small }, false)).toEqual([1, 3]);
});
