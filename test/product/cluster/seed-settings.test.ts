import { expect, test } from 'vitest';
import { describeWith } from '../../support/services.js';
import { anchors, page, redirect, serveSite, typed } from '../../support/site.js';
import { expectSuccess, gapsOf, newCluster, until } from './kit.js';

describeWith(['postgres'], 'seeds that join a running cluster', () => {
  test('bring their own settings, and cannot change those of the others', async () => {
    const routes = { '/robots.txt': typed('text/plain', 'User-agent: *\nDisallow: /barred'), '*': page('Leaf') };
    const home = { ...routes, '/': page('Home', anchors('/a', '/barred')) };
    const [mine, theirs] = [await serveSite(home, '127.0.8.1'), await serveSite(home, '127.0.8.2')];
    const old = await serveSite({ '/': redirect(301, `${theirs.origin}/`) }, '127.0.8.3');
    const cluster = newCluster();
    const flags = ['--no-sitemaps', '--no-index', '--watch'];
    const first = cluster.crawl(mine.origin, '--fast', '--no-robots', ...flags);
    await until(() => mine.paths().length === 3);
    expect((await cluster.crawl(mine.origin, '--insecure', ...flags).done).stderr).toContain('with other settings');

    const second = cluster.crawl(old.origin, ...flags);
    // An interruption drops a request that is under way, so both pages have to be committed.
    const stored = () => cluster.sql(`SELECT url FROM @url WHERE state = 'fetched' AND url LIKE '${theirs.origin}/%'`);
    await until(async () => (await stored()).length === 2);
    for (const { child } of [first, second]) child.kill('SIGINT');
    await Promise.all([first.done, second.done]);
    await expectSuccess(cluster.crawl());
    expect(theirs.paths()).toEqual(['/', '/a']);
    expect(Math.min(...gapsOf(theirs))).toBeGreaterThan(450);
  });
});
