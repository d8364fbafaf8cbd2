import { describe, expect, test } from 'vitest';
import { isSoft404 } from '../../../src/plugins/traps/soft-404.js';
import { page, serveSite } from '../../support/site.js';
import { configuredCrawl, links, words } from './kit.js';
import { ENDLESS, FINITE, type TrapSite } from './trap-sites.js';

/** Each site has an address of its own, so that they are crawled side by side. */
async function crawlAll(sites: Record<string, TrapSite>, settings: object) {
  const served = await Promise.all(
    Object.entries(sites).map(async ([name, site], i) => {
      let requests = 0;
      const answer = ({ path }: { path: string }) =>
        (!/^\/(robots.txt|sitemap.xml|llms.txt|enter)/.test(path) && requests++ < 2000 && site.answer(path)) ||
        undefined;
      return { name, ...site, server: await serveSite({ '*': answer }, `127.0.1.${i + 1}`) };
    }),
  );
  const seeds = served.map(({ server, start }) => server.origin + start);
  const crawl = configuredCrawl({ seeds, scope: 'host', index: { embedded: false }, ...settings });
  expect((await crawl.run()).code).toBe(0);
  const trapped = (await crawl.rows('--all')).filter(({ reason }) => reason === 'trap');
  return served.map(({ server, ...site }) => {
    const paths = server.paths().filter((path) => !path.startsWith('/enter'));
    const own = trapped.filter(({ url }) => url.startsWith(`${server.origin}/`));
    const missed = site.reaches.filter((wanted) => !paths.some((path) => path.includes(wanted)));
    return { ...site, requests: paths.length, missed, patterns: [...new Set(own.map(({ detail }) => detail))] };
  });
}

test('endless sites are cut off, each under one pattern, and their real pages are kept', async () => {
  for (const { name, requests, most, missed, pattern, patterns } of await crawlAll(ENDLESS, { threads: 1 })) {
    expect.soft(requests, name).toBeLessThanOrEqual(most ?? 0);
    expect.soft(missed, name).toEqual([]);
    expect.soft(patterns, name).toEqual([expect.stringMatching(`^${pattern} http`)]);
  }
});

test('they end on several threads too', async () => {
  for (const { name, requests, most, missed } of await crawlAll(ENDLESS, { threads: 3, hostConcurrency: 4 })) {
    expect.soft(requests, name).toBeLessThanOrEqual(4 * (most ?? 0));
    expect.soft(missed, name).toEqual([]);
  }
});

test('sites that only look endless are crawled whole', async () => {
  for (const { name, missed } of await crawlAll(FINITE, {})) expect.soft(missed, name).toEqual([]);
});

test('a chain keeps its count from run to run, and --no-traps takes up what was cut', async () => {
  const site = await serveSite({
    '*': ({ path }) => {
      const n = Number(/page=(\d+)/.exec(path)?.[1]);
      return n < 60 ? `No results. ${links(`?page=${n + 1}`)}` : undefined;
    },
  });
  const crawl = configuredCrawl({ seeds: [`${site.origin}/?page=0`] });
  for (const pages of [15, 25, 100]) await crawl.run('--max-pages', pages);
  expect(site.paths()).toHaveLength(27);
  await crawl.run('--no-traps');
  expect(site.paths()).toHaveLength(61);
});

