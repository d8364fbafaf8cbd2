// What a page says that it is. Many sites call every page an article, so any other type counts for more.
import type { HtmlScan } from '../../html/scan.js';

export type PageType = 'news' | 'article' | 'other';

const JSON_LD_TYPE = /"@type"\s*:\s*(\[[^\]]{0,200}|"[^"]{0,100})/g;
const NEWS = /NewsArticle\b/;
const ARTICLE = /\b(?:Article|BlogPosting)\b/;
const OTHER =
  /\b(?:Product(?:Group)?|\w*Event|JobPosting|Course|LiveBlogPosting|CollectionPage|DiscussionForumPosting|QAPage)\b/;
/** Forums call a thread an article, and its replies comments. */
const THREAD_ADDRESS =
  /\/(?:questions|discussions?|topic|t\/[^/]+)\/\d|\/(?:forums?|threads?)\/(?!(?:19|20)\d\d\/).{0,200}\d|[?&]topic=\d|viewtopic|showthread/i;
/** The end of `schema.org/`, since a search is quickest for a rare first byte. */
const VOCABULARY = Buffer.from('.org/');
const LONGEST_TYPE = 30;

function jsonLdTypes({ scripts }: HtmlScan): string {
  let types = '';
  for (const { type, code } of scripts)
    if (type === 'application/ld+json') for (const [, names] of code.matchAll(JSON_LD_TYPE)) types += ` ${names}`;
  return types;
}

function microdataTypes({ elements: { page } }: HtmlScan): string {
  let types = '';
  for (let at = page.indexOf(VOCABULARY); at >= 0; at = page.indexOf(VOCABULARY, at)) {
    const isSchema = page.toString('latin1', at - 6, at) === 'schema';
    at += VOCABULARY.length;
    if (isSchema) types += ` ${/^\w*/.exec(page.toString('latin1', at, at + LONGEST_TYPE))}`;
  }
  return types;
}

/** By JSON-LD and Open Graph. */
export function declaredType(scan: HtmlScan): PageType | undefined {
  const types = jsonLdTypes(scan);
  if (NEWS.test(types)) return 'news';
  const meta = (wanted: string): string | undefined => scan.metas.find(({ name }) => name === wanted)?.content;
  const openGraph = meta('og:type')?.toLowerCase();
  const address = meta('og:url') ?? scan.links.find(({ rel }) => rel === 'canonical')?.href ?? '';
  if (OTHER.test(types) || openGraph?.includes('product') || THREAD_ADDRESS.test(address)) return 'other';
  const isDated = meta('article:published_time') !== undefined;
  return ARTICLE.test(types) || openGraph === 'article' || isDated ? 'article' : undefined;
}

/** It searches the page's bytes, so ask it last. */
export const hasOtherMicrodata = (scan: HtmlScan): boolean => OTHER.test(microdataTypes(scan));
