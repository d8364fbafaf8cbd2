// Filters as words. They hold a symbol, which folding removes from text, so no page or query can spell one.
import { hostNameOf, originOf } from '../../formats/url/fingerprint.js';
import type { Filter } from '../query.js';

const OFFICE = 'application/vnd.openxmlformats-officedocument.';
const OPEN_DOCUMENT = 'application/vnd.oasis.opendocument.';
const SHORT_TYPES = new Map([
  ['application/xhtml+xml', 'html'],
  ['text/plain', 'txt'],
  ['text/markdown', 'md'],
  [`${OFFICE}wordprocessingml.document`, 'docx'],
  [`${OFFICE}spreadsheetml.sheet`, 'xlsx'],
  [`${OFFICE}presentationml.presentation`, 'pptx'],
  [`${OPEN_DOCUMENT}text`, 'odt'],
  [`${OPEN_DOCUMENT}spreadsheet`, 'ods'],
  [`${OPEN_DOCUMENT}presentation`, 'odp'],
]);
const MAX_PATH_SEGMENTS = 8;
/** Unicode's box-drawing characters stand in for ASCII punctuation. */
const SYMBOLS = 0x2500;

function facet(kind: string, value: string): string {
  let word = `§${kind}`;
  let copied = 0;
  // The tokenizer ignores case, and splits at any other ASCII character.
  for (let i = 0; i < value.length; i++) {
    const code = value.charCodeAt(i);
    if (code > 0x7f || (code >= 0x30 && code <= 0x39) || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a)) continue;
    word += value.slice(copied, i) + String.fromCharCode(SYMBOLS + code);
    copied = i + 1;
  }
  return (word + value.slice(copied)).toLowerCase();
}

/** Every page has this word. Those of its path follow it. */
export const EVERY_PAGE = '§';

function segmentsOf(url: string): string[] {
  const segments: string[] = [];
  const queryAt = url.indexOf('?');
  for (const segment of url.slice(originOf(url).length, queryAt < 0 ? url.length : queryAt).split('/')) {
    if (segment !== '' && segments.length < MAX_PATH_SEGMENTS) segments.push(segment);
  }
  return segments;
}

function pathFacets(segments: readonly string[]): string[] {
  const facets = [EVERY_PAGE];
  for (const segment of segments) facets.push(facet('p', segment));
  return facets;
}

function hostAndTypeFacets(host: string, mediaType: string): string {
  const labels = host.split('.');
  const shortType = SHORT_TYPES.get(mediaType) ?? mediaType.slice(mediaType.indexOf('/') + 1);
  const sites = labels.map((_, i) => facet('s', labels.slice(i).join('.')));
  return [...sites, facet('t', mediaType), facet('t', shortType)].join(' ');
}

/** Pages come in runs of one host and type. */
let latest: { host: string; mediaType: string; facets: string } | undefined;

/** With spaces between them. */
export function facetsOf(url: string, mediaType: string, subcollections: readonly string[]): string {
  const host = hostNameOf(url);
  if (host !== latest?.host || mediaType !== latest.mediaType)
    latest = { host, mediaType, facets: hostAndTypeFacets(host, mediaType) };
  let facets = `${pathFacets(segmentsOf(url)).join(' ')} ${latest.facets}`;
  for (const name of subcollections) facets += ` ${facet('c', name)}`;
  return facets;
}

/** What the value of a `site:` filter names. Undefined when it is no host. */
export function siteOf(value: string): { host: string; segments: string[] } | undefined {
  const url = URL.parse(`http://${value.replace(/^https?:\/\/|^\*?\./i, '')}`);
  return url ? { host: url.hostname, segments: segmentsOf(url.origin + url.pathname) } : undefined;
}

/** The value of a `type:` filter, and the media types that it is short for. */
export function mediaTypesOf(value: string): string[] {
  const name = value.toLowerCase();
  return [name, ...[...SHORT_TYPES].filter(([, short]) => short === name).map(([type]) => type)];
}

/** The phrases that a page must have to pass the filter. */
export function filterPhrases({ name, value }: Filter): string[][] {
  if (name !== 'site') return [[facet(name === 'type' ? 't' : 'c', value)]];
  const { host, segments } = siteOf(value) ?? { host: value, segments: [] };
  return [[facet('s', host)], ...(segments.length > 0 ? [pathFacets(segments)] : [])];
}
