import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFeed } from '../../../src/formats/sitemap/feed.js';
import { readSitemap } from '../../../src/formats/sitemap/sitemap.js';
import { sniffListing } from '../../../src/formats/sitemap/sniff.js';
import { propertyRuns } from '../../support/property.js';

test('every URL comes back, wherever a chunk ends', () => {
  const urls = fc.array(
    fc.webUrl({ withQueryParameters: true }).map((url) => `${url}é😀`),
    { minLength: 1 },
  );
  const property = fc.property(urls, fc.nat(300), fc.boolean(), (locs, shift, packed) => {
    const entries = locs.map((loc) => `<url><loc>${loc.replaceAll('&', '&amp;')}</loc></url>`);
    const body = Buffer.from(`<urlset>${' '.repeat(65_536 - shift)}${entries.join('')}</urlset>`);
    const sitemap = readSitemap(packed ? gzipSync(body) : body, { maxBytes: 1e6 });
    expect(sitemap.entries.map(({ href }) => href)).toEqual(locs);
  });
  fc.assert(property, propertyRuns(100));
});

test('no mixture of markup and bytes throws or gives an empty link', () => {
  const tags = 'urlset url loc lastmod rss channel item link feed entry title description'.split(' ');
  const piece = fc.oneof(
    fc.constantFrom(...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`, `<${tag} href="x" xml:base="//["/>`])),
    fc.constantFrom('<![CDATA[', ']]>', '<!--', '&', '&#x110000;', '\x1f\x8b\x08', '\xff\xfe', '<?xml encoding="x"?>'),
    fc.string({ unit: 'binary-ascii', maxLength: 4 }),
  );
  const property = fc.property(
    fc.constantFrom('', '<urlset>', '<rss><channel>'),
    fc.array(piece, { size: 'medium' }),
    (root, pieces) => {
      const body = Buffer.from(root + pieces.join(''), 'latin1');
      expect([null, 'sitemap', 'feed']).toContain(sniffListing(body));
      const links = [...readSitemap(body, { maxBytes: 1e4 }).entries, ...readFeed(body, undefined).links];
      expect(links.filter(({ href }) => href === '')).toEqual([]);
    },
  );
  fc.assert(property, propertyRuns(500));
});
