import { lazyLibrary } from '../../model/lazy-library.js';
import { charsetOfLabel } from '../media/charset.js';
import { originOf } from './fingerprint.js';

/** Turns a link into an absolute URL without fragment, or null if it is malformed. */
export type Resolver = (href: string) => string | null;

/**
 * The rest of a link that the URL parser would copy unchanged: segments that start with neither a dot nor an
 * escaped one and hold no colon, then perhaps a query. It ends at the fragment.
 */
const PLAIN_TAIL =
  /(?!\.|%2[eE])[\w!$%&'()*+,.;=@~-]*(?:\/(?!\.|%2[eE])[\w!$%&'()*+,.;=@~-]*)*(?:\?[\w!$%&()*+,./:;=?@~-]*)?(?=#|$)/y;
/** A scheme and a host that the parser would copy too: no port, no number as a label, and no Punycode. */
const PLAIN_ROOT = /https?:\/\/(?:(?!xn--)[a-z][a-z\d-]*\.)*(?!xn--)[a-z][a-z\d-]*\//y;
const MAX_PLAIN_LENGTH = 4096;
const SPECIAL_QUERY_ESCAPES = ' "#\'<>';
const SLASH = 0x2f;
const DOT = 0x2e;
const COLON = 0x3a;

const whatwg = lazyLibrary<typeof import('@exodus/bytes/whatwg.js')>('@exodus/bytes/whatwg.js');

/** The scheme and authority of the latest web URL that was parsed, with the slash after them. */
let latestRoot = 'http://localhost/';

/**
 * An http or https URL as the parser writes it, without its fragment; null for anything else. The parser is spared
 * a plain URL on the same site as the one before.
 */
export function webAddressOf(url: string): string | null {
  PLAIN_TAIL.lastIndex = latestRoot.length;
  if (url.length <= MAX_PLAIN_LENGTH && url.startsWith(latestRoot) && PLAIN_TAIL.test(url))
    return url.slice(0, PLAIN_TAIL.lastIndex);
  const parsed = URL.parse(url);
  if (parsed?.protocol !== 'http:' && parsed?.protocol !== 'https:') return null;
  latestRoot = `${originOf(parsed.href)}/`;
  return withoutFragment(parsed.href);
}

/**
 * Resolves a page's links as a browser does. `charset` is the page's, in which queries are encoded.
 * Plain links, which are most, are joined as strings: that is several times quicker than the URL parser.
 */
export function createUrlResolver(baseUrl: string, charset?: string): Resolver {
  const page = webAddressOf(baseUrl);
  const parse = parsingResolver(page ?? URL.parse(baseUrl)?.href, charset);
  if (page === null) return parse;

  const folders = foldersOf(page);
  const root = folders.at(-1) ?? '';
  return (href) => {
    if (href === '' || href[0] === '#') return page;
    if (href[0] === '?' || href.length > MAX_PLAIN_LENGTH) return parse(href);
    let prefix = root;
    let start = 0;
    if (href.charCodeAt(0) === SLASH) {
      if (href.charCodeAt(1) === SLASH) return parse(href);
      start = 1;
    } else if (href.startsWith(root)) {
      start = root.length;
    } else if (href.charCodeAt(4) === COLON || href.charCodeAt(5) === COLON) {
      return plainAbsolute(href) ?? parse(href);
    } else {
      if (href.charCodeAt(0) === DOT && href.charCodeAt(1) === SLASH) start = 2;
      let levels = 0;
      for (; isParentAt(href, start); start += 3) levels++;
      prefix = folders[levels] ?? root;
    }
    PLAIN_TAIL.lastIndex = start;
    return PLAIN_TAIL.test(href) ? prefix + href.slice(start, PLAIN_TAIL.lastIndex) : parse(href);
  };
}

function plainAbsolute(href: string): string | null {
  PLAIN_ROOT.lastIndex = 0;
  if (!PLAIN_ROOT.test(href)) return null;
  PLAIN_TAIL.lastIndex = PLAIN_ROOT.lastIndex;
  return PLAIN_TAIL.test(href) ? href.slice(0, PLAIN_TAIL.lastIndex) : null;
}

function isParentAt(href: string, at: number): boolean {
  return href.charCodeAt(at) === DOT && href.charCodeAt(at + 1) === DOT && href.charCodeAt(at + 2) === SLASH;
}

/** The URL's folder, its parent and so on to the root, each with a final slash. */
function foldersOf(address: string): string[] {
  const queryAt = address.indexOf('?');
  const pathEnd = queryAt < 0 ? address.length : queryAt;
  const folders: string[] = [];
  for (let slash = originOf(address).length; slash >= 0 && slash < pathEnd; slash = address.indexOf('/', slash + 1)) {
    folders.push(address.slice(0, slash + 1));
  }
  return folders.reverse();
}

function parsingResolver(base: string | undefined, charset: string | undefined): Resolver {
  const legacyCharset = charset && !/^utf-?(?:8|16)/i.test(charset) ? charset : undefined;
  return (href) => {
    const url = URL.parse(href, base);
    if (!url) return null;
    // The parser has escaped the query as UTF-8, which is right unless it went beyond ASCII.
    if (legacyCharset && /^(?:https?|ftp|file):$/.test(url.protocol)) {
      const query = rawQueryOf(href);
      if (/\P{ASCII}/u.test(query)) url.search = `?${encodeQuery(query, legacyCharset)}`;
    }
    return withoutFragment(url.href);
  };
}

function rawQueryOf(href: string): string {
  let end = href.length;
  while (end > 0 && href.charCodeAt(end - 1) <= 0x20) end--;
  const link = withoutFragment(href.slice(0, end));
  const queryAt = link.indexOf('?');
  return queryAt < 0 ? '' : link.slice(queryAt + 1).replace(/[\t\n\r]/g, '');
}

function encodeQuery(query: string, charset: string): string {
  const name = charsetOfLabel(charset);
  if (!name || name.startsWith('utf-')) return query;
  return whatwg().percentEncodeAfterEncoding(name, query, SPECIAL_QUERY_ESCAPES);
}

export function withoutFragment(url: string): string {
  const fragmentAt = url.indexOf('#');
  return fragmentAt < 0 ? url : url.slice(0, fragmentAt);
}
