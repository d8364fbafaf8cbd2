import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/cli.js';
import { describeWith } from '../../support/services.js';
import { anchors, page, redirect, serveSite } from '../../support/site.js';
import { expectSuccess, newCluster } from './kit.js';

describeWith(['postgres'], 'the seeds of a cluster', () => {
  test('take their scope from their answers, and follow the config file', async () => {
    const site = await serveSite({
      '/docs': redirect(301, '/docs/'),
      '/docs/': page('Docs', anchors('/blog/post', '/a.pdf')),
      '/blog/about': page('About'),
      '/blog/post': page('Post'),
    });
    const cluster = newCluster();
    const config = join(scratch(), 'dragline.json');
    const crawlWith = async (path: string, ...flags: string[]) => {
      site.log.length = 0;
      writeFileSync(config, JSON.stringify({ seeds: [site.origin + path], delay: 0, sitemaps: false }));
      await expectSuccess(cluster.crawl('--config', config, ...flags));
      return site.paths().sort();
    };
    expect(await crawlWith('/docs')).toEqual(['/a.pdf', '/docs', '/docs/']);
    expect(await crawlWith('/blog/about', '--refresh')).toEqual(['/blog/about', '/blog/post']);
  });
});
