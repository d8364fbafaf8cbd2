import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { openStorage } from '../../../dist/storage/storage.js';
import { scratch, start } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

async function run(dir: string, options = {}) {
  const crawl = await openCrawl({ dir, sitemaps: false, ...options });
  try {
    for await (const _ of crawl.run());
    return await crawl.settings();
  } finally {
    await crawl.close();
  }
}

const leaf = ({ path }) => (path === '/robots.txt' ? undefined : page(path, `the page at ${path}`));
/** The most requests that a site had to answer at once. */
async function countingSite(address: string) {
  const load = { now: 0, most: 0 };
  const write = (response) => {
    load.most = Math.max(load.most, ++load.now);
    setTimeout(() => response.end(void load.now--), 60);
  };
  const routes = { '/': page('Home', anchors('1', '2', '3', '4')), '/robots.txt': { status: 404 }, '*': { write } };
  return Object.assign(await serveSite(routes, address), { load });
}

test('a later seed is fast where it redirects, and the first goes on with one connection past its page limit', async () => {
  const [theirs, mine] = [await countingSite('127.0.0.1'), await countingSite('127.0.0.2')];
  const old = await serveSite({ '/': redirect(301, `${mine.origin}/`) }, '127.0.0.3');
  const dir = scratch();
  await run(dir, { seeds: [theirs.origin], delay: 0.01, maxPages: 1 });
  await run(dir, { seeds: [old.origin], fast: true });
  expect([theirs.paths().length, mine.paths().length]).toEqual([5, 5]);
  expect(theirs.load.most).toBe(1);
  expect(mine.load.most).toBeGreaterThan(1);
});

test('robots rules, include and exclude keep to their seeds on one host', async () => {
  const home = page('Home', `${anchors('open', 'barred', 'private')}<a rel="nofollow" href="marked">m</a>`);
  const robots = typed('text/plain', 'User-agent: *\nDisallow: /*barred');
  const site = await serveSite({ '/robots.txt': robots, '/a/': home, '/b/': home, '/c/': home, '*': leaf });
  const dir = scratch();
  await run(dir, { seeds: [`${site.origin}/a/`], delay: 0, exclude: ['private'] });
  await run(dir, { seeds: [`${site.origin}/b/`], delay: 0, robots: false, nofollow: false, include: ['ed$'] });
  await run(dir, { seeds: [`${site.origin}/c/`], delay: 0 });
  expect(site.paths().sort()).toEqual(['/a/', '/a/open', '/b/', '/b/barred', '/b/marked', '/c/', '/c/open']);
});

test("one seed's open scope does not follow another seed's links or redirects, whichever came first", async () => {
  const far = await serveSite({ '/of-open': page('Far', anchors('/further')), '*': leaf }, '127.0.0.4');
  const closed = (address: string) =>
    serveSite(
      { '/': page('Closed', anchors(`${far.origin}/link`, '/hop')), '/hop': redirect(302, `${far.origin}/hop`) },
      address,
    );
  const [before, later] = [await closed('127.0.0.1'), await closed('127.0.0.2')];
  const open = await serveSite({ '/': page('Open', anchors(`${far.origin}/of-open`)) }, '127.0.0.3');
  const dir = scratch();
  await run(dir, { seeds: [before.origin], delay: 0 });
  await run(dir, { seeds: [open.origin], delay: 0, scope: 'any' });
  await run(dir, { seeds: [later.origin], delay: 0 });
  expect(later.paths()).toEqual(['/', '/hop']);
  expect(far.paths()).toEqual(['/of-open', '/further']);
});

