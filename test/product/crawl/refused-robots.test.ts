import { expect, test } from 'vitest';
import { openStorage } from '../../../src/storage/storage.js';
import { crawl } from '../../support/cli.js';
import { anchors, page, serveSite, typed } from '../../support/site.js';

test('a robots.txt that is now refused or replaced by a page keeps its rules for 30 days from its last reading', async () => {
  const site = await serveSite({
    '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /private'),
    '*': page('Any', anchors('/private')),
  });
  const { dir, run } = await crawl(site.origin);
  const passDays = async (days: number) => {
    const storage = await openStorage({ type: 'folder', dir });
    await storage.database.write((sql) =>
      sql.run('UPDATE robots SET fetched_at = fetched_at - ?', [days * 86_400_000]),
    );
    await storage.close();
  };
  site.routes['/robots.txt'] = { status: 403 };
  await passDays(29);
  expect((await run('crawl', '--refresh')).stderr).toContain('robots.txt answers HTTP 403, so its rules of');
  expect(site.paths()).not.toContain('/private');
  for (const standIn of [page('Back soon'), typed('text/plain', 'Fatal error: no database')]) {
    site.routes['/robots.txt'] = standIn;
    expect((await run('crawl', '--refresh')).stderr).toContain('robots.txt answers with another page, so its rules');
  }
  expect(site.paths()).not.toContain('/private');
  site.routes['/robots.txt'] = { status: 401 };
  expect((await run('why', `${site.origin}/private/unseen`)).stdout).toContain('Disallow: /private');
  expect((await run('links', site.origin, '--delay', 0)).stdout).toContain('skip: robots');
  await passDays(2);
  await run('crawl', '--refresh');
  expect(site.paths()).toContain('/private');
});
