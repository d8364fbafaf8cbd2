import { spawnSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { configuredCrawl } from '../../product/web/kit.js';
import { scratch, start } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';

const inRepository = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const TYPED = inRepository('test/fixtures/plugin/typed.mts');

test('a TypeScript plugin passes the type checker with the exported types', () => {
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node'.split(' ');
  const compiler = inRepository('node_modules/typescript/bin/tsc');
  const result = spawnSync(process.execPath, [compiler, ...flags, TYPED], { cwd: inRepository(''), encoding: 'utf8' });
  expect(result).toMatchObject({ stdout: '', status: 0 });
});

test('a TypeScript plugin loads where Node can run it, and elsewhere the error says what to do', async () => {
  const cwd = scratch();
  copyFileSync(TYPED, join(cwd, 'typed.mts'));
  writeFileSync(join(cwd, 'page.html'), page('Raw'));
  writeFileSync(join(cwd, 'dragline.yaml'), 'plugins: [{ use: typed.mts, options: { title: Typed } }]');
  const expected = process.features.typescript
    ? { code: 0, stdout: expect.stringContaining('Typed') }
    : { code: 2, stderr: expect.stringMatching(/typed\.mts: .*Compile it to JavaScript/) };
  expect(await start(['links', 'page.html', '--json'], { cwd }).done).toMatchObject(expected);
});

test('options arrive as written, from the file and from the stored settings', async () => {
  const site = await serveSite({ '/': page('Home', anchors('/next')), '/next': page('Next') });
  const use = join(scratch(), 'echo.mjs');
  writeFileSync(
    use,
    `export default ({ options }) => ({ name: 'echo',
      beforeRequest: ({ headers }) => headers.push(['X-Options', JSON.stringify(options) ?? 'none']) });`,
  );
  const options = { a: null, list: [null, 1, { b: null }], $schema: 'kept', no: 'no', two: '2', empty: {} };
  const plugins = [{ use, options }, { use, options: null }, { use }];
  const { run, command } = configuredCrawl({ seeds: [site.origin], plugins, threads: 1 });
  await run('--max-pages', 1);
  await command('crawl', '--max-pages', '2');
  expect(site.paths()).toEqual(['/', '/next']);
  const sent = new Set(site.log.map(({ headers }) => headers['x-options']));
  expect([...sent]).toEqual([`${JSON.stringify(options)}, null, none`]);
});

test('what a built-in plugin skipped is fetched once it is switched off', async () => {
  const site = await serveSite({
    '/': page('Home', anchors('/behind', '/photo.png'), '<meta name="robots" content="nofollow">'),
    '*': ({ path }) => page(path),
  });
  const { run, config } = configuredCrawl({ seeds: [site.origin] });
  await run();
  expect(site.paths()).toEqual(['/']);
  writeFileSync(config, JSON.stringify({ seeds: [site.origin], delay: 0, disabledPlugins: ['robots-tags', 'media'] }));
  await run();
  expect(site.paths().sort()).toEqual(['/', '/behind', '/photo.png']);
});
