import { Findings, type HtmlScan, MAX_ANCHOR_BYTES, type PooledLink } from './findings.js';
import { EMPTY, type Pooled, StringPool } from './string-pool.js';
import { ATTRIBUTE, type Attribute, type TagReader } from './tag-reader.js';
import { TextBuffer } from './text-buffer.js';

/** A heading that is never closed would otherwise hold the rest of the page. */
const MAX_HEADING_BYTES = 1024;
const NO_PAGE = Buffer.alloc(0);

/** Notes what the tags of a page mean to a crawler. The scanner tells it of each one that is not inert. */
export class Collector {
  readonly text = new TextBuffer();
  private readonly pool = new StringPool();
  private page: Buffer = NO_PAGE;
  private wantsAssets = false;
  private found = new Findings();
  private anchor: PooledLink | null = null;
  private anchorStart = 0;
  private headingStart = -1;

  constructor(private readonly tag: TagReader) {}

  begin(page: Buffer, wantsAssets: boolean): void {
    this.page = page;
    this.wantsAssets = wantsAssets;
    this.text.begin(page.length);
  }

  finish(): HtmlScan {
    this.closeAnchor();
    this.closeHeading();
    const scan = this.found.resolve(this.pool.strings(), this.text.toString());
    this.page = NO_PAGE;
    this.found = new Findings();
    this.pool.clear();
    this.text.clear();
    return scan;
  }

  startTag(isForeign: boolean): void {
    const { role, name, isBlock } = this.tag.element;
    if (isBlock && !isForeign) this.text.breakBlock();
    if (this.tag.hasKnownAttributes()) this.noteCodeInAttributes();
    if (role === 'plain') return;
    if (role === 'anchor') this.openAnchor(isForeign);
    else if (isForeign) return;
    else if (role === 'heading') this.openHeading(name);
    else if (role === 'cell') this.closeAnchor();
    else if (role === 'reference') this.noteReference(name);
    else if (role === 'media') this.noteMedia(name);
    else if (role === 'meta') this.noteMeta();
    else if (role === 'base' && this.tag.has(ATTRIBUTE.href)) this.found.baseHref ??= this.value(ATTRIBUTE.href);
    else if (role === 'root') this.found.language ||= this.value(ATTRIBUTE.lang) || this.value(ATTRIBUTE['xml:lang']);
    else if (name === 'script' || name === 'iframe') this.addLink(ATTRIBUTE.src);
  }

  endTag(endsBlock: boolean): void {
    const { role } = this.tag.element;
    if (role === 'anchor' || role === 'cell') this.closeAnchor();
    else if (role === 'heading') this.closeHeading();
    if (endsBlock) this.text.breakBlock();
  }

  /** The content of the raw text element whose start tag was read last. */
  rawText(start: number, end: number): void {
    const { name } = this.tag.element;
    if (name === 'title') this.found.title ??= this.titleOf(start, end);
    else if (start === end) return;
    else if (name === 'script') {
      const code = this.page.toString('utf8', start, end);
      this.found.scripts.push({ place: 'inline', code, type: this.value(ATTRIBUTE.type) });
    } else if (name === 'style') {
      if (this.wantsAssets) this.found.styles.push(this.page.toString('utf8', start, end));
    } else if (this.tag.element.isBlock) this.text.appendAll(this.page, start, end, name === 'textarea');
  }

  private titleOf(start: number, end: number): Pooled {
    const { text } = this;
    const mark = text.length;
    text.appendAll(this.page, start, end, true);
    const title = this.pool.addLine(text.bytes, mark, text.length, text.length);
    text.length = mark;
    return title;
  }

  private value(attribute: Attribute): Pooled {
    const { tag } = this;
    return tag.has(attribute)
      ? this.pool.addValue(this.page, this.tag.words, tag.valueStart(attribute), tag.valueEnd(attribute))
      : EMPTY;
  }

  private noteCodeInAttributes(): void {
    if (this.tag.has(ATTRIBUTE['on*'])) {
      const { handlers } = this.tag;
      for (let i = 0; i < handlers.length; i += 2) {
        const code = this.pool.addValue(this.page, this.tag.words, handlers[i] as number, handlers[i + 1] as number);
        if (code !== EMPTY) this.found.scripts.push({ place: 'handler', code, type: EMPTY });
      }
    }
    const style = this.wantsAssets ? this.value(ATTRIBUTE.style) : EMPTY;
    if (style !== EMPTY) this.found.styles.push(style);
  }

  /** A tag's handlers are noted before its link, but scripts are reported in document order. */
  private handlersAfterHref(): number {
    if (!this.tag.has(ATTRIBUTE['on*'])) return 0;
    const { handlers } = this.tag;
    const hrefStart = this.tag.valueStart(ATTRIBUTE.href);
    return handlers.filter((start, i) => i % 2 === 0 && start > hrefStart && start !== handlers[i + 1]).length;
  }

  private addLink(attribute: Attribute): PooledLink | null {
    if (!this.tag.has(attribute)) return null;
    const href = this.value(attribute);
    if (attribute === ATTRIBUTE.href && this.pool.lastHadScriptScheme) {
      const { scripts } = this.found;
      scripts.splice(scripts.length - this.handlersAfterHref(), 0, { place: 'href', code: href, type: EMPTY });
    }
    const link: PooledLink = {
      href,
      tag: this.tag.element.name,
      text: EMPTY,
      rel: this.value(ATTRIBUTE.rel),
      type: this.value(ATTRIBUTE.type),
      alt: this.value(ATTRIBUTE.alt),
      isSrcset: attribute === ATTRIBUTE.srcset,
    };
    this.found.links.push(link);
    return link;
  }

  private openAnchor(isForeign: boolean): void {
    this.closeAnchor();
    this.anchor = this.addLink(ATTRIBUTE.href) ?? (isForeign ? this.addLink(ATTRIBUTE['xlink:href']) : null);
    this.anchorStart = this.text.length;
  }

  private closeAnchor(): void {
    if (this.anchor === null) return;
    this.anchor.text = this.pool.addLine(this.text.bytes, this.anchorStart, this.text.length, MAX_ANCHOR_BYTES);
    this.anchor = null;
  }

  private openHeading(name: string): void {
    this.closeHeading();
    if (name <= 'h3') this.headingStart = this.text.length;
  }

  private closeHeading(): void {
    if (this.headingStart < 0) return;
    const heading = this.pool.addLine(this.text.bytes, this.headingStart, this.text.length, MAX_HEADING_BYTES);
    if (heading !== EMPTY) this.found.headings.push(heading);
    this.headingStart = -1;
  }

  private noteReference(name: string): void {
    if (name === 'area' || name === 'link') this.addLink(ATTRIBUTE.href);
    else this.addLink(name === 'object' ? ATTRIBUTE.data : ATTRIBUTE.src);
  }

  private noteMedia(name: string): void {
    if (this.anchor !== null && name === 'img') this.anchor.alt ||= this.value(ATTRIBUTE.alt);
    if (!this.wantsAssets) return;
    this.addLink(ATTRIBUTE.src);
    this.addLink(ATTRIBUTE.poster);
    this.addLink(ATTRIBUTE.srcset);
  }

  private noteMeta(): void {
    if (!this.tag.has(ATTRIBUTE.content)) return;
    const names = [this.value(ATTRIBUTE.name), this.value(ATTRIBUTE.property), this.value(ATTRIBUTE['http-equiv'])];
    this.found.metas.push({ names, content: this.value(ATTRIBUTE.content) });
  }
}
