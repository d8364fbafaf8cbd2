import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../../src/storage/sqlite/driver.js';
import { crawl, dragline, scratch, start } from '../../support/cli.js';
import { page, serveSite, typed } from '../../support/site.js';

const SITE = 'http://127.0.0.1:1/';

function expectOneLine({ code, stderr }, exitCode, cause) {
  expect(stderr).toMatch(/^dragline: .*\n$/);
  expect(stderr).toContain(cause);
  expect(code).toBe(exitCode);
}

test.each([
  [['crawl', 'http://'], '"http://"'],
  [['crawl', 'ftp://127.0.0.1/'], 'ftp://127.0.0.1/'],
  [['crawl', '--seeds', 'absent.txt'], 'absent.txt'],
  [['crawl', SITE, '--max-page', '3'], '--max-pages'],
  [['crawl', SITE, '--max-pages', 'many'], '--max-pages'],
  [['crawl', SITE, '--scope', 'world'], 'prefix'],
  [['crawl', SITE, '--exclude', '*.pdf'], 'not a glob'],
  [['crawl', SITE, '--config', 'absent.yaml'], 'absent.yaml'],
  [['crawl', SITE, '--plugin', './absent.js'], 'absent.js'],
  [['crawl'], 'Give a URL'],
  [['crowl'], 'crawl'],
  [['url', 'nonsense'], '"nonsense"'],
])('%j is wrong usage, and leaves no folder', async (args, cause) => {
  const cwd = scratch();
  expectOneLine(await start(args, { cwd }).done, 2, cause);
  expect(existsSync(join(cwd, 'crawl'))).toBe(false);
});

test('a folder that cannot be written, or holds no crawl, is named', async () => {
  const file = join(scratch(), 'file');
  writeFileSync(file, '');
  expectOneLine(await dragline('crawl', SITE, '--dir', join(file, 'crawl')), 1, file);
  expectOneLine(await dragline('status', '--dir', scratch()), 1, 'There is no crawl');
});

test('a folder of a newer format, or with a damaged database, is refused', async () => {
  const { dir, run } = await crawl((await serveSite({ '/': page('Root') })).origin);
  const database = connect(join(dir, 'crawl.db'));
  database.pragma('user_version = 99');
  database.close();
  for (const command of ['crawl', 'status']) expectOneLine(await run(command), 1, 'format 99');
  writeFileSync(join(dir, 'crawl.db'), 'not a database'.repeat(100));
  expectOneLine(await run('status'), 1, 'damaged');
});

test.each([
  [{}, 'HTTP 404'],
  [{ '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /') }, 'robots.txt line 2'],
])('a crawl whose seed was never fetched fails, and says why', async (routes, cause) => {
  expectOneLine(await crawl((await serveSite(routes)).origin), 1, cause);
});

test('a seed list that is given as a seed is not taken for a host', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'sites.invalid'), SITE);
  expectOneLine(await start(['crawl', 'sites.invalid'], { cwd }).done, 2, '--seeds');
  expect(existsSync(join(cwd, 'crawl'))).toBe(false);
});

test('a bare host and port that speak plain HTTP get the URL to try', async () => {
  const { origin } = await serveSite({ '/': page('Root') });
  const { code, stderr } = await crawl(new URL(origin).host);
  expect(stderr).toContain(`try ${origin}/\n`);
  expect(code).toBe(1);
});

test('crawled text cannot steer the terminal', async () => {
  const steering = '\x1b[2J\x1b]0;title\x07\u009b31m';
  const site = await serveSite({ '/': typed('text/plain; charset=utf-8', `harmless ${steering} words`) });
  const { run } = await crawl(site.origin);
  for (const command of [['search', 'harmless'], ['search', 'harmless', '--json'], ['export']]) {
    const { stdout } = await run(...command);
    expect(stdout).toContain('harmless');
    expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  }
});

test('url describes one URL, or a pair', async () => {
  const one = JSON.parse((await dragline('url', 'https://WWW.Example.co.uk:8443/A?q#f', '--json')).stdout);
  expect(one).toMatchObject({ domain: 'example.co.uk', suffix: 'co.uk', page: 'https://www.example.co.uk:8443/A' });
  const { stdout } = await dragline('url', 'http://example.com/', 'http://www.example.com/home');
  expect(stdout).toMatch(/same domain +true\nrepresentative +http:\/\/example.com\/\n/);
});

test('a reason that no URL has is answered with those that the crawl has', async () => {
  const site = await serveSite({ '/': page('Home', '<a href="mailto:a@example.com">Write</a>') });
  const dir = scratch();
  await dragline('crawl', `${site.origin}/`, '--dir', dir, '--fast');
  const mistyped = await dragline('report', 'skipped', '--reason', 'protocl', '--dir', dir);
  expect(mistyped).toMatchObject({ code: 0, stderr: expect.stringContaining('This crawl has: protocol.') });
  const right = await dragline('report', 'skipped', '--reason', 'protocol', '--dir', dir);
  expect(right).toMatchObject({ stderr: '', stdout: expect.stringContaining('mailto:') });
});
