// Which `<link>` elements and Link headers lead to content. Others open editors, or name services and vocabularies.
import type { UrlKind } from '../../model/records.js';
import type { HtmlLink } from './findings.js';

/** From the IANA registry, HTML 4, and what generators of manuals write. */
const TO_PAGE = new Set(
  `alternate canonical next prev previous first last start begin end up top home parent child index contents toc
  chapter section subsection appendix glossary help search about author bookmark related archives item collection
  enclosure license copyright privacy-policy terms-of-service prerender feed`.split(/\s+/),
);
const TO_PART_OF_PAGE = /^(?:stylesheet|manifest|image_src|(?:module)?preload|prefetch|.*icon.*|.*-image)$/;
/** MediaWiki offers its editor as an `alternate` of this type. */
const EDITOR_TYPE = /x-wiki/;

/** Null when it is nothing to fetch. `rel` and `type` are in lower case. */
export function kindOfRelation({ href, rel, type }: Pick<HtmlLink, 'href' | 'rel' | 'type'>): UrlKind | null {
  const relations = rel.split(/[\s,]+/);
  if (relations.includes('edit') || EDITOR_TYPE.test(type)) return null;
  if (relations.includes('sitemap')) return 'sitemap';
  if (relations.some((relation) => TO_PART_OF_PAGE.test(relation)))
    return /preload|prefetch/.test(rel) && /\.m?js(?:$|\?)/.test(href) ? 'script' : 'asset';
  if (!relations.some((relation) => TO_PAGE.has(relation))) return null;
  if (/rss|atom/.test(type) || relations.includes('feed')) return 'feed';
  return /json|oembed|opensearch/.test(type) ? 'asset' : 'page';
}
