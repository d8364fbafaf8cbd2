// What is indexed of a page, and how much each part counts.
import { unescape as percentDecode } from 'node:querystring';
import { type Name, namesIn, namesOfEntry, TITLE_WEIGHT } from '../language/names.js';
import type { PageBody, SearchPage } from '../search-index.js';
import { isFile } from './facets.js';

export interface Field {
  text: string;
  names: Name[];
}

const LINK_TEXT_WEIGHT = 0.8;
const FILE_NAME_WEIGHT = 0.6;
const DESCRIPTION_WEIGHT = 0.4;
/** Tags, authors, later pages of a list, and a wiki's notice of a redirect. */
const LISTING =
  /\/(tags?|categor(y|ies)|authors?|archives?|labels?)(\/[^/?]*\/?)?(\?|$)|\/page\/\d+\/?(\?|$)|[?&](paged=|tag=|cat=|redirect=no)|[/=]Category(:|%3A)/i;
const LISTING_WEIGHT = 0.6;
const TEASER_LIST_WEIGHT = 0.3;
/** Articles have up to this share of their text in links. */
const USUAL_LINK_SHARE = 0.4;
const BARE_LIST_WEIGHT = 0.6;

const named = (text: string, weight: number): Field => ({ text, names: namesIn(text, 0, weight) });

function fileNameOf(url: string): Field {
  const path = url.split('?', 1)[0] as string;
  const text = percentDecode(path.slice(path.lastIndexOf('/') + 1));
  return { text, names: namesIn(text.replace(/\.\w+$/, ''), 0, FILE_NAME_WEIGHT) };
}

/** A manual's page about tags has such a URL too, but neither teasers nor mostly links. */
const isTeaserList = ({ url, hasTeasers, linkShare }: SearchPage): boolean =>
  (hasTeasers || linkShare > USUAL_LINK_SHARE) && LISTING.test(url);

/** A page that only leads to others should not outrank them. */
export function weightOf(page: SearchPage): number {
  if (isTeaserList(page)) return TEASER_LIST_WEIGHT;
  const { url, linkShare } = page;
  const excess = Math.max(0, linkShare - USUAL_LINK_SHARE) / (1 - USUAL_LINK_SHARE);
  return Math.min(LISTING.test(url) ? LISTING_WEIGHT : 1, 1 - (1 - BARE_LIST_WEIGHT) * Math.min(1, excess));
}

/** A tag's name and the titles on its page are those of the articles that it lists, so they count as plain text. */
export function namesOf(page: SearchPage, { names }: Field): Name[] {
  return isTeaserList(page) ? [] : names;
}

const hasText = ({ text }: Field): boolean => text !== '';

/** These stand before those of the body. */
export function headFields({ title, mediaType, url, linkTexts }: SearchPage): Field[] {
  const fields = [named(title, TITLE_WEIGHT)];
  if (isFile(mediaType)) fields.push(fileNameOf(url));
  for (const text of linkTexts) fields.push(named(text, LINK_TEXT_WEIGHT));
  return fields.filter(hasText);
}

export function bodyFields({ descriptions, content, outline }: PageBody): Field[] {
  const names: Name[] = [];
  for (const entry of outline) for (const name of namesOfEntry(content, entry)) names.push(name);
  const fields = descriptions.map((text) => named(text, DESCRIPTION_WEIGHT));
  fields.push({ text: content, names });
  return fields.filter(hasText);
}
