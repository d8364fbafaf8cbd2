import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { scratch } from '../../support/cli.js';
import { anchors, page, serveSite } from '../../support/site.js';

test('a watching run holds deletions that come a few at a time', async () => {
  const paths = Array.from({ length: 30 }, (_, n) => `/p${n}`);
  // The root's visits stand in for the passes: 15 pages go after the first, and 15 more after the second.
  const site = await serveSite({
    '/': ({ count }) => page('Root', `${count} ${anchors(...paths)}`),
    '*': ({ path, count }) => (paths.includes(path) && count <= 1 + (paths.indexOf(path) % 2) ? page(path) : undefined),
  });
  const plugin = join(scratch(), 'eager.mjs');
  writeFileSync(plugin, "export default () => ({ name: 'eager', schedule: () => 0.001 });");
  const crawl = await openCrawl({ dir: scratch(), seeds: [site.origin], fast: true, plugins: [{ use: plugin }] });
  for await (const { text } of crawl.run({ watch: true })) if (Number.parseInt(text, 10) >= 4) break;
  expect(await crawl.status()).toMatchObject({ heldDeletions: 30, indexed: 31 });
  await crawl.close();
});
