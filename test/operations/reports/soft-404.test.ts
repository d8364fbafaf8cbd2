import { expect, test } from 'vitest';
import { crawl, jsonLines } from '../../support/cli.js';
import { anchors, page, redirect, serveSite } from '../../support/site.js';

test('a link to a soft 404 is broken, and a guess or a probe that meets one is not', async () => {
  const lost = (head = '') => page('Page not found', 'Sorry, this page does not exist.', head);
  const site = await serveSite({
    '/': page('Root', `${anchors('/lost', '/moved', '/fine')}<script>const next = '/guessed.html';</script>`),
    '/fine': page('Fine', anchors('/lost')),
    '/moved': redirect(302, '/error'),
    '/error': lost('<meta name="robots" content="noindex">'),
    '/robots.txt': { status: 404 },
    '*': lost(),
  });
  const { run } = await crawl(site.origin);
  const at = (path: string) => site.origin + path;
  expect(site.paths()).toContain('/guessed.html');
  expect(jsonLines((await run('report', 'broken', '--json')).stdout)).toMatchObject([
    { url: at('/lost'), status: 200, reason: 'soft-404', referrers: [at('/'), at('/fine')] },
    { url: at('/error'), reason: 'soft-404', anchors: [{ referrer: at('/'), href: at('/moved') }] },
  ]);
});