describe('a refresh of a site that writes each response anew', () => {
  const shop = ENDLESS['filters in every combination and order'] as TrapSite;
  let responses = 0;
  const stamped = (body: string) => `${body}<!-- response ${responses++} -->`;

  test('goes no further into its filters', async () => {
    const site = await serveSite({
      '*': ({ path }) => (path.startsWith('/shop') ? stamped(shop.answer(path) as string) : undefined),
    });
    const crawl = configuredCrawl({ seeds: [`${site.origin}/shop`], scope: 'host' });
    await crawl.run('--threads', 1);
    const first = new Set(site.paths());
    // Each of several threads sees less, and so takes more for news.
    await crawl.run('--refresh', '--threads', 4, '--host-concurrency', 8);
    expect(site.paths().length).toBeGreaterThan(1.5 * first.size);
    expect(site.paths().filter((path) => !first.has(path))).toEqual([]);
  });

  test('takes up the URLs that were cut once another page links to them', async () => {
    let offers: string[] = [];
    const site = await serveSite({
      '/offers': () => page('Offers', words(1) + links(...offers.map((path) => path.replaceAll('&', '&amp;')))),
      // It is late in the order of a refresh, after pages that lead to the same URLs.
      '/shop?cloth=c': () => stamped(`${shop.answer('/shop?cloth=c')} ${links('/offers')}`),
      '*': ({ path }) =>
        path.startsWith('/shop') && !offers.includes(path) ? stamped(shop.answer(path) as string) : undefined,
    });
    const crawl = configuredCrawl({ seeds: [`${site.origin}/shop`], scope: 'host' });
    await crawl.run('--threads', 1);
    const cut = (await crawl.rows('--all')).filter(({ reason }) => reason === 'trap');
    offers = cut.map(({ url }) => url.slice(site.origin.length));
    await crawl.run('--refresh', '--threads', 4, '--host-concurrency', 8);
    expect(offers.length).toBeGreaterThan(50);
    expect(offers.filter((path) => !site.paths().includes(path))).toEqual([]);
  });

  test('follows a pager whose nofollow has gone', async () => {
    let rel = 'nofollow';
    const site = await serveSite({
      '/?page=1': () => stamped(`<main>${words(1)}</main><nav><a rel="${rel}" href="?page=2">Next</a></nav>`),
    });
    const crawl = configuredCrawl({ seeds: [`${site.origin}/?page=1`] });
    await crawl.run();
    expect(site.paths()).not.toContain('/?page=2');
    rel = 'next';
    await crawl.run('--refresh');
    expect(site.paths()).toContain('/?page=2');
  });

  test('follows a new link to the next page, though it stands in the frame', async () => {
    let last = 2;
    const site = await serveSite({
      '*': ({ path }) => {
        const n = Number(/page=(\d+)/.exec(path)?.[1]);
        const pager = `<nav>${n < last ? links(`?page=${n + 1}`) : ''}</nav>`;
        return n <= last ? stamped(`<main>${words(n)}</main>${pager}`) : undefined;
      },
    });
    const crawl = configuredCrawl({ seeds: [`${site.origin}/?page=1`] });
    await crawl.run();
    last = 3;
    await crawl.run('--refresh');
    expect(site.paths()).toContain('/?page=3');
  });
});

describe('soft 404s', () => {
  const judge = (title: string, text: string, path = '/a', heading = title) =>
    isSoft404(`http://example.com${path}`, { title, headings: [heading], text }, []);

  test.each([
    ['Page not found', words(1)],
    ['404 Not Found | Acme', 'Try the search.'],
    ['Acme – Error 404', words(1)],
    ['Oops! That page can’t be found.', words(1)],
    ['Seite nicht gefunden', 'Leider.'],
    ['Acme', 'Sorry, the page you requested could not be found.'],
    ['Not found', `The page you are looking for does not exist. ${words(1).repeat(5)}`],
  ])('%s is one', (title, text) => expect(judge(title, text)).toBe(true));

  test.each([
    ['How to fix 404 Not Found errors', words(1), '/a'],
    ['404 Not Found - HTTP', words(1), '/status/404'],
    ['404 Not Found', words(1).repeat(10), '/a'],
    ['Not found: a short history of lost things', words(1), '/a'],
    ['Page 404', 'Page 404', '/p/403'],
    ['404', 'Room 404 seats twelve.', '/rooms/404'],
    ['FileNotFoundException', 'Signals that the file was not found.', '/a'],
    ['Lost and found', 'Umbrellas', '/a'],
  ])('%s is none', (title, text, path) => expect(judge(title, text, path)).toBe(false));

  test('a list of errors that starts with 404 is none', () => {
    const document = { title: 'Errors | Acme', headings: ['Errors', '404 Not Found'], text: words(1) };
    expect(isSoft404('http://example.com/api/errors.html', document, [])).toBe(false);
    expect(isSoft404('http://example.com/api/old.html', document, [])).toBe(true);
  });

  test('stay out of the index, with no request to test for them', async () => {
    const site = await serveSite({
      '/': page('Home', links('/old', '/guide')),
      '/old': page('Page not found', `lighthouse ${links('/new')}`),
      '/guide': page('What a 404 error means', `lighthouse ${words(1)}`),
      '/new': page('New', words(2)),
    });
    const crawl = configuredCrawl({ seeds: [site.origin] });
    await crawl.run();
    const { hits } = JSON.parse((await crawl.command('search', 'lighthouse', '--json')).stdout);
    expect(hits.map(({ url }: { url: string }) => url)).toEqual([`${site.origin}/guide`]);
    expect(site.paths()).toEqual(['/', '/old', '/guide', '/new']);
  });
});
