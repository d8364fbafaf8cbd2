import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dragline, scratch, start } from '../../support/cli.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';

test('a URL is fetched politely, each link gets a verdict, and nothing is stored', async () => {
  const site = await serveSite({
    '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /docs/private'),
    '/docs': redirect(301, '/docs/'),
    '/docs/': page('Home', `${anchors('a', 'private', 'draft', 'https://example.com/')}<iframe src="b"></iframe>`),
  });
  const cwd = scratch();
  const flags = ['--exclude', 'draft', '--delay', 0.2, '--user-agent', 'Tester'];
  const { stdout } = await start(['links', `${site.origin}/docs`, '--json', ...flags], { cwd }).done;
  expect(JSON.parse(stdout)).toMatchObject({
    url: `${site.origin}/docs/`,
    links: [
      { url: `${site.origin}/docs/a`, via: 'a', followed: true },
      { followed: false, reason: 'robots', detail: 'robots.txt line 2: Disallow: /docs/private' },
      { reason: 'exclude' },
      { reason: 'scope' },
      { via: 'iframe', followed: true },
    ],
  });
  expect(site.log.map(({ path }) => path)).toEqual(['/robots.txt', '/docs', '/docs/']);
  expect(site.log[2].at - site.log[1].at).toBeGreaterThan(190);
  expect(site.log[2].headers['user-agent']).toBe('Tester');
  expect(readdirSync(cwd)).toEqual([]);

  expect(await dragline('links', `${site.origin}/docs/private`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('line 2'),
  });
  expect(site.paths()).not.toContain('/docs/private');
});

test('a file is read against --base, as the type that --type gives', async () => {
  const file = join(scratch(), 'menu');
  writeFileSync(file, 'var items = ["guide/intro.html"];');
  const { stdout } = await dragline('links', file, '--base', 'https://example.com/menu', '--type', 'text/javascript');
  expect(stdout).toMatch(/try +script-auto +https:\/\/example\.com\/guide\/intro\.html/);
  const missing = await dragline('links', 'missing.html');
  expect(missing).toMatchObject({
    code: 2,
    stderr: 'dragline: cannot read the file missing.html: it does not exist\n',
  });
});

test('a URL is fetched with its credentials, which are not shown', async () => {
  const basic = `Basic ${btoa('ada:lace')}`;
  const site = await serveSite({
    '/': ({ headers }) => (headers.authorization === basic ? anchors('a') : { status: 401 }),
  });
  const { stdout } = await dragline('links', site.origin.replace('//', '//ada:lace@'), '--delay', 0);
  expect(stdout).toContain(`${site.origin}/a`);
  expect(stdout).not.toContain('lace');
});

test('a form log-in comes first, though robots.txt bars its page', async () => {
  const form = '<form method="post"><input name="user"><input type="password" name="pass"></form>';
  const site = await serveSite({
    '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /login'),
    '/login': ({ body }) => (body.includes('pass=lace') ? redirect(302, '/', { 'set-cookie': 'in=1' }) : form),
    '/': ({ headers }) => (headers.cookie === 'in=1' ? page('Inside', anchors('a')) : redirect(302, '/login')),
  });
  const config = join(scratch(), 'config.json');
  const login = { url: `${site.origin}/login`, fields: { user: 'ada', pass: 'lace' } };
  writeFileSync(config, JSON.stringify({ delay: 0, credentials: [{ origin: site.origin, login }] }));
  expect((await dragline('links', site.origin, '--config', config)).stdout).toContain(`${site.origin}/a`);
});

test("an index server's password is not needed", async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'page.html'), anchors('a'));
  const solr = `{ url: 'http://127.0.0.1:1/solr/docs', username: crawler, password: '\${UNSET_PASSWORD}' }`;
  writeFileSync(join(cwd, 'dragline.yaml'), `solr: ${solr}`);
  const result = await start(['links', 'page.html'], { cwd }).done;
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('1 to follow') });
});

test.each([
  [{ status: 503 }, 'robots.txt failed (HTTP 503)'],
  [typed('text/plain', 'User-agent: *\nCrawl-delay: 9999'), 'its Crawl-delay of 9999 s is over the limit'],
])('a site that a crawl would leave alone is left alone: %j', async (robots, message) => {
  const site = await serveSite({ '/robots.txt': robots, '/': page('Home') });
  expect(await dragline('links', site.origin)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(site.log.map(({ path }) => path)).toEqual(['/robots.txt']);
});
