import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, scratch } from '../../support/cli.js';
import { anchors, page, serveSite, typed } from '../../support/site.js';

const script = (code) => typed('text/javascript', code);
const loads = (src) => `<script src="${src}"></script>`;
const CHAPTERS = Array.from({ length: 12 }, (_, n) => `ch${n}.html`);
const MENU = script(`var menu = ${JSON.stringify(CHAPTERS)};`);
const chaptersIn = (folder) =>
  Object.fromEntries(CHAPTERS.map((name) => [folder + name, page(name, `The text of chapter ${name}`)]));

async function crawledPaths(site, ...flags) {
  const result = await crawl(`${site.origin}/`, ...flags);
  expect(result.code, result.stderr).toBe(0);
  return { ...result, paths: (await result.pages()).map(({ url }) => url.replace(site.origin, '')).sort() };
}

function configured(settings) {
  const file = join(scratch(), 'dragline.json');
  writeFileSync(file, JSON.stringify(settings));
  return ['--config', file];
}

test.each(['/manual/', '/static/js/', '/static/'])('a menu two scripts away leads to pages in %s', async (folder) => {
  const site = await serveSite({
    '/': page('Home', anchors('/manual/')),
    '/manual/': page('Manual', loads('/static/js/app.js')),
    '/static/js/app.js': script('import "./menu.js";'),
    '/static/js/menu.js': MENU,
    ...chaptersIn(folder),
  });
  const { paths } = await crawledPaths(site);
  expect(paths).toEqual(['/', '/manual/', ...Object.keys(chaptersIn(folder))].sort());
  const probes = site.paths().length - paths.length - 2;
  expect(probes).toBeLessThanOrEqual(3);
});

test('a site that answers every path with its front page gives up the real chapters only', async () => {
  const front = page('Home', `${loads('/js/menu.js')}<script>tag.src = "more/extra.js"</script>`);
  const site = await serveSite({ '*': front, '/js/menu.js': MENU, ...chaptersIn('/js/') });
  const { paths } = await crawledPaths(site);
  expect(paths.filter((path) => path.includes('ch'))).toEqual(Object.keys(chaptersIn('/js/')).sort());
  expect(site.paths()).not.toContain('/more/more/extra.js');
});

test('wrong guesses are no broken links, and stop at the budget', async () => {
  const guesses = Array.from({ length: 300 }, (_, n) => `/gone${n}.html`);
  const site = await serveSite({
    '/': page('Home', `${anchors('/broken')}<script>x = ${JSON.stringify(guesses)}</script>`),
  });
  const { run } = await crawledPaths(site, ...configured({ scripts: { guessBudget: 5 } }));
  expect(JSON.parse((await run('status', '--json')).stdout).errors).toBe(1);
  const tried = site.paths().filter((path) => path.startsWith('/gone')).length;
  expect(tried).toBeGreaterThanOrEqual(5);
  expect(tried).toBeLessThan(100);
});

test.each([false, true])('ext-parse-js reads the named script alone, and indexes it if asked: %s', async (index) => {
  const site = await serveSite({
    '/': page('Home', loads('/js/tree_nodes.js') + loads('/js/other.js')),
    '/js/tree_nodes.js': script('// Albatross menu\nrow("Start", "../start.htm")'),
    '/js/other.js': script('row("Other", "../other.htm")'),
    '/start.htm': page('Start', 'Begin here'),
  });
  const scripts = {
    mode: 'ext-parse-js',
    fileIncludePattern: '.*/tree_nodes\\.js',
    outlinkPattern: '"([^"]*\\.htm)"',
    index,
  };
  const { paths, run } = await crawledPaths(site, ...configured({ scripts }));
  expect(paths).toContain('/start.htm');
  expect(site.paths()).not.toContain('/other.htm');
  const { hits } = JSON.parse((await run('search', 'albatross', '--json')).stdout);
  expect(hits.map(({ title }) => title)).toEqual(index ? ['// Albatross menu'] : []);
});

test('an invalid pattern stops the start-up and names the setting', async () => {
  const site = await serveSite({});
  const flags = configured({ scripts: { mode: 'ext-parse-js', outlinkPattern: '(' } });
  const { code, stderr } = await crawl(`${site.origin}/`, ...flags);
  expect([code, site.log]).toEqual([2, []]);
  expect(stderr).toContain('outlinkPattern');
});
