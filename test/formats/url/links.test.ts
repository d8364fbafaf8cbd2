import { expect, test } from 'vitest';
import { createUrlResolver } from '../../../src/formats/url/resolve.js';
import { parseSeedUrl } from '../../../src/formats/url/seed-url.js';
import { stripSessionIds } from '../../../src/formats/url/session-ids.js';

const SITE = 'https://example.com';

test.each([
  ['../../../a/B.html#x', `${SITE}/a/B.html`],
  ['?p=2', `${SITE}/jobs/list.aspx?p=2`],
  ['#top', `${SITE}/jobs/list.aspx?p=1`],
  ['..\\b\\y%5C.html', `${SITE}/b/y%5C.html`],
  [' /docs\n/intro ', `${SITE}/docs/intro`],
  ['/item//9/', `${SITE}/item//9/`],
  ['//faß.example', 'https://xn--fa-hia.example/'],
  ['http://[broken', null],
])('the link %j resolves to %j', (href, expected) => {
  expect(createUrlResolver(`${SITE}/jobs/list.aspx?p=1#list`)(href)).toBe(expected);
});

test.each([
  ['windows-1252', '/é?q=é€ x#é', '/%C3%A9?q=%E9%80%20x'],
  ['latin1', '/?q=я\n ', '/?q=%26%231103%3B'],
  ['Shift_JIS', '/??q=日本', '/??q=%93%FA%96{'],
  ['utf-16le', '/?q=é', '/?q=%C3%A9'],
  ['no-such-charset', '/?q=é', '/?q=%C3%A9'],
  ['windows-1252', '/a#?é', '/a'],
])('a page in %s turns %j into %j', (charset, href, expected) => {
  expect(createUrlResolver(SITE, charset)(href)).toBe(SITE + expected);
});

test.each([
  ['/a.jsp;jsessionid=0A1B.node2?x=1', '/a.jsp?x=1'],
  ['/a;JSESSIONID=1;v=2/b', '/a;v=2/b'],
  ['/a?PHPSESSID=abc', '/a'],
  ['/a?z=%2f&PHPSESSID=abc&&b#f', '/a?z=%2f&&b#f'],
  ['/a?x=1;jsessionid=AB', '/a?x=1'],
  ['/shop/(S(lit3py55t21z5v55vlm25s55))/cart.aspx', '/shop/cart.aspx'],
  ['/(X(1)S(lit3py55t21z5v55vlm25s55))', '/'],
  ['/a.cfm?CFID=12&CFTOKEN=3456&id=7', '/a.cfm?id=7'],
  ['/topic?t=4&sid=9d1f0c6be2a84c7f9d1f0c6be2a84c7f', '/topic?t=4'],
  ['/a?session_id=k3J9xQ2mZp7LwT4v', '/a'],
])('%s loses its session id', (url, expected) => {
  expect(stripSessionIds(SITE + url)).toBe(SITE + expected);
});

test.each([
  '/a?newsId=5',
  '/a?sid=5&',
  '/a?sid=20240131120000123',
  '/a?session=opening-keynote-2024',
  '/a?cfid=3&sid=',
  '/a?classid=9d1f0c6be2a84c7f9d1f0c6be2a84c7f',
  '/wiki/(a(b))/c?',
])('%s has no session id', (url) => {
  expect(stripSessionIds(SITE + url)).toBe(SITE + url);
});

test.each([
  ['example.com', `${SITE}/`],
  [' example.com:8080/x#y ', `${SITE}:8080/x`],
  ['localhost:3000', 'https://localhost:3000/'],
  ['[::1]:81', 'https://[::1]:81/'],
  ['//example.com/@me', `${SITE}/@me`],
  ['HTTP://127.0.0.1', 'http://127.0.0.1/'],
])('the seed %j means %s', (text, expected) => {
  expect(parseSeedUrl(text)).toBe(expected);
});

test.each(['', 'http://', 'not a url', '/docs', './seeds.txt', '42', 'me@example.com', 'http//example.com', 'a..b'])(
  'the seed %j is malformed',
  (text) => expect(() => parseSeedUrl(text)).toThrow(`the seed ${JSON.stringify(text)} is a malformed URL`),
);

test('a seed of another scheme is refused, without its password', () => {
  expect(() => parseSeedUrl('ftp://me:secret@example.com/')).toThrow(
    'the seed "ftp://me:***@example.com/" is not an http or https URL',
  );
});
