import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readFeed } from '../../../src/formats/sitemap/feed.js';

const read = (text) => readFeed(Buffer.from(text), 'application/xml');
const hrefs = (text) => read(text).links.map(({ href }) => href);

test('reads RSS 2.0', () => {
  const feed = read(`<rss version="2.0"><channel>
    <image><title>Logo</title><link>/logo</link></image>
    <title>Caf&eacute; &lt;news&gt;</title><link> /home </link><description>Fish & chips</description>
    <atom:link rel="self" href="/feed"/><atom:link rel="next" href="/feed?page=2"/>
    <item><media:title>No</media:title><title>One</title><link>/1?a=1&b=2</link><enclosure url="/1.pdf"/>
      <description><![CDATA[<p>See <a href="/cited">this</a></p><p>now<script>no()</script>]]></description></item>
    <item><guid>https://example.com/2</guid><description>Two</description><content:encoded>Two &lt;b&gt;more</content:encoded></item>
    <item><guid isPermaLink="false">https://example.com/id</guid></item></channel></rss>`);
  expect(feed).toEqual({
    title: 'Café <news>',
    description: 'Fish & chips',
    text: 'Café <news>\nFish & chips\nOne\nSee this now\nTwo more',
    links: [
      { href: '/home', text: 'Café <news>' },
      { href: '/feed?page=2', text: '' },
      { href: '/1?a=1&b=2', text: 'One' },
      { href: '/1.pdf', text: '' },
      { href: '/cited', text: 'this' },
      { href: 'https://example.com/2', text: '' },
    ],
  });
});

test('reads RDF, whose items stand beside the channel', () => {
  const feed =
    read(`<rdf:RDF><channel><title>T</title><items><rdf:Seq><rdf:li resource="/1"/></rdf:Seq></items></channel>
    <item rdf:about="/id"><title>One</title><link>/1</link></item><item rdf:about="/2"></item></rdf:RDF>`);
  expect(feed).toMatchObject({ title: 'T', links: [{ href: '/1', text: 'One' }, { href: '/2' }] });
});

test('reads the three kinds of Atom text', () => {
  const feed = read(`<feed><title>a &lt;b&gt;</title><subtitle type="html">x &lt;b&gt;y</subtitle>
    <entry><source><title>No</title><link href="/no"/></source><title>One</title><link href="/1"/>
    <content type="xhtml"><div><p>un<b>broken</b></p><p><a href="/in">word</a></p></div></content></entry></feed>`);
  expect(feed.text).toBe('a <b>\nx y\nOne\nunbroken word');
  expect(feed.links.map(({ href }) => href)).toEqual(['/1', '/in']);
});

test.each([
  ['https://example.org/a/', 'b/', 'c'],
  ['/a/', '../b/', 'c'],
  ['a/x.xml?q=/', 'b/', '../../../c'],
  ['//example.org/a/', '', '/c'],
  ['a/', 'b', '?c'],
  ['a/', '//example.org/', 'c'],
])('xml:base %s, then %s, resolves %s as a browser would', (outer, inner, href) => {
  const feedUrl = 'https://example.com/news/2024/feed';
  const found = hrefs(`<feed xml:base="${outer}"><entry xml:base="${inner}"><link href="${href}"/></entry></feed>`);
  expect(new URL(found[0], feedUrl).href).toBe(new URL(href, new URL(inner, new URL(outer, feedUrl))).href);
});

test('takes the charset from the header, and looks through gzip', () => {
  const body = Buffer.from('<rss><channel><title>\xe4\xe0</title></channel></rss>', 'latin1');
  expect(readFeed(gzipSync(body), 'text/xml; charset=windows-1251').title).toBe('да');
});

test('keeps the whole links of an untidy or cut feed', () => {
  expect(
    hrefs('<rss><channel><item><description>a<br>b</description><link>/1</link><item><link>/2</link><item><link>/cu'),
  ).toEqual(['/1', '/2']);
});
