import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { openStorage } from '../../../dist/storage/storage.js';
import { dropSeeds } from '../../../dist/storage/store/seeds.js';
import { firstSeeds } from '../../../src/storage/queries/seeds.js';
import { dragline, scratch } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

/** A crawl folder. `night` runs it once, and returns the warnings. */
function folder() {
  const dir = scratch();
  const night = async (settings = {}, options = {}) => {
    const warnings: string[] = [];
    const crawl = await openCrawl({ dir, delay: 0, threads: 1, ...settings, onWarning: (text) => warnings.push(text) });
    for await (const _ of crawl.run(options));
    await crawl.close();
    return warnings.join('\n');
  };
  const open = async () => {
    const storage = await openStorage({ type: 'folder', dir }, { create: true });
    onTestFinished(() => storage.close());
    return storage;
  };
  return { dir, night, refresh: (settings = {}) => night(settings, { refresh: true }), open };
}

/** The paths asked for since the last call. */
function news(site) {
  const paths = site.paths().sort();
  site.log.length = 0;
  return paths;
}

const docs = () => ({
  '/docs/': page('Docs', anchors('/docs/a', '/blog/')),
  '/docs/a': page('A'),
  '/blog/': page('Blog'),
});
const parked = () => serveSite({ '/': page('For sale', anchors('/offer')), '/offer': page('Offer') }, '127.0.0.2');
const refreshTo = (url) =>
  page('Moved', '', `<meta name="robots" content="noindex"><meta http-equiv="refresh" content="0;url=${url}">`);

test('a folder without its slash is that folder, at first, on resume and after a maintenance page', async () => {
  const site = await serveSite({ ...docs(), '/docs': redirect(301, '/docs/') });
  const { night, refresh } = folder();
  await night({ seeds: [`${site.origin}/docs`], maxPages: 1 });
  await night({ maxPages: 100 });
  expect(news(site)).toEqual(['/docs', '/docs/', '/docs/a']);
  site.routes['/docs'] = page('Back soon', anchors('/blog/'));
  await refresh();
  await refresh();
  expect(news(site)).not.toContain('/blog/');
});

test('a folder whose server takes the slash off is still that folder', async () => {
  const site = await serveSite({ ...docs(), '/docs/': redirect(308, '/docs'), '/docs': docs()['/docs/'] });
  await folder().night({ seeds: [`${site.origin}/docs/`] });
  expect(news(site)).toEqual(['/docs', '/docs/', '/docs/a']);
});

test('a later seed brings back skipped links only once it has proved to be a page', async () => {
  const site = await serveSite({
    ...docs(),
    '/help': redirect(301, '/help/'),
    '/help/': page('Help'),
    '/about': page('About'),
  });
  const { night } = folder();
  await night({ seeds: [`${site.origin}/docs/`] });
  await night({ seeds: [`${site.origin}/help`] });
  expect(news(site)).toEqual(['/docs/', '/docs/a', '/help', '/help/']);
  await night({ seeds: [`${site.origin}/about`] });
  expect(news(site)).toEqual(['/about', '/blog/']);
});

test('a known seed that is away for two nights brings in no other host or folder', async () => {
  const [site, other] = [await serveSite({ ...docs(), '/start': redirect(301, '/docs/') }), await parked()];
  const { night, refresh } = folder();
  await night({ seeds: [`${site.origin}/start`] });
  Object.assign(site.routes, { '/start': redirect(307, '/blog/'), '/docs/': redirect(302, `${other.origin}/`) });
  expect(await refresh()).toContain(`redirects for now to ${other.origin}/`);
  await refresh();
  expect(news(other)).toEqual([]);
  expect(news(site)).not.toContain('/blog/');
});

test('nor does its refresh', async () => {
  const [site, other] = [await serveSite(docs()), await parked()];
  const { night, refresh } = folder();
  await night({ seeds: [`${site.origin}/docs/`] });
  site.routes['/docs/'] = refreshTo(`${other.origin}/`);
  await refresh();
  expect(other.log).toEqual([]);
});

test('the target of a move is a seed while the seed leads there', async () => {
  const [site, other] = [await serveSite(docs()), await parked()];
  const { night, refresh } = folder();
  await night({ seeds: [`${site.origin}/docs/`] });
  site.routes['/docs/'] = redirect(301, `${other.origin}/`);
  await refresh();
  expect(news(other)).toEqual(['/', '/offer']);
  Object.assign(site.routes, docs());
  await refresh();
  news(other);
  expect(await refresh()).toContain(`No seed redirects to ${other.origin}/ any more`);
  expect(news(other)).toEqual([]);
});

test.each([
  ['302', (url) => redirect(302, url)],
  ['refresh', refreshTo],
])('a site that a seed first reached by a %s comes back after a night without it', async (_, leadTo) => {
  const other = await parked();
  const site = await serveSite({ '/': leadTo(`${other.origin}/`) });
  const { night, refresh } = folder();
  await night({ seeds: [site.origin] });
  expect(news(other)).toEqual(['/', '/offer']);
  site.routes['/'] = page('Back soon');
  await refresh();
  news(other);
  site.routes['/'] = leadTo(`${other.origin}/`);
  await refresh();
  expect(news(other)).toEqual(['/', '/offer']);
});

