// The images, recordings and documents that a page shows or offers, which may be all that tells it from its neighbours.
import type { Document } from '../../formats/dom/parse.js';
import { isElement, walk } from '../../formats/dom/tree.js';
import { cssLinks } from '../../formats/html/css-links.js';

const FILE =
  /\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|epub|djvu|zip|gz|jpe?g|jp2|png|gif|webp|avif|tiff?|svg|mp[34]|m4a|og[agv]|wav|flac|webm)(?:$|[?&#])/i;
const SHOWING_TAGS = new Set(['img', 'image', 'source', 'video', 'audio', 'object', 'embed', 'iframe']);
/** With the names that lazy loaders use. */
const SOURCE_ATTRIBUTE = /^(?:data-.*)?(?:src|srcset|original|lazy|url|image)$|^(?:href|poster|data)$/;
/** These change with every request, on any page. */
const NOT_CONTENT =
  /(?:^|[^a-z])(?:ads?|advert\w*|adserver|banners?|beacon|counter|pixel|qr(?:code)?|random|track(?:er|ing)?|matomo|piwik)(?:$|[^a-z])|captcha/i;
const CACHE_BUSTER =
  /[?&](?:(?:_|v|ver|t|ts|time|timestamp|r|rnd|rand|cb|nocache|cachebust\w*)=[^&]*|0\.\d+|\d{10,})(?=&|$)/gi;
/** An image with a type of its own is versioned by its query, not chosen by it. */
const QUERY_OF_IMAGE = /(?<=^[^?]*\.(?:jpe?g|png|gif|webp|avif|svg))\?.*/is;

const namesFile = (href: string): boolean => FILE.test(href);

/** As written, since a relative reference on a page that nests resolves to a new URL at each level. */
export function filesOf(document: Document): string[] {
  const files: string[] = [];
  walk(document, (node) => {
    if (!isElement(node)) return;
    const isShown = SHOWING_TAGS.has(node.tagName);
    if (isShown && node.attrs.some(({ name, value }) => name === 'width' && /^[01]$/.test(value))) return;
    for (const { name, value } of node.attrs) {
      if (name === 'style') for (const href of cssLinks(value)) files.push(href);
      else if (SOURCE_ATTRIBUTE.test(name) && (isShown || namesFile(value))) files.push(value);
    }
  });
  return files
    .filter((file) => !NOT_CONTENT.test(file))
    .map((file) => (file.includes('?') ? file.replace(QUERY_OF_IMAGE, '').replace(CACHE_BUSTER, '') : file));
}
