import type { Settings } from '../../config/schema.js';
import type { UrlKind } from '../../model/records.js';

/** The protocol allows 50 MiB unpacked, which is more than the default cap on a body. */
const SITEMAP_BYTES = 64 << 20;
/** A sitemap that is a seed, or that a page links to, is first asked for as a page. */
const SITEMAP_NAME = /sitemap[^?]*\.(?:xml|txt)(?:\.gz)?(?:$|\?)/i;

/** The most bytes of a URL's body, on the wire and after unpacking. */
export function bodyLimit({ url, kind }: { url: string; kind: UrlKind }, { maxBytes }: Settings): number {
  const isSitemap = kind === 'sitemap' || SITEMAP_NAME.test(url.slice(url.indexOf('/', 8)));
  return isSitemap ? Math.max(maxBytes, SITEMAP_BYTES) : maxBytes;
}
