import type { LiteralUse } from './literal-use.js';

export const MAX_LINK_LENGTH = 2048;

const PAGE_EXTENSIONS = 'html?|[sx]html|php\\d?|aspx?|jspx?|cfm|cgi|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf';
const PAGE_FILE = new RegExp(`[^/.\\s]\\.(?:${PAGE_EXTENSIONS})$`, 'i');
const SCRIPT_FILE = /[^/.]\.m?js$/i;
/** Data files are worth a request only when their name says that they list pages. */
const NAVIGATION_DATA_FILE = /(?:nav|menu|toc|tree|sitemap|pages|search)[\w-]{0,40}\.json$/i;
/** Endings of pages that are also common words or property names, so they count only where a link is expected. */
const WEAK_PAGE_EXTENSIONS = 'txt|xml|rss|atom|do|action|pl|jsf|ashx';
const WEAK_PAGE_FILE = new RegExp(`[^/.]\\.(?:${WEAK_PAGE_EXTENSIONS})$`, 'i');
const LINK_EXTENSION = new RegExp(`(?:${PAGE_EXTENSIONS}|${WEAK_PAGE_EXTENSIONS}|m?js|json)\\b`, 'iy');
const ASSET_FILE =
  /\.(?:png|jpe?g|gif|svg|webp|avif|ico|bmp|css|less|scss|map|woff2?|[ot]tf|eot|mp[34]|webm|og[gv]|wav|swf|wasm|[jt]sx?|[cm]js|vue|json)$/i;
const ANY_EXTENSION = /\.[a-z][a-z\d]{0,5}$/i;

/** Markup, code, globs, and the placeholders of routers, templates and printf. */
const NOT_IN_LINKS = /[\p{Cc}<>{}\\^|*"`]|\/:|\/\[|\$\d|%(?![\da-f]{2})|\(\?/iu;
const WEB_ORIGIN = /^(?:https?:)?\/\/(?:[\p{L}\d][\p{L}\d.-]*|\[[\da-f:]+\])(?::\d+)?(?=[/?#]|$)/iu;
const SCHEME = /^[a-z][a-z\d+.-]*:/i;
/** Hosts whose URLs are names of vocabularies, which nobody is meant to open. */
const VOCABULARY =
  /^https?:\/\/(?:www\.w3\.org\/(?:\d{4}|XML|TR\/[^/]+\/DTD)\/|(?:json-)?schema\.org|schemas\.|ns\.|purl\.org\/(?:dc|rss)|ogp\.me)/i;
const HOST_WITHOUT_SCHEME = /^[\w.-]+\.(?:com|org|net|edu|gov|io)(?:\/|$)/i;
/** A request for one of these may change something. */
const ACTION = /(?:^|[/=?&_-])(?:(?:log|sign)[_-]?(?:out|off)|delete|remove|unsubscribe)(?:$|[/.?&=_-])/i;
/** An API, unless the path goes on to a page, as that of a reference manual does. */
const API_FOLDER = /(?:^|\/)(?:api|graphql|ajax|wp-json)(?:$|\/)/i;
const SYSTEM_PATH = /^\/(?:usr|etc|tmp|var|s?bin|proc|opt|mnt|dev\/(?:null|std\w+|tty))(?:\/|$)|node_modules\//;
const ROOTED_WORDS = /^\/[\p{Ll}\d][\p{L}\d%_.~-]*(?:\/[\p{L}\d%_.~-]+)*\/?$/u;
const RELATIVE_FOLDER = /^(?:(?:\.\.?\/)+[\w-]+\/|[\w-]+\/[\w-]+\/)(?:[\w.-]+\/)*$/;
/** `div.html` and `this.doc` are selectors or code. */
const PROPERTY_PATH = /^(?:this|window|document|self|div|span|\$\w*)\.\w+$/;
const MEDIA_TYPE = /^(?:text|application|image|audio|video|font|multipart)\/[\w.+-]+$/;

/** Whether a string names a page or a document by its file extension. */
export function namesPage(value: string): boolean {
  return PAGE_FILE.test(pathOf(value));
}

/** Whether an extension that a link may have starts at `index`. It spares the caller a copy of the string. */
export function isLinkExtensionAt(text: string, index: number): boolean {
  LINK_EXTENSION.lastIndex = index;
  return LINK_EXTENSION.test(text);
}

/** Whether a string is worth a request, given its form and what the script does with it. */
export function looksLikeLink(value: string, use: LiteralUse): boolean {
  if (use === 'other' || value.length > MAX_LINK_LENGTH || NOT_IN_LINKS.test(value) || ACTION.test(value)) {
    return false;
  }
  const origin = WEB_ORIGIN.exec(value)?.[0];
  if (origin !== undefined) return isAbsoluteLink(value, origin, use);
  if (SCHEME.test(value) || value.startsWith('//')) return false;
  const path = pathOf(value);
  if (SCRIPT_FILE.test(path)) return isLoadedScript(path, use);
  if (use === 'import' || HOST_WITHOUT_SCHEME.test(path) || SYSTEM_PATH.test(path)) return false;
  if (PAGE_FILE.test(path)) return isPagePath(path, use);
  if (NAVIGATION_DATA_FILE.test(path)) return use === 'load' || use === 'link';
  if (ASSET_FILE.test(path) || /\s/.test(value) || value.endsWith('=')) return false;
  return isBarePath(path, value, use);
}

function pathOf(value: string): string {
  const end = value.search(/[?#]/);
  return end < 0 ? value : value.slice(0, end);
}

function isAbsoluteLink(value: string, origin: string, use: LiteralUse): boolean {
  if (VOCABULARY.test(value) || /\s|=$/.test(value) || (origin.startsWith('//') && !origin.includes('.'))) return false;
  const path = pathOf(value).slice(origin.length);
  if (SCRIPT_FILE.test(path) || NAVIGATION_DATA_FILE.test(path)) return use !== 'unknown';
  return PAGE_FILE.test(path) || !(ASSET_FILE.test(path) || API_FOLDER.test(path));
}

/** Bundles are full of the names of their source files, so a script counts only where it is loaded. */
function isLoadedScript(path: string, use: LiteralUse): boolean {
  if (path.includes(' ')) return false;
  return use === 'import' ? /^\.{0,2}\//.test(path) : use !== 'unknown';
}

function isPagePath(path: string, use: LiteralUse): boolean {
  if (use === 'navigation' || use === 'link') return true;
  // A space may be part of a file name, but far more often this is a sentence that ends in one.
  if (path.includes(' ') && !/^[\w.-]*\/\S/.test(path)) return false;
  return /^(?:\.{0,2}\/|[\p{L}\d_~%])/u.test(path) && !PROPERTY_PATH.test(path);
}

/** A path with no telling extension, such as `/about` or `guide/intro/`. */
function isBarePath(path: string, value: string, use: LiteralUse): boolean {
  if (use === 'navigation') return path !== '' || value.startsWith('?');
  if (API_FOLDER.test(path)) return false;
  if (WEAK_PAGE_FILE.test(path)) return use === 'link' || path.startsWith('/');
  if (use === 'load' || ANY_EXTENSION.test(path)) return false;
  if (use === 'link') return path.includes('/') && /[\p{L}\d]/u.test(path) && !MEDIA_TYPE.test(path);
  // Shorter ones are regex flags, units and closing tags.
  return (path.length > 4 && ROOTED_WORDS.test(path)) || RELATIVE_FOLDER.test(path);
}
