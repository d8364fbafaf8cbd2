import type { Link, SourceDocument } from '../../model/document.js';
import type { DomLinkConfig, LinkSelector } from '../../model/dom-rule.js';
import { decodeSource, detectCharset } from '../media/charset.js';
import { mediaTypeOf } from '../media/media-type.js';
import { createUrlResolver } from '../url/resolve.js';
import { compileRule, compileSettings, type LinkRule, type LinkSettings, type Warn } from './link-settings.js';
import { type Document, type Element, MAX_ELEMENTS, parseDom } from './parse.js';
import type { Selector } from './selector.js';
import { collapseSpace, innerMarkupOf, textOf } from './text.js';
import { attributeName, attributeOf, baseHrefOf, hasTag, keepOnly, removeAll } from './tree.js';

export interface DomLinkExtractor {
  /** Whether the content type and the fields allow extraction. It never reads the body. */
  appliesTo(document: Omit<SourceDocument, 'body'>): boolean;
  extract(document: SourceDocument): Link[];
  readonly linkSelectors: LinkSelector[];
  addLinkSelector(selector: string, extract?: string): void;
  /** Removes every entry with exactly this selector. */
  removeLinkSelector(selector: string): void;
  clearLinkSelectors(): void;
}

const MAX_VALUE_LENGTH = 65_536;
/** Nested matches each repeat what is inside them. Past this many characters, links go without text and markup. */
const MAX_CONTENT_LENGTH = 16_000_000;

/** Finds links with jsoup selectors. Throws a UsageError that names the setting at fault. See docs/dom-links.md. */
export function domLinkExtractor(config: DomLinkConfig = {}, options: { warn?: Warn } = {}): DomLinkExtractor {
  const warn = options.warn ?? ((message) => process.emitWarning(message, 'DraglineWarning'));
  const settings = compileSettings(config, warn);
  return {
    appliesTo: (document) => applies(settings, document),
    extract(document) {
      if (!applies(settings, document)) return [];
      const { isSourceField } = settings;
      const { url, body, contentType } = document;
      const isDecoded = isSourceField || typeof body === 'string';
      const charset = isDecoded ? 'utf-8' : settings.charset || detectCharset(body, contentType);
      const texts = isSourceField ? valuesOf(document, isSourceField) : [decodeSource(document, charset)];
      const collector = new LinkCollector(settings, url, charset, warn);
      for (const text of texts) collector.read(parseDom(text, settings.parser));
      return collector.links;
    },
    get linkSelectors() {
      return settings.rules.map(({ source }) => ({ ...source }));
    },
    addLinkSelector(selector, extract) {
      settings.rules.push(compileRule({ selector, extract }, warn));
    },
    removeLinkSelector(selector) {
      settings.rules = settings.rules.filter(({ source }) => source.selector !== selector);
    },
    clearLinkSelectors() {
      settings.rules = [];
    },
  };
}

function applies(settings: LinkSettings, document: Omit<SourceDocument, 'body'>): boolean {
  const { acceptsType, restrictions, isSourceField } = settings;
  return (
    acceptsType(mediaTypeOf(document.contentType) || 'text/html') &&
    (restrictions.length === 0 || restrictions.some(({ field, value }) => valuesOf(document, field).some(value))) &&
    (!isSourceField || valuesOf(document, isSourceField).length > 0)
  );
}

function valuesOf({ fields }: Pick<SourceDocument, 'fields'>, isWanted: (name: string) => boolean): string[] {
  return Object.entries(fields ?? {}).flatMap(([name, values]) => (isWanted(name) ? values : []));
}

/** Gathers the distinct links of one document. */
class LinkCollector {
  readonly links: Link[] = [];
  private readonly seen = new Set<string>();
  private contentLength = 0;

  constructor(
    private readonly settings: LinkSettings,
    private readonly pageUrl: string,
    private readonly charset: string,
    private readonly warn: Warn,
  ) {}

