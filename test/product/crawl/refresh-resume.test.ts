import { expect, test, vi } from 'vitest';
import { crawl, start } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';

test('a refresh that was cut short goes on where it stopped, and the next starts anew', async () => {
  const site = await serveSite({
    '/': page('Root', anchors('/a', '/b', '/stuck')),
    '/a': page('A'),
    '/b': page('B'),
    '/stuck': ({ count }) => (count === 2 ? { write() {} } : page('Stuck')),
  });
  const { run, dir } = await crawl(site.origin);
  const { child, done } = start(['crawl', '--refresh', '--dir', dir]);
  await vi.waitUntil(() => site.counts.get('/stuck') === 2, { timeout: 60_000 });
  child.kill('SIGINT');
  await done;
  await run('crawl', '--refresh');
  expect([site.counts.get('/'), site.counts.get('/stuck')]).toEqual([2, 3]);
  await run('crawl', '--refresh');
  expect(site.counts.get('/')).toBe(3);
});
