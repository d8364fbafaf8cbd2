// Filters and links as keys. They start with a symbol, which no word has, so no page or query can spell one.
import { hostNameOf, originOf } from '../../formats/url/fingerprint.js';
import type { Filter } from '../query.js';
import type { SearchPage } from '../search-index.js';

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

const facet = (kind: string, value: string): string => `!${kind}${value.toLowerCase()}`;

const LOW_DIGITS = 5;
const LOW_RANGE = 36 ** LOW_DIGITS;

/** As `toString(36)`, which is several times slower for a number of over 31 bits. */
function base36(number: number): string {
  let high = Math.floor(number / LOW_RANGE);
  // The quotient may have been rounded up.
  if (high * LOW_RANGE > number) high--;
  const low = ((number - high * LOW_RANGE) | 0).toString(36);
  return high === 0 ? low : (high | 0).toString(36) + low.padStart(LOW_DIGITS, '0');
}

/** Every page has this key. */
export const EVERY_PAGE = '!';
/** Every file has this key, and this with its fingerprint after it. */
export const FILE = '!f';
export const fileKey = (fingerprint: number): string => FILE + base36(fingerprint);

/** The key of the pages that link to a URL. */
export const linkKey = (fingerprint: number): string => `!l${base36(fingerprint)}`;

export const isFile = (mediaType: string): boolean =>
  mediaType !== 'text/html' && mediaType !== 'application/xhtml+xml';

function segmentsOf(url: string): string[] {
  const segments: string[] = [];
  const queryAt = url.indexOf('?');
  for (const segment of url.slice(originOf(url).length, queryAt < 0 ? url.length : queryAt).split('/')) {
    if (segment !== '' && segments.length < MAX_PATH_SEGMENTS) segments.push(segment);
  }
  return segments;
}

export function facetsOf({ url, mediaType, subcollections, fingerprints }: SearchPage): string[] {
  const shortType = SHORT_TYPES.get(mediaType) ?? mediaType.slice(mediaType.indexOf('/') + 1);
  const facets = [EVERY_PAGE, facet('t', mediaType), facet('t', shortType)];
  const host = hostNameOf(url);
  facets.push(facet('s', host));
  for (let dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1))
    facets.push(facet('s', host.slice(dot + 1)));
  let path = '';
  for (const segment of segmentsOf(url)) {
    path = path === '' ? segment : `${path}/${segment}`;
    facets.push(facet('p', path));
  }
  for (const name of subcollections) facets.push(facet('c', name));
  return isFile(mediaType) ? facets.concat(FILE, fingerprints.map(fileKey)) : facets;
}

/** What the value of a `site:` filter names. Undefined when it is no host. A bare path has the host ''. */
export function siteOf(value: string): { host: string; segments: string[] } | undefined {
  // A path alone holds on every host.
  if (/^\/(?!\/)/.test(value)) return { host: '', segments: siteOf(`any${value}`)?.segments ?? [] };
  const url = URL.parse(`http://${value.replace(/^https?:\/\/|^\*?\./i, '')}`);
  return url ? { host: url.hostname, segments: segmentsOf(url.origin + url.pathname) } : undefined;
}

/** The value of a `type:` filter, and the media types that it is short for. */
export function mediaTypesOf(value: string): string[] {
  const name = value.toLowerCase();
  return [name, ...[...SHORT_TYPES].filter(([, short]) => short === name).map(([type]) => type)];
}

/** The keys that a page must have to pass the filter. */
export function filterKeys({ name, value }: Filter): string[] {
  if (name !== 'site') return [facet(name === 'type' ? 't' : 'c', value)];
  const site = siteOf(value);
  if (!site) return [facet('s', value)];
  const path = site.segments.join('/');
  return [site.host ? facet('s', site.host) : EVERY_PAGE, ...(path ? [facet('p', path)] : [])];
}
