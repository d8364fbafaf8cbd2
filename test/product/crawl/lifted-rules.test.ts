import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStorage } from '../../../src/storage/storage.js';
import { writeMeta } from '../../../src/storage/store/reader.js';
import { crawl, scratch } from '../../support/cli.js';
import { type Asked, anchors, page, redirect, serveSite } from '../../support/site.js';

const unchanging = (title: string, body: string) => (asked: Asked) =>
  asked.headers['if-none-match'] ? { status: 304 } : { headers: { etag: '"1"' }, body: page(title, body) };

const PLUGIN = `import { own } from './list.mjs';
export default ({ options }) => {
  const bars = (url, way) => [...options, ...own].some((name) => url.endsWith('/' + way + '-' + name));
  return {
    name: 'rules of the house',
    normalizeUrl: (url) => (bars(url, 'normal') ? null : url),
    filterUrl: ({ url }) => !bars(url, 'url') || { reason: 'trap' },
    document(page) {
      for (const link of page.links) {
        if (bars(link.href, 'link')) link.skip = { reason: 'filter', detail: null };
        if (bars(link.href, 'own')) link.skip = { reason: 'house', detail: null };
        if (link.href === '/second' && (bars('/a-1', 'a') || page.document.title === 'Root'))
          link.skip = { reason: 'house', detail: null };
      }
    },
  };
};`;

test('what a plugin skipped returns when its options, its file or the plugin go, and no sooner', async () => {
  const folder = scratch();
  const [plugin, list, config] = ['plugin.mjs', 'list.mjs', 'config.json'].map((name) => join(folder, name));
  const configure = (...plugins: object[]) => writeFileSync(config, JSON.stringify({ plugins }));
  const group = (name: number) => ['link', 'normal', 'own', 'url'].map((way) => `/${way}-${name}`);
  const site = await serveSite({
    '/': unchanging(
      'Root',
      `${anchors(...[1, 2, 3].flatMap(group), '/second', '/inner', '/moved')}<a rel="nofollow" href="/never">x</a>`,
    ),
    '/inner': unchanging('Inner', anchors('/second')),
    '/moved': redirect(301, '/target/url-1'),
    '*': ({ path }) => page(path),
  });
  const fetched = () => {
    const paths = site.paths().sort();
    site.log.length = 0;
    return paths;
  };
  writeFileSync(plugin, PLUGIN);
  writeFileSync(list, 'export const own = [2];');
  configure({ use: plugin, options: [1, 3] });
  const { run } = await crawl(site.origin, '--config', config);
  expect(fetched()).toEqual(['/', '/inner', '/moved']);

  configure({ use: plugin, options: [3] });
  await run('crawl', '--config', config);
  expect(fetched()).toEqual([...group(1), '/second', '/target/url-1'].sort());
  writeFileSync(list, 'export const own = [];');
  await run('crawl', '--config', config);
  expect(fetched()).toEqual(group(2));
  configure();
  await run('crawl', '--config', config);
  expect(fetched()).toEqual(group(3));
});

test('what rules.followLinks skipped returns when that is lifted, and not with a wider scope', async () => {
  const other = await serveSite({ '/away': page('Away') }, '127.0.0.2');
  const site = await serveSite({ '/': unchanging('Root', anchors(`${other.origin}/away`)) });
  const config = join(scratch(), 'config.json');
  const configure = (scope: string, followLinks: string) =>
    writeFileSync(config, JSON.stringify({ scope, rules: { followLinks } }));
  configure('host', 'internal');
  const { run } = await crawl(site.origin, '--config', config);
  configure('any', 'internal');
  await run('crawl', '--config', config);
  expect(other.log).toEqual([]);
  expect((await run('why', `${other.origin}/away`)).stdout).toContain('rules.followLinks is internal');
  configure('any', 'all');
  await run('crawl', '--config', config);
  expect(other.paths()).toEqual(['/away']);
});

test('pages that a plugin failed are fetched again once it is mended', async () => {
  const plugin = join(scratch(), 'plugin.mjs');
  const giving = (value: string) =>
    writeFileSync(
      plugin,
      `export default () => ({ name: 'n', document(page) { page.document.fields.n = ${value}; } });`,
    );
  const site = await serveSite({ '/': unchanging('Walrus', '') });
  giving('3');
  const { run } = await crawl(site.origin, '--plugin', plugin);
  expect((await run('why', site.origin)).stdout).toContain(
    'fields.n: expected string or array of strings, received number',
  );
  giving('"3"');
  await run('crawl');
  expect(JSON.parse((await run('search', 'walrus', '--json')).stdout).total).toBe(1);
});

test('what format 1 found through a <link> that leads to no content is not requested again', async () => {
  const plugin = join(scratch(), 'plugin.mjs');
  const found = JSON.stringify(['/edit/Home', '/linked'].map((href) => ({ href, via: 'link' })));
  writeFileSync(plugin, `export default () => ({ name: 'all', extractLinks: () => ${found} });`);
  const head = '<link rel="edit" href="/edit/Home"><link rel="next" href="/next"><link rel="edit" href="/linked">';
  const site = await serveSite({
    '/': page('Home', '', head),
    '/next': page('Next', anchors('/linked')),
    '*': ({ path }) => page(path),
  });
  const { dir, run } = await crawl(site.origin, '--plugin', plugin, '--no-sitemaps');
  expect(site.paths()).toContain('/edit/Home');
  await run('settings', '--clear', 'plugins');
  const storage = await openStorage({ type: 'folder', dir });
  await writeMeta(storage.database, 'rules', { filters: '', identity: '' });
  await storage.close();
  site.log.length = 0;
  await run('crawl', '--refresh');
  await run('crawl', '--max-depth', 9);
  expect(site.paths().sort()).toEqual(['/', '/linked', '/next']);
});
