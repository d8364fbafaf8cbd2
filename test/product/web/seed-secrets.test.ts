import { expect, test } from 'vitest';
import { dragline, scratch, start } from '../../support/cli.js';
import { type Asked, page, redirect, serveSite } from '../../support/site.js';
import { everyByte, links, words } from './kit.js';

test("a seed's token reaches its site, also after a resume, and no file or output", async () => {
  const token = 'qu3ry%2Bs3cret';
  const other = await serveSite({ '*': page('Other', words(1)) });
  const answer = ({ path }: Asked) => {
    const [name, query] = path.split('?');
    if (query !== `access_token=${token}`) return { status: 401 };
    if (name === '/start') return redirect(302, `/?${query}`);
    const menu = links(`/a?${query}`, `/b?${query}`, `${other.origin}/?${query}`);
    return page(path, `walrus ${words(name.charCodeAt(1) || 0)} ${decodeURIComponent(path)} ${menu}`);
  };
  const site = await serveSite({ '/robots.txt': { status: 404 }, '/sitemap.xml': { status: 404 }, '*': answer });
  const seed = `${site.origin}/start?access_token=${token}`;
  const dir = scratch();
  const resume = ['crawl', '--dir', dir, '--max-pages', 9];
  const env = { DRAGLINE_CREDENTIALS_0_QUERY_ACCESS_TOKEN: token };
  const runs = [
    await dragline('crawl', seed, '--dir', dir, '--delay', 0, '--scope', 'host', '--max-pages', 1),
    await dragline(...resume),
    await start(resume, { env }).done,
    ...(await Promise.all([
      dragline('search', 'walrus', '--json', '--dir', dir),
      dragline('why', seed, '--dir', dir),
      dragline('export', '--format', 'jsonl', '--all', '--dir', dir),
      dragline('why', 'ada:s3cret@example.com/', '--dir', dir),
      dragline('links', 'ada:s3cret@example.com/'),
    ])),
  ];
  expect(runs[1]).toMatchObject({ code: 2, stderr: expect.stringContaining(Object.keys(env)[0]) });
  expect(JSON.parse(runs[3].stdout).total).toBe(3);
  expect(runs[4].stdout).toContain(`Redirects to ${site.origin}/?access_token=REDACTED`);
  expect(other.paths()).toEqual(['/?access_token=REDACTED']);
  expect(everyByte(dir) + JSON.stringify(runs)).not.toContain('s3cret');
});
