import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { dragline, scratch } from '../../support/cli.js';
import { describeWith } from '../../support/services.js';
import { serveSite, typed } from '../../support/site.js';
import { newSolrCore } from './servers.js';

const EXAMPLE = fileURLToPath(new URL('../../../examples/nutch-help-site', import.meta.url));

function fileAt({ path }) {
  const file = `${EXAMPLE}/site${path === '/' ? '/index.html' : path}`;
  return existsSync(file)
    ? typed(path.endsWith('.js') ? 'text/javascript' : 'text/html', readFileSync(file))
    : undefined;
}

describeWith('solr', 'examples/nutch-help-site', () => {
  test('every page of the menu can be found in Solr, and the script cannot', async () => {
    const [site, core] = [await serveSite({ '*': fileAt }), await newSolrCore()];
    const flags = ['--nutch-conf', `${EXAMPLE}/conf`, '--solr', core.url, '--dir', scratch()];
    expect((await dragline('crawl', `${site.origin}/`, ...flags)).code).toBe(0);
    const found = async (query) => (await core.find(query)).map(({ id }) => new URL(id).pathname).sort();
    expect(await found('product:tern')).toEqual([
      '/',
      '/products/anemometer.html',
      '/products/rain-gauge.html',
      '/setup/mounting.html',
      '/setup/pairing.htm',
      '/troubleshooting/no-signal.html',
      '/welcome.html',
    ]);
    expect(site.paths()).toContain('/js/tree_nodes.js');
    expect(await found('TREE_NODES')).toEqual([]);
    expect(await found('funnel')).toEqual(['/products/rain-gauge.html']);
    expect(await found('subcollection:setup')).toEqual(['/setup/mounting.html', '/setup/pairing.htm']);
  });
});

test('a crawl lists the Nutch settings that have no effect, and a search does not', async () => {
  const site = await serveSite({ '*': fileAt });
  const flags = ['--nutch-conf', `${EXAMPLE}/conf`, '-D', 'one=1', '-D', 'two=2', '--dir', scratch()];
  const crawled = await dragline('crawl', `${site.origin}/`, ...flags);
  expect(crawled.stderr).toContain('one, two: there is no such setting here');
  expect(await dragline('search', 'funnel', ...flags)).toMatchObject({
    stdout: expect.stringContaining('rain-gauge'),
    stderr: '',
  });
});