  read(tree: Document): void {
    if (tree.capped) this.warn(`${this.pageUrl}: only the first ${MAX_ELEMENTS} elements were searched for links`);
    const { kept, removed, rules } = this.settings;
    const baseUrl = baseUrlOf(tree, this.pageUrl);
    const matches = (selectors: Selector[]) => new Set(selectors.flatMap((each) => each.select(tree, baseUrl)));
    if (kept.length > 0) keepOnly(tree, matches(kept));
    removeAll(matches(removed));
    for (const rule of rules) {
      for (const element of rule.selector.select(tree, baseUrl)) this.add(element, rule, baseUrl);
    }
  }

  private add(element: Element, { extract }: LinkRule, baseUrl: string | undefined): void {
    const { ignoreNofollow, ignoreLinkData, protocols } = this.settings;
    if (!ignoreNofollow && isNofollow(element)) return;
    const value = extract.read(element, baseUrl).trim();
    if (value.length > MAX_VALUE_LENGTH) return;
    const href = extract.attribute === 'content' && isRefresh(element) ? refreshTarget(value) : value;
    const url = href ? this.resolve(href, baseUrl) : null;
    if (!url || !protocols.has(url.protocol)) return;
    const metadata = ignoreLinkData ? {} : this.metadataOf(element, extract.attribute);
    const key = JSON.stringify([url.href, Object.entries(metadata).sort()]);
    if (this.seen.has(key)) return;
    this.seen.add(key);
    this.links.push({ url: url.href, referrer: this.pageUrl, metadata });
  }

  /** A browser writes the query in the encoding of the page. */
  private resolve(href: string, baseUrl: string | undefined): URL | null {
    const url = URL.parse(href, baseUrl);
    if (url?.search && this.charset !== 'utf-8' && /\P{ASCII}/u.test(href)) {
      url.search = new URL(createUrlResolver(url.href, this.charset)(href) ?? url).search;
    }
    return url;
  }

  private metadataOf(element: Element, source: string | undefined): Link['metadata'] {
    const metadata: Link['metadata'] = { tag: element.tagName };
    if (source) metadata.attr = source;
    if (element.childNodes.length > 0 && this.contentLength < MAX_CONTENT_LENGTH) {
      const [text, markup] = [textOf(element), collapseSpace(innerMarkupOf(element))];
      if (text) metadata.text = text;
      if (markup && markup !== text) metadata.markup = markup;
      this.contentLength += text.length + markup.length;
    }
    for (const attribute of element.attrs) {
      const name = attributeName(attribute);
      if (name.toLowerCase() !== source && attribute.value.trim()) metadata[`attr.${name}`] = attribute.value;
    }
    return metadata;
  }
}

/** Undefined when there is nothing to resolve against, so that absolute links still parse. */
function baseUrlOf(tree: Document, pageUrl: string): string | undefined {
  const href = baseHrefOf(tree);
  const page = URL.parse(pageUrl)?.href;
  const base = href === undefined ? null : URL.parse(href, page);
  // HTML, "set the frozen base URL".
  return base && base.protocol !== 'data:' && base.protocol !== 'javascript:' ? base.href : page;
}

function isNofollow(element: Element): boolean {
  return hasTag(element, 'a') && /(?:^|[\s,])nofollow(?:$|[\s,])/i.test(attributeOf(element, 'rel') ?? '');
}

function isRefresh(element: Element): boolean {
  return hasTag(element, 'meta') && attributeOf(element, 'http-equiv')?.trim().toLowerCase() === 'refresh';
}

/** Empty for a bare delay. */
function refreshTarget(content: string): string {
  const target = (/url\s*=(.*)/is.exec(content) ?? /^[\d.]*\s*[;,](.*)/s.exec(content))?.[1]?.trim() ?? '';
  return (/^(?:"([^"]*)|'([^']*))/.exec(target)?.slice(1).join('') ?? target).trim();
}
