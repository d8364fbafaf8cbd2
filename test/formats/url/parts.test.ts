import { expect, test } from 'vitest';
import { getDomainName, getDomainSuffix, isSameDomainName } from '../../../src/formats/url/domain.js';
import { getHost, getHostSegments, getPage, MalformedUrlError, reverseUrl } from '../../../src/formats/url/parts.js';
import { chooseIndexUrl, chooseRepr } from '../../../src/formats/url/representative.js';

test.each([
  ['https://u:p@Shop.Example.co.uk.:8443/A?b#c', 'shop.example.co.uk.', 'example.co.uk', 'co.uk', 'uk/co/example/shop'],
  ['http://www.müller.de/', 'www.xn--mller-kva.de', 'xn--mller-kva.de', 'de', 'de/xn--mller-kva/www'],
  ['http://org.uk/', 'org.uk', 'org.uk', 'org.uk', 'uk/org'],
  ['http://a.b.c.ck/', 'a.b.c.ck', 'b.c.ck', 'c.ck', 'ck/c/b/a'],
  ['http://x.www.ck/', 'x.www.ck', 'www.ck', 'ck', 'ck/www/x'],
  ['http://my_wiki.team.corp/', 'my_wiki.team.corp', 'my_wiki.team.corp', null, 'corp/team/my_wiki'],
  ['http://192.0.2.9/', '192.0.2.9', '192.0.2.9', null, '9/2/0/192'],
  ['http://[::1]:81/', '[::1]', '[::1]', null, '[::1]'],
  ['file:///etc/motd', '', '', null, ''],
])('host, domain, suffix and reverse of %s', (url, ...expected) => {
  for (const form of [url, new URL(url)]) {
    expect([getHost(form), getDomainName(form), getDomainSuffix(form), reverseUrl(form)]).toEqual(expected);
  }
});

test('segments and pages', () => {
  expect(getHostSegments('http://a.example.com./')).toEqual(['a', 'example', 'com']);
  expect(getHostSegments('http://192.0.2.9/')).toEqual(['192.0.2.9']);
  expect(getPage('HTTPS://u:p@Example.com:443/A;b?c#d')).toBe('https://example.com/A;b');
  expect(getPage('http://example.com:81')).toBe('http://example.com:81/');
  expect(getPage('mailto:a@example.com?subject=x')).toBe('mailto:a@example.com');
});

test('private suffixes count only on request', () => {
  const pair = ['https://one.github.io/', 'https://two.github.io/'];
  expect(isSameDomainName(...pair)).toBe(true);
  expect(isSameDomainName(...pair, { privateSuffixes: true })).toBe(false);
});

test.each(['example.com/a', 'http://', 'http://a:b/'])('%j is malformed', (url) => {
  expect([getHost(url), getPage(url), reverseUrl(url)]).toEqual([null, null, null]);
  for (const call of [getDomainName, getDomainSuffix, getHostSegments]) {
    expect(() => call(url)).toThrow(new MalformedUrlError(url));
  }
});

test.each([
  ['malformed', 'example.com', 'http://example.com/x', true, 'dst'],
  ['another domain', 'http://example.com/', 'http://example.org/x', true, 'dst'],
  ['permanent, from a root', 'http://www.example.com/#x', 'http://example.com/', false, 'src'],
  ['permanent, from a query', 'http://example.com/?a', 'http://example.com/long/path', false, 'dst'],
  ['temporary, from a root', 'http://www.example.com', 'http://example.com/x', true, 'src'],
  ['temporary, to a root', 'http://example.com/x', 'http://www.example.com/', true, 'dst'],
  ['the shorter host', 'http://www.example.com/x', 'http://example.com/long', true, 'dst'],
  ['the shorter path', 'http://example.com/a/b', 'http://example.com/abcd', true, 'src'],
  ['fewer slashes', 'http://example.com/a/b', 'http://example.com/abc', true, 'dst'],
  ['two level roots', 'http://a.example.com/', 'https://b.example.com/', true, 'src'],
])('representative: %s', (_, src, dst, temp, winner) => {
  expect(chooseRepr(src, dst, temp)).toBe({ src, dst }[winner]);
});

test('the indexed URL has the higher score, and the representative wins a tie', () => {
  const [fetched, root] = ['http://www.example.com/home', 'http://example.com/'];
  expect(chooseIndexUrl(fetched, root)).toEqual({ url: root, orig: fetched, host: 'example.com' });
  expect(chooseIndexUrl(fetched, root, (url) => (url === fetched ? 0.1 : undefined))).toMatchObject({ orig: root });
  expect(chooseIndexUrl(fetched, fetched)).toEqual({ url: fetched, orig: null, host: 'www.example.com' });
});
