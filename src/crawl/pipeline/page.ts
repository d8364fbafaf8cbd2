import { contentRulesOf } from '../../config/content-rules.js';
import { isRendering } from '../../config/rendering.js';
import type { Settings } from '../../config/schema.js';
import { extractContent, type MainContent, visibleText } from '../../formats/content/extract.js';
import { type DocumentBody, followRewrite } from '../../formats/content/rewritten.js';
import { type Document, parseDom } from '../../formats/dom/parse.js';
import { type HtmlScan, scanHtml } from '../../formats/html/scan.js';
import { decodeText, detectCharset, toUtf8 } from '../../formats/media/charset.js';
import { isHtmlType, isTextType, isXmlType, resolveMediaType } from '../../formats/media/media-type.js';
import type { Routing } from '../../formats/url/fragments.js';
import type { TextForms } from '../../formats/warc/document-block.js';
import type { Ticket } from '../../model/batch.js';
import type { ParsedDocument } from '../../model/document.js';
import type { Exchange } from '../../model/exchange.js';
import { type HeaderList, headerValue } from '../../model/headers.js';
import type { Cause, Notes, UrlKind } from '../../model/records.js';
import type { FoundLink, Page } from '../../plugins/contract.js';
import { stampOf } from '../../storage/content/rules.js';
import { signatureOf, signatureOfBytes } from '../../storage/content/signature.js';

/** What the pipeline needs to know of the URL that a response belongs to. */
export type PageOrigin = Pick<Ticket, 'id' | 'kind' | 'depth' | 'score' | 'seed' | 'referrer' | 'notes'> &
  Partial<Pick<Ticket, 'prior'>>;

/** The finder of the URLs that a page's scripts tried to open while it was rendered. */
export const VIA_NAVIGATION = 'render';

/** A response as the plugins see it. Each view of the body is made once, on first use. */
export class ResponsePage implements Page {
  readonly url: string;
  readonly status: number;
  readonly headers: HeaderList;
  readonly mediaType: string;
  readonly truncated: boolean;
  readonly depth: number;
  readonly referrer: string | null;
  readonly notes: Readonly<Notes>;
  readonly document: ParsedDocument;
  readonly links: FoundLink[] = [];
  readonly passOn: Notes = {};
  kind: UrlKind;
  exclusion: string | null = null;
  nofollow: Cause | null = null;
  canonical: string | null = null;
  problem: Cause | null = null;
  rendering: string | null = null;
  navigations: readonly string[] = [];
  private readonly fetchedAt: number;
  private views: {
    scan?: HtmlScan;
    content?: MainContent;
    source?: string;
    dom?: Document;
    baseUrl?: string;
    routing?: Routing;
  } = {};
  private settled: DocumentBody = { text: '', content: '', outline: [] };

  constructor(
    exchange: Exchange,
    readonly body: Uint8Array,
    origin: PageOrigin,
    private readonly settings: Settings,
  ) {
    const header = headerValue(exchange.headers, 'content-type');
    const type = resolveMediaType(header, exchange.url, body);
    const charsetOptions = { markup: isHtmlType(type) || isXmlType(type), fallback: settings.rules.defaultCharset };
    this.url = exchange.url;
    this.status = exchange.status;
    this.fetchedAt = exchange.fetchedAt;
    this.headers = exchange.headers;
    this.mediaType = type;
    this.truncated = exchange.truncated !== null;
    this.kind = origin.kind;
    this.depth = origin.depth;
    this.referrer = origin.referrer;
    this.notes = origin.notes;
    this.document = {
      contentType: type,
      charset: isTextType(type) ? detectCharset(body, header, charsetOptions) : null,
      title: '',
      description: '',
      keywords: '',
      language: '',
      headings: [],
      text: '',
      content: '',
      outline: [],
      links: [],
      metadata: Object.fromEntries(Object.entries(origin.notes.metadata ?? {}).map(([key, value]) => [key, [value]])),
      fields: {},
    };
  }

  get baseUrl(): string {
    if (this.views.baseUrl === undefined) {
      const href = this.html()?.baseHref;
      const base = href ? URL.parse(href, this.url) : null;
      this.views.baseUrl = base?.protocol.startsWith('http') ? base.href : this.url;
    }
    return this.views.baseUrl;
  }

  get isRendered(): boolean {
    return this.rendering !== null;
  }

  /** Hash routes are pages only where a browser tells them apart. */
  get routing(): Routing {
    if (!this.isRendered) return isRendering(this.settings) ? 'hash' : 'none';
    const { links = [], scripts = [] } = this.html() ?? {};
    this.views.routing ??=
      links.some(({ tag, href }) => tag === 'script' && href.includes('docsify')) ||
      scripts.some(({ code }) => code.includes('$docsify'))
        ? 'docsify'
        : 'hash';
    return this.views.routing;
  }

  html(): HtmlScan | null {
    if (!isHtmlType(this.mediaType)) return null;
    const { assets, checkLinks } = this.settings;
    const wantsFragments = checkLinks || this.isRendered || isRendering(this.settings);
    this.views.scan ??= scanHtml(
      this.rendering === null ? toUtf8(this.body, this.document.charset ?? 'utf-8') : Buffer.from(this.rendering),
      { assets: assets || checkLinks, xhtml: this.mediaType !== 'text/html', distinctLinks: !wantsFragments },
    );
    return this.views.scan;
  }

  mainContent(): MainContent | null {
    const scan = this.html();
    if (!scan) return null;
    this.views.content ??= extractContent(scan, contentRulesOf(this.settings.content, this.url));
    return this.views.content;
  }

  /** After a hook, has the content follow the text, and the outline the content. */
  settleContent(): void {
    const { document, settled } = this;
    if (document.text === settled.text && document.content === settled.content) return;
    followRewrite(document, settled);
    this.settled = { text: document.text, content: document.content, outline: document.outline };
  }

  textForms(): TextForms {
    const { scan, content } = this.views;
    const { text } = this.document;
    const isScanText = scan?.text === text;
    const bytes = isScanText ? scan.textBytes : Buffer.from(text);
    if (!scan || content?.text !== this.document.content || (!isScanText && visibleText(scan, content) !== text))
      return { bytes };
    return {
      bytes,
      contentRanges: isScanText ? content.ranges : undefined,
      extraction: stampOf(contentRulesOf(this.settings.content, this.url)),
    };
  }

  signature(): string {
    const { document, url, fetchedAt } = this;
    if (document.text === '') return signatureOfBytes(this.body, document.title);
    const { scan, content } = this.views;
    return signatureOf(document, scan && content ? { scan, content } : null, { url, fetchedAt });
  }

  source(): string {
    this.views.source ??= this.rendering ?? decodeText(this.body, this.document.charset ?? 'utf-8');
    return this.views.source;
  }

  dom(): Document {
    this.views.dom ??= parseDom(this.source(), isHtmlType(this.mediaType) ? 'html' : 'xml');
    return this.views.dom;
  }

  useRendering(markup: string, navigations: readonly string[] = []): void {
    this.navigations = navigations;
    this.rendering = markup;
    this.views = {};
  }

  fail(cause: Cause): void {
    this.problem = cause;
    this.exclusion = cause.reason;
  }
}
