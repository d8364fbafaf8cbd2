import type { Settings } from '../../config/schema.js';
import { isHtmlType, isXmlType } from '../../formats/media/media-type.js';
import { readFeed } from '../../formats/sitemap/feed.js';
import { readSitemap } from '../../formats/sitemap/sitemap.js';
import { sniffListing } from '../../formats/sitemap/sniff.js';
import { headerValue } from '../../model/headers.js';
import { bodyLimit } from '../../storage/policy/body-limit.js';
import type { BuiltIn, Page } from '../contract.js';
import { datesOf } from './lastmod.js';

function parseSitemap(page: Page, settings: Settings): void {
  const maxBytes = bodyLimit({ url: page.url, kind: 'sitemap' }, settings);
  const { entries, capped } = readSitemap(page.body, { maxBytes });
  page.kind = 'sitemap';
  page.exclusion = 'sitemap';
  if (capped) page.fail({ reason: 'truncated', detail: `only the first ${entries.length} entries could be read` });
  const now = Date.now();
  for (const entry of entries) {
    page.links.push({ href: entry.href, kind: entry.kind, via: 'sitemap', ...datesOf(entry, page.url, now) });
  }
}

function parseFeed(page: Page): void {
  const { links, ...content } = readFeed(page.body, headerValue(page.headers, 'content-type'));
  Object.assign(page.document, content);
  page.kind = 'feed';
  page.exclusion = 'feed';
  for (const link of links) page.links.push({ ...link, via: 'feed' });
}

function startsAsListing(body: Uint8Array): boolean {
  // Nearly every page starts with a doctype.
  if (body[0] === 0x3c && body[1] === 0x21) return false;
  return /^\s*<(?:\?xml|rss|feed|urlset)/.test(String.fromCharCode(...body.subarray(0, 16)));
}

/** Sitemaps and feeds, which are known by their content, since servers give them any type. */
export function listingPlugin(settings: Settings): BuiltIn {
  return {
    parse(page) {
      const { kind, mediaType } = page;
      const mayBeListing = kind === 'feed' || isXmlType(mediaType) || /gzip|^text\/plain/.test(mediaType);
      const isMislabelled = isHtmlType(mediaType) && startsAsListing(page.body);
      const listing = kind === 'sitemap' ? kind : (mayBeListing || isMislabelled) && sniffListing(page.body);
      if (listing === 'sitemap') parseSitemap(page, settings);
      else if (listing === 'feed') parseFeed(page);
      return Boolean(listing);
    },
  };
}
