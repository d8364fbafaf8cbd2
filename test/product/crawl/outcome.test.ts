// What a run came to, as a nightly job sees it.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { crawl, dragline, EXECUTABLE, jsonLines, scratch } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

const HERBS = ['mint', 'sage', 'dill', 'rue', 'thyme', 'basil', 'chive', 'tansy', 'sorrel'];
const herb = (name: string, more = '') => page(name, `<h1>${name}</h1><p>How to grow ${name} from seed. ${more}</p>`);
const index = (names: string[], head = '') => page('Herbs', anchors(...names.map((name) => `/${name}`)), head);
const herbSite = () =>
  serveSite({ '/': index(HERBS), ...Object.fromEntries(HERBS.map((name) => [`/${name}`, herb(name)])) });

/** Runs a hinted command through a shell, as printed. */
const paste = async (text: string, start: string) => {
  const [command] = new RegExp(`dragline ${start}.*`).exec(text) ?? expect.fail(`no hint "${start}" in ${text}`);
  const script = `dragline() { "${process.execPath}" "${EXECUTABLE}" "$@"; }; ${command}`;
  return (await promisify(execFile)('bash', ['-c', script], { cwd: scratch() })).stdout;
};

test('the summary, the status and the reports count the same changes, and a site that is down needs attention', async () => {
  const site = await herbSite();
  const { run } = await crawl(site.origin, '--retries', 0);
  const status = async () => JSON.parse((await run('status', '--json')).stdout);
  Object.assign(site.routes, {
    '/': index([...HERBS, 'anise', 'borage']),
    '/anise': herb('anise'),
    '/borage': herb('borage'),
    '/mint': herb('mint', 'Keep it in a pot.'),
    '/rue': undefined,
    '/dill': { status: 500 },
  });
  const changed = await run('crawl', '--refresh');
  expect(changed.code).toBe(0);
  const summary = '2 pages added, 2 pages changed, 1 page removed, 1 page not revisited.';
  expect(changed.stdout).toContain(summary);
  expect((await run('status')).stdout).toContain(summary);
  expect(jsonLines((await run('report', 'changes', '--json')).stdout)).toHaveLength(5);
  expect(changed.stdout).toContain('Problems: 2 with an HTTP error.');
  expect(await paste(changed.stdout, 'report problems')).toMatch(/\/dill .*\n.*\/rue .*\n\n2 problems/);

  site.close();
  const down = await run('crawl', '--refresh');
  expect(down.code).toBe(3);
  expect(down.stderr).toMatch(/URLs of 127.0.0.1 were out of reach: the connection was refused\.\n.*To try again/);
  expect(await status()).toMatchObject({
    complete: false,
    outcome: { label: 'Needs attention', needsAttention: true, notRevisited: 11, unreachableHosts: 1, changed: 0 },
  });

  await site.reopen();
  site.routes['/dill'] = herb('dill');
  expect((await run('crawl')).code).toBe(0);
  expect(await status()).toMatchObject({ complete: true, outcome: { label: 'Complete', concerns: [] } });
});

test('while a site is down, what its robots.txt barred stays barred and is no broken link', async () => {
  const site = await serveSite({
    '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /rue'),
    '/': index(['mint', 'rue']),
    '/mint': herb('mint'),
  });
  const { run } = await crawl(site.origin, '--retries', 0);
  site.close();
  expect((await run('crawl', '--refresh')).stderr).toContain('2 URLs of 127.0.0.1 were out of reach');
  expect((await run('report', 'broken', '--json')).stdout).toBe('');
  expect(JSON.parse((await run('status', '--json')).stdout)).toMatchObject({ pages: 2, skipped: { robots: 1 } });
});

test('held changes give 3 until they are accepted, and a limit gives 0', async () => {
  const site = await herbSite();
  const { run, code } = await crawl(site.origin, '--max-pages', 4);
  expect(code).toBe(0);
  expect((await run('status')).stdout).toMatch(/page limit reached; to go on: dragline crawl --max-pages \d+ --dir/);
  await run('crawl', '--max-pages', 100);
  for (const name of HERBS) site.routes[`/${name}`] = undefined;
  const held = await run('crawl', '--refresh');
  expect([held.code, held.stdout]).toEqual([3, expect.stringContaining('9 pages held')]);
  await run('index', '--accept-deletions');
  expect(JSON.parse((await run('status', '--json')).stdout).outcome).toMatchObject({
    removed: 9,
    needsAttention: false,
  });
});

