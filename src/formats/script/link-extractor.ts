import type { Link, SourceDocument } from '../../model/document.js';
import { UsageError } from '../../model/errors.js';
import { scanHtml } from '../html/scan.js';
import { decodeSource } from '../media/charset.js';
import { isHtmlType, isScriptType, resolveMediaType } from '../media/media-type.js';
import { embeddedScriptLinks, scriptFileLinks } from './auto-links.js';
import { configuredSearch, type PatternSearch, type ScriptPatterns, stockSearch } from './pattern-search.js';

const MODES = ['auto', 'ext-parse-js', 'parse-js'] as const;

/** The patterns and the time limit belong to `ext-parse-js`. */
export interface JsLinkOptions extends ScriptPatterns {
  /** `auto` by default. */
  mode?: (typeof MODES)[number] | undefined;
}

export interface JsLinkExtractor {
  /** The links in a script file, or in the scripts, event handlers and `javascript:` links of an HTML page. */
  extract(document: SourceDocument): Link[];
}

/**
 * Finds links in JavaScript, which is searched as text and never run. It makes no requests, so a relative link in a
 * script file is resolved against the script. Throws a UsageError for an invalid option.
 */
export function jsLinkExtractor(
  options: JsLinkOptions = {},
  { warn = (message) => process.emitWarning(message) }: { warn?: ((message: string) => void) | undefined } = {},
): JsLinkExtractor {
  const search = searchOfMode(options, warn);
  return {
    extract: (document) => urlsIn(document, search).map((url) => ({ url, referrer: document.url, metadata: {} })),
  };
}

/** The search that one of the two Nutch modes makes, or null in `auto` mode. */
export function searchOfMode(options: JsLinkOptions, warn: (message: string) => void): PatternSearch | null {
  const { mode = 'auto' } = options;
  if (!MODES.includes(mode)) throw new UsageError(`mode must be one of ${MODES.join(', ')}, not "${mode}"`);
  if (mode === 'auto') return null;
  return mode === 'parse-js' ? stockSearch() : configuredSearch(options, warn);
}

function urlsIn(document: SourceDocument, search: PatternSearch | null): string[] {
  const { url, body, contentType } = document;
  if (!URL.canParse(url)) throw new UsageError(`The document's url must be an absolute URL, not "${url}"`);
  if (search?.includes(url) === false) return [];
  const type = resolveMediaType(contentType, url, typeof body === 'string' ? Buffer.from(body) : body);
  if (isHtmlType(type)) {
    const { baseHref, scripts } = scanHtml(Buffer.from(decodeSource(document)), { xhtml: type !== 'text/html' });
    const base = URL.parse(baseHref ?? '', url)?.href ?? url;
    if (search === null) return embeddedScriptLinks(scripts, base);
    return search.links(
      scripts.map(({ code }) => code),
      base,
      url,
    );
  }
  if (!isScriptType(type) && type !== 'text/plain' && !type.endsWith('json')) return [];
  const code = decodeSource({ ...document, contentType: contentType ?? type });
  if (search !== null) return search.links([code], url, url);
  const { settled, readings } = scriptFileLinks({ url, code });
  return [...new Set([...settled, ...(readings[0] ?? [])])];
}
