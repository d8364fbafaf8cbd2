import { decodeReferences } from '../html/references.js';
import { type Tag, TreeBuilder } from './builder.js';
import { type Element, NO_ATTRIBUTES } from './element.js';

const SLASH = 0x2f;
const EQUALS = 0x3d;
const GREATER_THAN = 0x3e;
const COMMON_ATTRIBUTES = ['class', 'href', 'title', 'id'];
/** In XML it may hold declarations in brackets, each with a `>` of its own. */
const UNCLOSED_DOCTYPE = /^!doctype[^[]*\[[^\]]*$/i;
const COMMENT_END = /--!?>/g;
/** The elements that hold no tags, with what ends each. */
const TEXT_ENDS = new Map(
  ['script', 'style', 'xmp', 'iframe', 'noembed', 'noframes', 'title', 'textarea'].map((name) => [
    name,
    new RegExp(`</${name}[\\t\\n\\f\\r />]`, 'gi'),
  ]),
).set('plaintext', /$/g);

const isSpace = (code: number): boolean => code === 0x20 || code === 0x0a || code === 9 || code === 0x0d || code === 12;
const isLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;

/**
 * Parses a page or a part of one into a light tree, without `html`, `head`, `body` or comments. It is our own because
 * with parse5 a Markdown export takes several times as long. In `xhtml`, `<a/>` is a whole element and CDATA is text.
 */
export function parseTree(html: string, xhtml = false): Element {
  return new Tokenizer(html, xhtml).run();
}

class Tokenizer {
  private readonly builder = new TreeBuilder();
  private readonly shortTags = new Map<number, Tag>();
  private at = 0;
  private closesItself = false;

  constructor(
    private readonly html: string,
    private readonly xhtml: boolean,
  ) {}

  run(): Element {
    const { html, builder } = this;
    while (this.at < html.length) {
      const start = this.nextMarkup();
      if (start > this.at) builder.text(decodeReferences(html.slice(this.at, start), false));
      this.at = start + 1;
      if (start === html.length) break;
      const first = html.charCodeAt(this.at);
      if (isLetter(first)) this.startTag();
      else if (first === SLASH && isLetter(html.charCodeAt(this.at + 1))) this.endTag();
      else this.declaration();
    }
    return builder.finish();
  }

  private nextMarkup(): number {
    const { html } = this;
    for (let at = this.at; ; at++) {
      if (html.charCodeAt(at) !== 0x3c) at = html.indexOf('<', at);
      if (at < 0) return html.length;
      const next = html.charCodeAt(at + 1);
      if (isLetter(next) || next === SLASH || next === 0x21 || next === 0x3f) return at;
    }
  }

  private startTag(): void {
    const { html, builder } = this;
    const tag = this.tag();
    const attributes = this.attributes();
    if (!attributes) return;
    const isEmpty = this.closesItself && (this.xhtml || tag.isForeign || (builder.isInForeign && !tag.isBlock));
    builder.start(tag, attributes, isEmpty);
    const textEnd = isEmpty ? undefined : TEXT_ENDS.get(tag.name);
    if (!textEnd) return;
    textEnd.lastIndex = this.at;
    const end = textEnd.exec(html)?.index ?? html.length;
    const text = html.slice(this.at, end);
    builder.text(tag.name === 'title' || tag.name === 'textarea' ? decodeReferences(text, false) : text);
    this.at = end;
  }

  private endTag(): void {
    this.at++;
    const tag = this.tag();
    if (this.attributes()) this.builder.end(tag);
  }

  private declaration(): void {
    const { html, at } = this;
    if (html.startsWith('!--', at)) {
      COMMENT_END.lastIndex = at + 1;
      this.at = COMMENT_END.test(html) ? COMMENT_END.lastIndex : html.length;
    } else if (html.startsWith('![CDATA[', at) && (this.xhtml || this.builder.isInForeign)) {
      this.at += '![CDATA['.length;
      this.builder.text(this.upTo(']]>'));
    } else {
      const written = this.upTo('>');
      if (!this.xhtml || !UNCLOSED_DOCTYPE.test(written) || !html.includes(']', this.at)) return;
      this.upTo(']');
      this.upTo('>');
    }
  }

  private upTo(mark: string): string {
    const start = this.at;
    const found = this.html.indexOf(mark, start);
    const end = found < 0 ? this.html.length : found;
    this.at = end + mark.length;
    return this.html.slice(start, end);
  }

  /** Most names are a few small letters, which make a number, and need no string. */
  private tag(): Tag {
    const { html, at: start } = this;
    let key = 0;
    let end = start;
    let code = html.charCodeAt(end);
    for (; code >= 0x61 && code <= 0x7a && end - start < 6; code = html.charCodeAt(++end)) key = 32 * key + code - 0x60;
    if (code !== GREATER_THAN && code !== 0x20) return this.builder.tag(this.name(false));
    this.at = end;
    let tag = this.shortTags.get(key);
    if (!tag) {
      tag = this.builder.tag(html.slice(start, end));
      this.shortTags.set(key, tag);
    }
    return tag;
  }

  private attributeName(): string {
    for (const name of COMMON_ATTRIBUTES) {
      if (this.html.charCodeAt(this.at + name.length) !== EQUALS || !this.html.startsWith(name, this.at)) continue;
      this.at += name.length;
      return name;
    }
    return this.name(true).toLowerCase();
  }

  private name(isOfAttribute: boolean): string {
    const { html, at: start } = this;
    let end = start + 1;
    for (; end < html.length; end++) {
      const code = html.charCodeAt(end);
      if (code > GREATER_THAN) continue;
      if (code === GREATER_THAN || code === SLASH || isSpace(code) || (isOfAttribute && code === EQUALS)) break;
    }
    this.at = end;
    return html.slice(start, end);
  }

  /** Reads to the end of the tag. Null if the page ends first. */
  private attributes(): readonly string[] | null {
    const { html } = this;
    let attributes: string[] | undefined;
    this.closesItself = false;
    while (this.at < html.length) {
      const code = html.charCodeAt(this.at);
      if (code === GREATER_THAN) {
        this.at++;
        return attributes ?? NO_ATTRIBUTES;
      }
      this.closesItself = code === SLASH;
      if (code === SLASH || isSpace(code)) this.at++;
      else {
        const name = this.attributeName();
        const value = decodeReferences(this.value(), true);
        if (attributes) attributes.push(name, value);
        else attributes = [name, value];
      }
    }
    return null;
  }

  private value(): string {
    const { html } = this;
    while (isSpace(html.charCodeAt(this.at))) this.at++;
    if (html.charCodeAt(this.at) !== EQUALS) return '';
    do this.at++;
    while (isSpace(html.charCodeAt(this.at)));
    const start = this.at;
    const quote = html[start];
    if (quote === '"' || quote === "'") {
      this.at++;
      return this.upTo(quote);
    }
    while (this.at < html.length && html[this.at] !== '>' && !isSpace(html.charCodeAt(this.at))) this.at++;
    return html.slice(start, this.at);
  }
}