test('a dropped seed takes its target along unless another leads there, and keeps its pages', async () => {
  const other = await parked();
  const site = await serveSite({
    ...docs(),
    '/one/': redirect(302, `${other.origin}/`),
    '/two/': redirect(302, `${other.origin}/`),
  });
  const [one, two, kept] = ['/one/', '/two/', '/docs/'].map((path) => site.origin + path);
  const { dir, night, refresh, open } = folder();
  await night({ seeds: [kept, one, two] });
  const { database, reader } = await open();
  const drop = (url) => database.write((statements) => dropSeeds(statements, [url]));
  expect(await drop(one)).toEqual([one]);
  expect((await drop(two)).sort()).toEqual([two, `${other.origin}/`]);
  for (const server of [site, other]) news(server);
  await refresh();
  expect([news(site), other.log]).toEqual([['/docs/', '/docs/a'], []]);
  expect(await firstSeeds(reader.database, 99)).toEqual([kept]);
  expect(await reader.counters()).toMatchObject({ seeds: 1, 'seeds:fetched': 1, documents: 4, 'index:in': 4 });
  expect((await dragline('verify', '--dir', dir)).code).toBe(0);
  await night({ seeds: [one] });
  expect(news(other)).toEqual(['/', '/offer']);
});

test('a file that a page in scope links on its host is in scope, also when the rules change', async () => {
  const other = await parked();
  const files = ['/files/a.PDF', '/files/b.docx?v=2', '/files/moved.pdf', '/files/gone.pdf', '/files/private.pdf'];
  const site = await serveSite({
    '/docs/': page('Docs', anchors(...files, '/docs/get', '/files/list', `${other.origin}/c.pdf`)),
    '/docs/get': redirect(302, '/files/got.xlsx'),
    '/files/a.PDF': page('Not a page in scope', anchors('/files/further.pdf')),
    '/files/moved.pdf': redirect(302, '/store/1234'),
    '/files/gone.pdf': redirect(302, '/'),
    '/sitemap.xml': ({ origin }) =>
      typed('text/xml', `<urlset><url><loc>${origin}/files/listed.pdf</loc></url></urlset>`),
  });
  const { night } = folder();
  await night({ seeds: [`${site.origin}/docs/`, `${other.origin}/own/`], exclude: ['private'], maxPages: 2 });
  await night({ exclude: ['private', 'nothing'], maxPages: 100 });
  const expected = ['/docs/', '/docs/get', ...files.slice(0, -1), '/files/got.xlsx', '/store/1234'];
  expect([news(site), news(other)]).toEqual([expected.sort(), ['/own/']]);
});

test('a seed that is deleted from the config file or its seed file stops being one, and no other does', async () => {
  const site = await serveSite({ '*': ({ path }) => (path.endsWith('/') ? page(path, anchors('more')) : undefined) });
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => `${site.origin}/${name}/`);
  const [config, seedFile] = ['dragline.json', 'seeds.txt'].map((name) => join(scratch(), name));
  const save = (seeds, lines) => {
    writeFileSync(config, JSON.stringify({ seeds, seedFile, sitemaps: false }));
    writeFileSync(seedFile, lines.join('\n'));
  };
  const { night, refresh, open } = folder();
  save([a], [b, c]);
  await night({ config, maxPages: 3 });
  await night({ seeds: [d], maxPages: 4 });
  save([], [c]);
  await night();
  const { reader } = await open();
  expect(await firstSeeds(reader.database, 99)).toEqual([a, b, c, d]);
  news(site);
  expect(await refresh({ config })).toContain(`No longer among the seeds of ${config}: `);
  expect(await firstSeeds(reader.database, 99)).toEqual([c, d]);
  expect(news(site)).toEqual(['/c/', '/c/more', '/d/', '/d/more']);
  expect((await reader.counters()).documents).toBe(4);
});

test('seeds that were stored without a history keep their scope, and count as known', async () => {
  const [target, other] = [await serveSite(docs(), '127.0.0.3'), await parked()];
  const site = await serveSite({
    '/go/': redirect(302, `${target.origin}/docs/`),
    '/wiki/Home': page('Home', anchors('Next')),
  });
  const { night, refresh, open } = folder();
  await night({ seeds: [`${site.origin}/go/`, `${site.origin}/wiki/Home`] });
  await (await open()).database.write(async (statements) => {
    await statements.run('UPDATE url SET notes = NULL');
    await statements.run('DELETE FROM seed WHERE named = 2');
    await statements.run("DELETE FROM counter WHERE name = 'seeds:positions'");
    await statements.run("DELETE FROM meta WHERE name = 'judged-seeds'");
  });
  for (const server of [site, target]) news(server);
  Object.assign(site.routes, { '/go/': redirect(302, `${other.origin}/`), '/wiki/Next': page('Next', anchors('New')) });
  await refresh();
  expect([news(site), news(target), other.log]).toEqual([
    ['/go/', '/wiki/Home', '/wiki/New', '/wiki/Next'],
    ['/docs/', '/docs/a'],
    [],
  ]);
});