test('the settings of format 1 are those of the seeds that the crawl had', async () => {
  const site = await serveSite({ '*': leaf });
  const [dir, first, second] = [scratch(), `${site.origin}/a/`, `${site.origin}/b/`];
  await run(dir, { seeds: [first], delay: 0 });
  const storage = await openStorage({ type: 'folder', dir });
  await storage.database.write(async (statements) => {
    await statements.run("DELETE FROM meta WHERE name IN ('seed-groups', 'seed-lists', 'setting-files')");
    await statements.run("UPDATE meta SET value = ? WHERE name = 'settings'", [
      '{"delay":0,"robots":false,"retries":1}',
    ]);
  });
  await storage.close();
  expect(await run(dir, { seeds: [second], delay: 0.01 })).toEqual({
    ...{ settings: { retries: 1, sitemaps: false }, files: {}, elsewhere: {} },
    seeds: [
      { seeds: [first], seedCount: 1, settings: { delay: 0, robots: false }, files: {} },
      { seeds: [second], seedCount: 1, settings: { delay: 0.01 }, files: {} },
    ],
  });
});

test('the command line shows what is stored without secrets, and clears it', async () => {
  const site = await serveSite({ '*': leaf });
  const cwd = scratch();
  const dragline = (...args: string[]) => start(args, { cwd }).done;
  const config = join(cwd, 'site.yaml');
  writeFileSync(config, 'exclude: [one, two]\ntimeout: 7\n');
  await run(join(cwd, 'crawl'), { config, seeds: [site.origin.replace('//', '//me:hunter2@')], fast: true });
  const shown = (await dragline('settings')).stdout;
  expect(shown).toMatch(/exclude\[1\] +two +\(from .*site\.yaml\)[\s\S]*The seed http.*\n +delay +0\n/);
  expect(shown).not.toContain('hunter2');

  const refused = await dragline('crawl');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("settings --clear 'credentials[0]'") });
  const cleared = await dragline('settings', '--json', '--clear', 'credentials[0]', 'exclude[0]', 'timeout', 'fast');
  const { settings, seeds } = JSON.parse(cleared.stdout);
  expect([settings, seeds[0].settings]).toEqual([{ exclude: ['two'], sitemaps: false }, {}]);
});

test('settings are cleared for one seed, and wrong names are refused', async () => {
  const site = await serveSite({ '*': leaf });
  const [dir, seeds] = [scratch(), [`${site.origin}/a/`, `${site.origin}/b/`]];
  await run(dir, { seeds, delay: 0 });
  const crawl = await openCrawl({ dir });
  await crawl.clearSettings(['all'], { seeds: [seeds[1]] });
  await expect(crawl.clearSettings(['exlude'])).rejects.toThrow('Did you mean "exclude"?');
  await expect(crawl.clearSettings(['exclude[3]'])).rejects.toThrow('has no exclude[3]');
  await expect(crawl.clearSettings(['solr'], { seeds })).rejects.toThrow('of the whole crawl');
  await expect(crawl.clearSettings(['delay'], { seeds: [site.origin] })).rejects.toThrow('is not a seed');
  expect((await crawl.settings()).seeds.map(({ settings }) => settings)).toEqual([{ delay: 0 }, {}]);
  await crawl.close();
});

test("links and a dry reparse go by the settings of the page's own seed", async () => {
  const body = page('Home', '<a rel="nofollow" href="marked">m</a>');
  const site = await serveSite({ '/a/': body, '/b/': body });
  const cwd = scratch();
  const [first, second] = [`${site.origin}/a/`, `${site.origin}/b/`];
  await run(join(cwd, 'crawl'), { seeds: [first, second], delay: 0 });
  writeFileSync(join(cwd, 'dragline.json'), JSON.stringify({ seeds: [first], nofollow: false }));
  const json = async (...args: string[]) => JSON.parse((await start([...args, '--json'], { cwd }).done).stdout);
  expect((await json('links', second, '--delay', '0')).links).toMatchObject([{ reason: 'nofollow' }]);
  const { changes } = await json('reparse', '--dry-run');
  expect(changes.filter(({ change }) => change === 'queued')).toMatchObject([{ url: `${first}marked` }]);
});
