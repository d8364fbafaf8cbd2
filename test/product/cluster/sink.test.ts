import { expect, test } from 'vitest';
import { newSolrCore } from '../../search/servers/servers.js';
import { describeWith } from '../../support/services.js';
import { page, redirect, serveSite } from '../../support/site.js';
import { expectSuccess, newCluster } from './kit.js';

describeWith(['postgres', 'solr'], 'a crawl on PostgreSQL into Solr', () => {
  test('sends anchor text through redirects, and withdraws it with its page', async () => {
    const site = await serveSite({
      '/': page('Home', '<a href="/old">Guide</a> <a href="/b">B</a>'),
      '/old': redirect(301, '/a'),
      '/a': page('A', 'text'),
      '/b': page('B', '<a href="/a">Manual</a>'),
    });
    const solr = await newSolrCore();
    const anchorsByTitle = async () =>
      Object.fromEntries((await solr.find()).map(({ title, anchor }) => [title, anchor]));
    const cluster = newCluster();
    await expectSuccess(cluster.crawl(site.origin, '--delay', 0, '--solr', solr.url, '--no-index'));
    expect(await anchorsByTitle()).toEqual({ Home: undefined, A: ['Guide', 'Manual'], B: ['B'] });
    site.routes['/b'] = { status: 410 };
    await expectSuccess(cluster.crawl('--refresh'));
    expect(await anchorsByTitle()).toEqual({ Home: undefined, A: ['Guide'] });
  });
});
