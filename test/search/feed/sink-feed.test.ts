import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PageReader } from '../../../src/search/feed/page-reader.js';
import { SinkFeed } from '../../../src/search/feed/sink-feed.js';
import { AnchorIndex } from '../../../src/storage/graph/anchor-index.js';
import { storedCrawl, urlOf } from './stored-crawl.js';

/** A sink that is a Map, and a way to start its feed afresh, as a new process would. */
function memorySink({ storage, settings, dir }) {
  const [documents, sent] = [new Map(), []];
  const sink = {
    async write({ upserts, deletes }) {
      for (const { id, fields } of upserts) documents.set(id, fields);
      for (const { id } of deletes) documents.delete(id);
      sent.push(...upserts.map(({ id }) => new URL(id).pathname));
    },
  };
  function open(index = settings.index) {
    const anchors = new AnchorIndex(join(dir, 'anchors.db'), storage, index);
    onTestFinished(() => anchors.close());
    const target = { name: 'memory', sink, batchSize: 2, identity: null };
    return new SinkFeed(storage, target, new PageReader(storage, index, anchors), () => {});
  }
  return { open, takeSent: () => sent.splice(0).sort(), anchorsOf: (path) => documents.get(urlOf(path)).anchor };
}

test('anchor text ends up right, and only pages whose anchors changed go again', async () => {
  const crawl = await storedCrawl({ '/': { text: 'front', links: { '/a': 'First', '/b': 'B' } }, '/a': { text: 'a' } });
  const { open, takeSent, anchorsOf } = memorySink(crawl);
  const feed = open();
  await feed.catchUp({ final: false });
  await crawl.put({ '/b': { text: 'b', links: { '/a': 'Second' } }, '/c': { text: 'c', links: { '/a': 'FIRST' } } });
  await feed.catchUp({ final: false });
  await feed.catchUp({ final: true });
  expect([takeSent(), anchorsOf('/a')]).toEqual([
    ['/', '/a', '/a', '/b', '/c'],
    ['First', 'Second'],
  ]);

  await crawl.put({ '/b': { text: 'b changed', links: { '/a': 'Second' } } });
  await open().catchUp({ final: true });
  expect(takeSent()).toEqual(['/b']);

  await crawl.put({ '/b': 404, '/': { text: 'front changed' } });
  await open().catchUp({ final: true });
  expect([takeSent(), anchorsOf('/a')]).toEqual([['/', '/a'], ['FIRST']]);
});

test('a link gives its text to the page where its redirects land', async () => {
  const front = (text) => ({ '/': { text, links: { '/old': text, '/loop': 'Round' } } });
  const crawl = await storedCrawl({ ...front('Guide'), '/a': { text: 'a' }, '/b': { text: 'b' } });
  const { open, anchorsOf } = memorySink(crawl);
  const anchorsAfter = async (changes) => {
    await crawl.put(changes);
    await open().catchUp({ final: true });
    return ['/a', '/b'].map((path) => anchorsOf(path) ?? []);
  };
  expect(await anchorsAfter({ '/old': { redirect: '/hop' }, '/loop': { redirect: '/loop' } })).toEqual([[], []]);
  expect(await anchorsAfter({ '/hop': { redirect: '/a' } })).toEqual([['Guide'], []]);
  expect(await anchorsAfter(front('Manual'))).toEqual([['Manual'], []]);
  expect(await anchorsAfter({ '/hop': { redirect: '/b' } })).toEqual([[], ['Manual']]);
  expect(await anchorsAfter({ '/old': { text: 'back' } })).toEqual([[], []]);
});

test('anchors that were owed at a kill are sent later, even without the cache', async () => {
  const crawl = await storedCrawl({ '/a': { text: 'a' } });
  const { open, anchorsOf } = memorySink(crawl);
  await open().catchUp({ final: true });
  await crawl.put({ '/b': { text: 'b', links: { '/a': 'Late' } } });
  await open().catchUp({ final: false });
  for (const suffix of ['', '-wal', '-shm']) rmSync(join(crawl.dir, `anchors.db${suffix}`));
  await open().catchUp({ final: true });
  expect(anchorsOf('/a')).toEqual(['Late']);
});

test('other field settings have everything sent again', async () => {
  const crawl = await storedCrawl({
    '/a': { text: 'a' },
    '/b': { text: 'b', links: { '/a': 'Inside' } },
    'https://other.example/': { text: 'c', links: { '/a': 'Outside' } },
  });
  const { open, anchorsOf } = memorySink(crawl);
  await open().catchUp({ final: true });
  expect(anchorsOf('/a')).toEqual(['Inside', 'Outside']);
  await open({ ...crawl.settings.index, anchors: 'external', maxAnchorLength: 3 }).catchUp({ final: true });
  expect(anchorsOf('/a')).toEqual(['Out']);
});
