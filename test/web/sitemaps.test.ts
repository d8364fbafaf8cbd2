import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { crawl } from '../support/cli.js';
import { page, serveSite, typed } from '../support/site.js';

const urlset = (...urls: string[]) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;

test('a sitemap of 50 MiB is read to its end, plain or packed', async () => {
  const filled = (url: string) => {
    const xml = urlset(url);
    return xml.replace('<url>', `${' '.repeat((50 << 20) - xml.length)}<url>`);
  };
  const site = await serveSite({
    '/': page('Root'),
    '/robots.txt': typed('text/plain', 'Sitemap: /map'),
    '/sitemap.xml': ({ origin }) => typed('text/xml', filled(`${origin}/a`)),
    '/map': ({ origin }) => typed('text/xml', gzipSync(filled(`${origin}/b`)), { 'content-encoding': 'gzip' }),
  });
  await crawl(site.origin);
  expect(site.paths().sort()).toEqual(['/', '/a', '/b', '/map']);
});