test('each seed that failed is named with its cause, and the hinted command drops it and nothing else', async () => {
  const [site, closed] = [await herbSite(), await serveSite({}, '127.0.0.2')];
  closed.close();
  Object.assign(site.routes, { '/round': redirect(302, '/about'), '/about': redirect(302, '/round') });
  const dir = join(scratch(), "the $HOME's crawl");
  const run = (...args: string[]) => dragline(...args, '--dir', dir);
  const seeds = [site.origin, `${site.origin}/mnit?a=1&b=2`, closed.origin, `${site.origin}/round`];
  const { code, stderr } = await run('crawl', ...seeds, '--fast', '--retries', '0');
  expect(code).toBe(0);
  expect(stderr).toContain(`The seed ${seeds[1]} failed: page not found (HTTP 404).`);
  expect(stderr).toContain(`The seed ${closed.origin}/ failed: the connection was refused.`);
  expect(stderr).toContain(`The seed ${seeds[3]} failed: its redirects lead back to it.`);
  const { stdout } = await run('status');
  expect(stdout).toMatch(/^Crawl +finished with problems$/m);
  for (const hint of stdout.match(/dragline remove --seed.*/g)) await paste(hint, 'remove');
  const again = await run('crawl', '--json');
  expect([again.stderr, JSON.parse(again.stdout)]).toMatchObject(['', { pages: 10, outcome: { label: 'Complete' } }]);

  site.routes['/mnit?a=1&b=2'] = herb('mnit');
  expect(JSON.parse((await run('crawl', seeds[1], '--json')).stdout).pages).toBe(11);
  expect((await run('remove', '--seed', '/mint')).stderr).toContain('is no seed of this crawl');
  expect((await run('verify')).code).toBe(0);
});

test('a guess that fails is not out of reach, and a nofollow site gets the flag that helps', async () => {
  const site = await serveSite({
    '/': page('Herbs', `${anchors('/mint')}<script src="/menu.js"></script>`),
    '/menu.js': typed('text/javascript', 'const next = "/maybe/there.html";'),
    '/mint': herb('mint'),
    '/maybe/there.html': { status: 500 },
  });
  const { stdout, stderr, run } = await crawl(site.origin, '--retries', 0);
  expect(site.paths()).toContain('/maybe/there.html');
  expect(stdout + stderr).not.toMatch(/out of reach|Problems/);
  expect((await run('status')).stdout).toMatch(/^Crawl +complete$/m);

  site.routes['/'] = page('Herbs', anchors('/mint', 'mailto:a@example.com'), '<meta name="robots" content="nofollow">');
  expect((await crawl(site.origin)).stdout).toContain('--no-meta-robots follows its links');
});

test('a path is looked up on every crawled site, with or without its slash', async () => {
  const first = await serveSite({ '/': index(['mint']), '/mint': herb('mint') });
  const second = await serveSite(
    {
      '/docs/': page('Docs', anchors('sage.html', '/mint', 'lost', 'https://elsewhere.invalid/')),
      '/docs/sage.html': herb('sage'),
    },
    '127.0.0.2',
  );
  const { run } = await crawl(first.origin, `${second.origin}/docs/`);
  const why = async (text: string) => JSON.parse((await run('why', text, '--json')).stdout);
  for (const story of await Promise.all(['/docs/sage.html', 'docs/sage.html', 'sage.html'].map(why)))
    expect(story).toMatchObject({ url: `${second.origin}/docs/sage.html`, state: 'fetched' });
  expect(await why('mint')).toMatchObject({ url: `${first.origin}/mint`, similar: [`${second.origin}/mint`] });
  expect((await why('docs/lost')).summary).toBe('Gone: page not found (HTTP 404).');
  expect((await why('elsewhere.invalid')).summary).toBe('Skipped: this is another site.');
  expect((await why(`${second.origin}/mint`)).summary).toBe('Skipped: it is outside the folders that are crawled.');
  expect(await run('remove', '/mint')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Give the whole URL'),
  });
});

test('a run that fails says so afterwards, until one succeeds', async () => {
  const site = await herbSite();
  const form = page('Log in', '<form method="post"><input name="password" type="password"></form>');
  const logIn = ({ body }) => (body ? redirect(303, '/', { 'set-cookie': 'session=0123456789abcdef' }) : form);
  site.routes['/login'] = logIn;
  const config = join(scratch(), 'dragline.json');
  const login = { url: `${site.origin}/login`, fields: { password: 'parsley-1234' } };
  writeFileSync(config, JSON.stringify({ credentials: [{ origin: site.origin, login }] }));
  const { run } = await crawl(site.origin, '--config', config, '--retries', 0);
  const outcome = async () => JSON.parse((await run('status', '--json')).stdout).outcome;

  site.routes['/login'] = { status: 503 };
  expect((await run('crawl', '--refresh', '--config', config)).code).toBe(1);
  expect(await outcome()).toMatchObject({
    label: 'Failed',
    needsAttention: true,
    concerns: [{ kind: 'run', message: expect.stringMatching(/cannot log in .*HTTP 503/) }],
  });

  site.routes['/login'] = logIn;
  expect((await run('crawl', '--config', config)).code).toBe(0);
  expect(await outcome()).toMatchObject({ label: 'Complete', concerns: [] });
});
