import type { Settings } from '../../config/schema.js';
import { type MainContent, visibleText } from '../../formats/content/extract.js';
import { compileSelector } from '../../formats/dom/selector.js';
import { cssLinks } from '../../formats/html/css-links.js';
import { parseLinkHeader } from '../../formats/html/link-header.js';
import { kindOfRelation } from '../../formats/html/link-relations.js';
import { parseRefresh } from '../../formats/html/refresh.js';
import type { HtmlLink, HtmlScan } from '../../formats/html/scan.js';
import { hasRoute } from '../../formats/url/fragments.js';
import { headerValue, headerValues } from '../../model/headers.js';
import type { UrlKind } from '../../model/records.js';
import type { BuiltIn, FoundLink, Page } from '../contract.js';
import { mediaTest } from '../url-rules/plugin.js';
import { inSetting } from './in-setting.js';

/** A refresh sooner than this is a redirect, as in Nutch. */
const REDIRECT_SECONDS = 5;
const NOFOLLOW = /(?:^|[\s,])nofollow(?:$|[\s,])/;
const CANONICAL = /(?:^|\s)canonical(?:$|\s)/;
const UNTIDY = /[^\S ]| {2}|^ | $/;
const FRAME_TAGS = new Set(['frame', 'iframe', 'object', 'embed']);

type MediaTest = ReturnType<typeof mediaTest>;

function kindOf(link: HtmlLink, page: Page, isMedia: MediaTest): UrlKind | null {
  if (link.tag === 'a' || link.tag === 'area') return 'page';
  // A framed picture or film is part of the page, as an <img> is.
  if (FRAME_TAGS.has(link.tag)) return isMedia(URL.parse(link.href, page.baseUrl)?.href ?? page.url) ? 'asset' : 'page';
  if (link.tag === 'link') return kindOfRelation(link);
  return link.tag === 'script' ? 'script' : 'asset';
}

function addElementLinks(page: Page, scan: HtmlScan, isMedia: MediaTest): void {
  const staysOnPage = page.baseUrl === page.url;
  for (const link of scan.links) {
    const { href, text, tag, rel } = link;
    const kind = staysOnPage && href[0] === '#' && !hasRoute(href) ? null : kindOf(link, page, isMedia);
    if (!kind) continue;
    page.links.push({ href, text, via: tag, kind, nofollow: rel !== '' && NOFOLLOW.test(rel) });
  }
}

function addStyleLinks(page: Page, scan: HtmlScan): void {
  for (const style of scan.styles)
    for (const href of cssLinks(style)) page.links.push({ href, via: 'style', kind: 'asset' });
}

function refreshLink(page: Page, content: string | undefined): FoundLink[] {
  const refresh = content === undefined ? null : parseRefresh(content);
  if (!refresh?.url || URL.parse(refresh.url, page.baseUrl)?.href === page.url) return [];
  // A page with much to say keeps its refresh in <noscript>, for visitors that it takes us for.
  const redirect = refresh.delaySeconds < REDIRECT_SECONDS && page.document.text.length < 1000;
  if (redirect) page.exclusion ??= 'refresh';
  return [{ href: refresh.url, via: 'refresh', redirect }];
}

const firstMeta = ({ metas }: HtmlScan, name: string) => metas.find((meta) => meta.name === name)?.content;

const tidy = (text = ''): string => (UNTIDY.test(text) ? text.replace(/\s+/g, ' ').trim() : text);

/** Meta tags that say what the properties of a PDF or Office file do, and are kept under the same keys. */
const PROPERTIES = new Map([
  ...['author', 'dc.creator', 'dcterms.creator'].map((name) => [name, 'author'] as const),
  ...['article:modified_time', 'og:updated_time', 'dcterms.modified', 'last-modified'].map(
    (name) => [name, 'modified'] as const,
  ),
]);

/** `keys` has the metadata key of each name that is kept. */
function readMetas({ document }: Page, scan: HtmlScan, keys: ReadonlyMap<string, string>): void {
  document.description = tidy(firstMeta(scan, 'description') ?? firstMeta(scan, 'og:description'));
  document.keywords = tidy(firstMeta(scan, 'keywords'));
  document.language = scan.language || tidy(firstMeta(scan, 'content-language'));
  for (const { name, content } of scan.metas) {
    const property = PROPERTIES.get(name);
    if (property && content) document.metadata[property] ??= [tidy(content)];
    const key = keys.has('*') ? `metatag.${name}` : keys.get(name);
    if (key === undefined) continue;
    document.metadata[key] ??= [];
    document.metadata[key].push(content);
  }
}

function checkSelectors({ sites, ...general }: Settings['content']): void {
  const named = Object.entries(sites).map(([site, rules]) => [`content.sites["${site}"]`, rules] as const);
  for (const [name, { keep = [], drop = [] }] of [['content', general] as const, ...named]) {
    inSetting(`${name}.keep`, () => keep.map(compileSelector));
    inSetting(`${name}.drop`, () => drop.map(compileSelector));
  }
}

export function htmlPlugin(settings: Settings): BuiltIn {
  checkSelectors(settings.content);
  const isMedia = mediaTest(settings);
  const metatags = new Map(
    settings.index.metatags.map((name) => [name.toLowerCase(), `metatag.${name.toLowerCase()}`]),
  );
  /** A script or sitemap URL that answers with a page has met a site's answer to every path. */
  const scanOf = (page: Page): HtmlScan | null =>
    page.kind === 'script' || page.kind === 'sitemap' ? null : page.html();
  return {
    parse(page) {
      const scan = scanOf(page);
      if (!scan) return false;
      page.document.title = scan.title;
      const content = page.mainContent() as MainContent;
      page.document.text = visibleText(scan, content);
      page.document.content = content.text;
      page.document.outline = content.outline;
      page.document.linkShare = content.linkShare();
      page.document.headings = scan.headings;
      readMetas(page, scan, metatags);
      page.canonical = scan.links.find(({ tag, rel }) => tag === 'link' && CANONICAL.test(rel))?.href ?? null;
      return true;
    },
    extractLinks(page) {
      const scan = scanOf(page);
      if (!scan) return undefined;
      if (settings.htmlLinks) {
        addElementLinks(page, scan, isMedia);
        addStyleLinks(page, scan);
      }
      return refreshLink(page, firstMeta(scan, 'refresh'));
    },
  };
}

/** The Link, Refresh and Content-Language headers, of any response. */
export function headerPlugin(): BuiltIn {
  const utf8 = (value: string): string => Buffer.from(value, 'latin1').toString();
  return {
    extractLinks(page) {
      page.document.language ||= headerValue(page.headers, 'content-language')?.split(',')[0]?.trim() ?? '';
      const refresh = headerValue(page.headers, 'refresh');
      const links = refreshLink(page, refresh && utf8(refresh));
      for (const link of headerValues(page.headers, 'link').flatMap((value) => parseLinkHeader(utf8(value)))) {
        // <base> does not apply to headers.
        const href = URL.parse(link.href, page.url)?.href ?? link.href;
        const kind = kindOfRelation(link);
        if (CANONICAL.test(link.rel)) page.canonical ??= href;
        if (kind) links.push({ href, kind, via: 'link header' });
      }
      return links;
    },
  };
}

export function cssPlugin(): BuiltIn {
  return {
    mediaTypes: ['text/css'],
    extractLinks: (page) => cssLinks(page.source()).map((href) => ({ href, kind: 'asset' })),
  };
}
