import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fingerprintOf } from '../../../src/formats/url/fingerprint.js';
import { LinkGraph } from '../../../src/storage/graph/link-graph.js';
import { storedCrawl, urlOf } from '../../search/feed/stored-crawl.js';

const keyOf = (path: string) => fingerprintOf(urlOf(path));
const PAGES = {
  '/a': { text: 'a', links: { '/c': 'From A', '/b': 'B', '/a': 'Myself' } },
  '/b': { text: 'b', links: { '/c': 'From B' } },
};

function graphOf(storage) {
  const graph = new LinkGraph(storage);
  onTestFinished(() => graph.close());
  return graph;
}

test('gives sources and counts', async () => {
  const { storage, idOf } = await storedCrawl(PAGES);
  const graph = graphOf(storage);
  await graph.update();
  expect([...(await graph.sourcesOf([keyOf('/c'), keyOf('/a')], 1)).values()]).toEqual([[await idOf('/a')], []]);
  expect(await graph.countSources(keyOf('/c'))).toBe(2);
});

test("a page's newer links replace its older ones", async () => {
  const { storage, put } = await storedCrawl(PAGES);
  const graph = graphOf(storage);
  await graph.update();
  await put({ '/a': { text: 'a2', links: { '/c': 'C', '/d': 'D' } }, '/e': { text: 'e', links: { '/c': '' } } });
  await graph.update();
  expect(await Promise.all(['/b', '/c', '/d'].map((path) => graph.countSources(keyOf(path))))).toEqual([0, 3, 1]);
  expect((await graph.sourcesOf([keyOf('/b')], 5)).get(keyOf('/b'))).toEqual([]);
});

test('a damaged file is built again', async () => {
  const { storage, dir } = await storedCrawl(PAGES);
  const graph = graphOf(storage);
  await graph.update();
  await graph.close();
  writeFileSync(join(dir, 'graph.db'), 'x'.repeat(9000));
  expect(await graphOf(storage).countSources(keyOf('/c'))).toBe(2);
});
