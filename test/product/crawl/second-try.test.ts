import { expect, test } from 'vitest';
import { crawl } from '../../support/cli.js';
import { page, serveSite, typed } from '../../support/site.js';

test.each([
  ['a 404', { '/': undefined }],
  ['robots.txt', { '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /') }],
])('a seed that failed by %s is tried again by the same command', async (_, fault) => {
  const site = await serveSite({ '/': page('Root'), ...fault });
  const { code, run } = await crawl(site.origin);
  expect(code).toBe(1);
  Object.assign(site.routes, { '/': page('Root'), '/robots.txt': undefined });
  expect((await run('crawl', site.origin, '--delay', 0)).code).toBe(0);
});
