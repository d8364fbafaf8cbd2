// The index thread, as a crawl drives it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startIndexer } from '../../../dist/search/feed/indexer.js';
import { scratch } from '../../support/cli.js';
import { storedCrawl, urlOf } from './stored-crawl.js';

/** `body` is the source of a plugin's `sink` hook. It may `log` lines. */
async function withSink(body: string) {
  const folder = scratch();
  const [use, logFile] = [join(folder, 'plugin.mjs'), join(folder, 'log')];
  writeFileSync(
    use,
    `import { appendFileSync } from 'node:fs';
    const log = (line) => appendFileSync(${JSON.stringify(logFile)}, line + '\\n');
    export default () => ({ name: 'mine', sink() { ${body} } });`,
  );
  const crawl = await storedCrawl({ '/a': { text: 'a' }, '/b': { text: 'b' } }, { plugins: [{ use }] });
  const warnings = [];
  const indexer = startIndexer({
    location: crawl.storage.location,
    settings: crawl.settings,
    warn: (text) => warnings.push(text),
  });
  const log = () => (existsSync(logFile) ? readFileSync(logFile, 'utf8').trim().split('\n') : []);
  return { ...crawl, indexer, warnings, log, backlogs: () => crawl.indexes.backlogs(crawl.settings) };
}

test("a plugin's sink is fed during the crawl, may refuse pages, and is committed and closed", async () => {
  const { indexer, log, put, backlogs, indexes, settings, idOf } = await withSink(`return {
    async write({ upserts, deletes }) {
      for (const { id } of upserts) log('put ' + id);
      for (const { id } of deletes) log('delete ' + id);
      return upserts.filter(({ fields }) => fields.content === 'b').map(({ urlId }) => ({ urlId, reason: 'not b' }));
    },
    commit: async () => log('commit'),
    close: async () => log('close'),
  };`);
  await vi.waitFor(() => expect(log()).toContain(`put ${urlOf('/b')}`), 30_000);
  await put({ '/a': 404 });
  await indexer.finish();
  expect(log().slice(-3)).toEqual([`delete ${urlOf('/a')}`, 'commit', 'close']);
  expect(await backlogs()).toEqual([
    { name: 'embedded', backlog: 0, refused: 0, error: null },
    { name: 'mine', backlog: 0, refused: 1, error: null },
  ]);
  expect((await indexes.states(settings, await idOf('/b')))[1]).toEqual({
    name: 'mine',
    state: 'refused',
    reason: 'not b',
  });
});

test('a sink that cannot connect keeps its backlog, and the embedded index is filled all the same', async () => {
  const { indexer, warnings, backlogs } = await withSink("throw new Error('no database');");
  await indexer.finish();
  expect(warnings).toEqual(['The index "mine" cannot be filled for now: no database']);
  expect(await backlogs()).toMatchObject([{ backlog: 0 }, { backlog: 2, error: 'no database' }]);
});

test('a sink that never returns does not hold up an interruption', async () => {
  const { indexer, log, backlogs } = await withSink("return { write() { log('stuck'); for (;;); } };");
  await vi.waitFor(() => expect(log()).toEqual(['stuck']), 30_000);
  await indexer.finish(AbortSignal.timeout(10));
  expect(await backlogs()).toMatchObject([{ name: 'embedded' }, { name: 'mine', backlog: 2 }]);
});
