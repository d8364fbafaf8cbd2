import { find, isLetter, spells, wordsOf } from './ascii.js';
import { Collector } from './collector.js';
import { MAX_ELEMENT_KINDS } from './elements.js';
import type { HtmlScan } from './findings.js';
import { ForeignContent } from './foreign-content.js';
import { afterComment, endOfRawText, endOfScript } from './section-ends.js';
import { ATTRIBUTE, TagReader } from './tag-reader.js';

export type { HtmlLink, HtmlMeta, HtmlScan, HtmlScript } from './findings.js';

export interface ScanOptions {
  /** Also report images, audio, video and styles. */
  assets?: boolean | undefined;
  /** The page was served as XHTML, where `<script/>` is a whole element and CDATA is text. */
  xhtml?: boolean | undefined;
}

const BANG = 0x21;
const SLASH = 0x2f;
const LESS_THAN = 0x3c;
const GREATER_THAN = 0x3e;
const QUESTION_MARK = 0x3f;
const CDATA_START = '<![CDATA[';

let idleScanner: Scanner | undefined;

/**
 * Reads a page's links, text and metadata in one pass over its bytes, with no tree. Tokens are those of the HTML
 * standard with scripting off. It is our own because the fastest library's tokenizer alone takes several times as long.
 */
export function scanHtml(utf8: Uint8Array, options: ScanOptions = {}): HtmlScan {
  // A scanner that throws half-way is never used again.
  const scanner = idleScanner ?? new Scanner();
  idleScanner = undefined;
  const scan = scanner.scan(Buffer.from(utf8.buffer, utf8.byteOffset, utf8.length), options);
  idleScanner = scanner;
  return scan;
}

class Scanner {
  private readonly tag = new TagReader();
  private readonly collector = new Collector(this.tag);
  private readonly foreign = new ForeignContent();
  /** Start tags less end tags, by element. It stands in for the tree in telling which end tags are stray. */
  private readonly openCounts = new Int32Array(MAX_ELEMENT_KINDS);
  private templateDepth = 0;
  private isXhtml = false;

  scan(page: Buffer, options: ScanOptions): HtmlScan {
    this.isXhtml = options.xhtml ?? false;
    this.templateDepth = 0;
    this.tag.words = wordsOf(page);
    this.openCounts.fill(0);
    this.foreign.clear();
    this.collector.begin(page, options.assets ?? false);
    this.readAll(page);
    return this.collector.finish();
  }

  private readAll(page: Buffer): void {
    const { text } = this.collector;
    const end = page.length;
    let at = 0;
    while (at < end) {
      if (page[at] !== LESS_THAN) {
        at = this.showsText() ? text.appendRun(page, at, end, true) : find(page, LESS_THAN, at);
        continue;
      }
      const second = at + 1 < end ? (page[at + 1] as number) : 0;
      const isEndTag = second === SLASH && at + 2 < end && isLetter(page[at + 2] as number);
      if (!isEndTag && !isLetter(second)) {
        at = this.readOtherMarkup(page, at, second);
        continue;
      }
      at = this.tag.read(page, isEndTag ? at + 2 : at + 1);
      if (at < 0) return;
      if (isEndTag) this.endTag(page);
      else at = this.startTag(page, at);
    }
  }

  private showsText(): boolean {
    return this.templateDepth === 0 && !this.foreign.hidesText;
  }

  /** Comments, declarations, CDATA, and a `<` that starts nothing. */
  private readOtherMarkup(page: Buffer, at: number, second: number): number {
    if (spells(page, at, '<!--')) return afterComment(page, at + 4);
    const allowsCdata = second === BANG && (this.foreign.isOpen || this.isXhtml);
    if (allowsCdata && page.toString('latin1', at, at + CDATA_START.length) === CDATA_START) {
      const close = page.indexOf(']]>', at);
      const end = close < 0 ? page.length : close;
      if (this.showsText()) this.collector.text.appendAll(page, at + CDATA_START.length, end, false);
      return end + 3;
    }
    if (second === BANG || second === QUESTION_MARK || (second === SLASH && at + 2 < page.length)) {
      return find(page, GREATER_THAN, at + 2) + 1;
    }
    if (this.showsText()) this.collector.text.appendAll(page, at, at + 1, false);
    return at + 1;
  }

  /** Returns where to go on, which is past the content of a raw text element. */
  private startTag(page: Buffer, after: number): number {
    const { tag } = this;
    const isForeign = this.foreign.isOpen && this.foreign.takeStartTag(page, tag);
    if (this.templateDepth === 0) this.collector.startTag(isForeign);
    if (isForeign || (this.isXhtml && tag.isSelfClosing)) return after;
    const { id, role } = tag.element;
    if (role === 'raw') return this.readRawText(page, after);
    if (role === 'foreign') this.foreign.enter(page, tag);
    else (this.openCounts[id] as number)++;
    // A declarative shadow root is on screen like any other content.
    if (role === 'template' && (this.templateDepth > 0 || !tag.has(ATTRIBUTE.shadowrootmode))) this.templateDepth++;
    return after;
  }

  private readRawText(page: Buffer, start: number): number {
    const { name } = this.tag.element;
    let end = page.length;
    if (name === 'script') end = endOfScript(page, start);
    else if (name !== 'plaintext') end = endOfRawText(page, start, name);
    if (this.templateDepth === 0) this.collector.rawText(start, end);
    if (end === page.length) return end;
    // Read here, so that it cannot close an SVG element of the same name.
    const after = this.tag.read(page, end + 2);
    if (this.templateDepth === 0) this.collector.endTag(this.tag.element.isBlock);
    return after < 0 ? page.length : after;
  }

  private endTag(page: Buffer): void {
    const { foreign, openCounts, tag } = this;
    const { id, role, name, isBlock } = tag.element;
    const isForeign = foreign.isOpen && foreign.takeEndTag(page, tag);
    const wasOpen = !isForeign && (openCounts[id] as number) > 0;
    if (wasOpen) (openCounts[id] as number)--;
    // A stray end tag means nothing, except that </p> and </br> make elements and any heading closes any other.
    const counts = wasOpen || name === 'p' || name === 'br' || role === 'heading';
    if (this.templateDepth === 0) this.collector.endTag(counts && isBlock);
    else if (wasOpen && role === 'template') this.templateDepth--;
    if (counts && foreign.isOpen) foreign.leave();
  }
}
