// A site whose pages differ, the ways in which it breaks, and what a crawl of it shows.
import { onTestFinished } from 'vitest';
import { openCrawl } from '../../../dist/index.js';
import { scratch } from '../../support/cli.js';
import { randomOf } from '../../support/random.js';
import { anchors, page, redirect, serveSite } from '../../support/site.js';

export function words(seed: number, count = 40) {
  const random = randomOf(seed);
  const word = () => Array.from({ length: 7 }, () => 'abcdefghiklmnoprstuw'[random(20)]).join('');
  return Array.from({ length: count }, word).join(' ');
}

export const FRAME = `<nav>${words(-1, 300)}</nav>`;
export const article = (n: number, more = '') =>
  page(`Article ${words(n, 1)}`, `${FRAME}<p>otter ${words(n)} ${more}</p>`);
export const pathsOf = (count: number, folder = '/') => Array.from({ length: count }, (_, n) => `${folder}p${n}`);

export function articles(count: number, folder = '/', first = 0) {
  const paths = pathsOf(count, folder);
  return {
    [folder]: page(`Front of ${folder}`, anchors(...paths)),
    ...Object.fromEntries(paths.map((path, n) => [path, article(first + n)])),
  };
}

export const OUTAGES = {
  maintenance: () => page('Maintenance', 'We are back at noon.'),
  'maintenance in the frame': ({ path }) => page('Wartung', `${FRAME}<p>${path} ist gleich wieder da.</p>`),
  challenge: ({ at }) => page('One moment', `<script>prove()</script><p>Ray ${at}</p>`),
  'PHP error': ({ path }) => `<b>Fatal error</b>: no database in /srv${path}.php on line ${path.length}`,
  'empty 200': () => ({ body: '' }),
  'empty 202': () => ({ status: 202 }),
  404: () => ({ status: 404 }),
  'soft 404': () => page('Page not found', 'Sorry, this page does not exist.'),
  403: () => ({ status: 403 }),
  noindex: ({ path }) => page(path, 'Staging', '<meta name="robots" content="noindex">'),
  '302 to one place': ({ path }) => redirect(302, `/closed?from=${encodeURIComponent(path)}`),
  '301 to one place': () => redirect(301, '/closed'),
};
export const CLOSED = page('Closed', 'Closed for works.');

export async function crawled(routes, settings = {}, folders = ['/']) {
  const site = await serveSite(routes);
  const dir = scratch();
  const seeds = folders.map((folder) => site.origin + folder);
  const crawl = await openCrawl({ dir, seeds, fast: true, retries: 0, ...settings });
  onTestFinished(() => crawl.close());
  const pathOf = ({ url }) => url.slice(site.origin.length);
  const run = async (options = {}) => {
    const stored = [];
    for await (const found of crawl.run(options)) stored.push(pathOf(found));
    return stored.sort();
  };
  await run();
  return {
    ...{ site, dir, crawl, run },
    answer: (paths: string[], route) =>
      Object.assign(site.routes, Object.fromEntries(paths.map((path) => [path, route]))),
    refresh: (options = {}) => run({ refresh: true, ...options }),
    hits: async (query: string) => (await crawl.search(query, { limit: 1000 })).hits.map(pathOf).sort(),
    held: async () => (await crawl.status()).heldDeletions,
    why: (path: string) => crawl.why(site.origin + path),
    texts: async () => {
      const texts = {};
      for await (const found of crawl.pages()) texts[pathOf(found)] = found.text;
      return texts;
    },
  };
}
