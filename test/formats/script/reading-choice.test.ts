import { expect, test } from 'vitest';
import { ReadingChooser } from '../../../src/formats/script/reading-choice.js';

const SITE = 'http://example.com';
const pagesIn = (folder, count = 30) => Array.from({ length: count }, (_, n) => `${SITE}${folder}p${n}.html`);
const readingsOf = (count) => ['/page/', '/js/', '/'].map((folder) => pagesIn(folder, count));

/** A site with pages in one folder. `missing` answers for all else. */
function siteWith(folder, { known = [], missing = () => ({ status: 404 }), head = 200, offline = false } = {}) {
  const requests = [];
  const chooser = new ReadingChooser({
    lookUp: async (urls) => urls.map((url) => (known.includes(url) ? 'present' : 'unknown')),
    async request(url, method) {
      if (offline) return null;
      requests.push(`${method} ${url.replace(SITE, '')}`);
      if (method === 'HEAD' && head !== 200) return { status: head, body: Buffer.alloc(0) };
      const { status, text = '' } = pagesIn(folder).includes(url) ? { status: 200, text: 'A real page' } : missing(url);
      return { status, body: Buffer.from(method === 'HEAD' ? '' : text) };
    },
  });
  return { chooser, requests };
}

test('pages that the crawl knows settle it without a request', async () => {
  const { chooser, requests } = siteWith('/js/', { known: pagesIn('/js/').slice(0, 9) });
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn('/js/'));
  expect(requests).toEqual([]);
});

test('one known page may be chance', async () => {
  const { chooser } = siteWith('/js/', { known: [`${SITE}/page/p0.html`] });
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn('/js/'));
});

test.each([
  ['/page/', 2],
  ['/js/', 2],
  ['/', 3],
])('probes find pages in %s with %i requests', async (folder, count) => {
  const { chooser, requests } = siteWith(folder);
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn(folder));
  expect(requests).toHaveLength(count);
});

test('a single link costs a single probe', async () => {
  const { chooser, requests } = siteWith('/js/');
  expect(await chooser.choose(readingsOf(1))).toEqual(pagesIn('/js/', 1));
  expect(requests).toEqual(['HEAD /page/p0.html']);
});

test('a site that refuses HEAD is asked with GET from then on', async () => {
  const { chooser, requests } = siteWith('/js/', { head: 405 });
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn('/js/'));
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn('/js/'));
  expect(requests.filter((request) => request.startsWith('HEAD'))).toHaveLength(1);
});

test.each([
  ['its front page', () => ({ status: 200, text: 'Welcome' })],
  ['an apology that repeats the path', (url) => ({ status: 200, text: `No ${new URL(url).pathname} here` })],
  ['a redirect', () => ({ status: 302 })],
])('a site that answers everything with %s is seen through, and remembered', async (_, missing) => {
  const { chooser, requests } = siteWith('/js/', { missing });
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn('/js/'));
  requests.length = 0;
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn('/js/'));
  expect(requests).toEqual(['GET /page/p0.html', 'GET /js/p0.html']);
});

test('when no probe finds a page, it stops at six and leaves out what it knows to be missing', async () => {
  const { chooser, requests } = siteWith('/elsewhere/');
  expect(await chooser.choose(readingsOf())).toEqual(pagesIn('/page/').slice(2));
  expect(requests).toHaveLength(6);
});

test('without a network the likeliest reading stands', async () => {
  expect(await siteWith('/js/', { offline: true }).chooser.choose(readingsOf())).toEqual(pagesIn('/page/'));
});

test('a script that mixes bases has each of its folders read in its own way', async () => {
  const real = [...pagesIn('/page/guide/'), ...pagesIn('/js/topics/', 5), ...pagesIn('/legal/', 1)];
  const { chooser, requests } = siteWith('/none/', { missing: (url) => ({ status: real.includes(url) ? 200 : 404 }) });
  const readings = ['/page/', '/js/', '/'].map((base) => [
    ...pagesIn(`${base}guide/`),
    ...pagesIn(`${base}topics/`, 5),
    ...pagesIn(`${base}legal/`, 1),
  ]);
  expect(await chooser.choose(readings)).toEqual(real);
  expect(requests).toHaveLength(7);
});

test('a script with one base and many folders costs few requests', async () => {
  const { chooser, requests } = siteWith('/none/', {
    missing: (url) => ({ status: /page.f\d+.p/.test(url) ? 200 : 404 }),
  });
  const readings = ['/page/', '/js/'].map((base) =>
    Array.from({ length: 200 }, (_, n) => `${SITE}${base}f${n}/p.html`),
  );
  expect(await chooser.choose(readings)).toEqual(readings[0]);
  expect(requests).toHaveLength(8);
});
