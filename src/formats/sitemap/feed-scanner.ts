import { type Attributes, localName, type MarkupListener, prefixOf } from './markup.js';

export interface FeedText {
  value: string;
  /** `loose` is plain text that may hold HTML entities, as RSS titles do. */
  format: 'plain' | 'loose' | 'html';
  /** The xml:base in force, or an empty string. */
  base: string;
}

/** An item, or the channel itself. */
export interface FeedPart {
  title?: FeedText;
  summary?: FeedText;
  content?: FeedText;
  /** Where the item can be read. */
  pages: string[];
  /** Enclosures, comments, further pages of the feed and links inside XHTML content. */
  related: string[];
  permalink?: string;
  updated?: string;
  published?: string;
}

interface Capture {
  field: Field;
  depth: number;
  text: FeedText;
}

type Field = 'title' | 'summary' | 'content' | 'link' | 'comments' | 'permalink' | 'updated' | 'published';

const FIELDS = new Map<string, Field>([
  ['title', 'title'],
  ['description', 'summary'],
  ['summary', 'summary'],
  ['subtitle', 'summary'],
  ['tagline', 'summary'],
  ['content', 'content'],
  ['content:encoded', 'content'],
  ['link', 'link'],
  ['comments', 'comments'],
  ['guid', 'permalink'],
  ['updated', 'updated'],
  ['atom:updated', 'updated'],
  ['modified', 'updated'],
  ['pubdate', 'published'],
  ['published', 'published'],
  ['dc:date', 'published'],
]);
/** Relations that name a service or the feed itself, not something to read. */
const SKIPPED_RELATIONS = /^(?:self|hub|edit|edit-media|search|service\.\w+)$/;
const INLINE_TAGS = new Set(['a', 'b', 'i', 'u', 'em', 'strong', 'span', 'code', 'sub', 'sup']);
/** Every link repeats its base, so a huge one would multiply the size of the feed. */
const MAX_BASE_LENGTH = 2048;

/** Resolves against an xml:base. A relative base gives a relative result, to be resolved against the feed's URL. */
export function withBase(href: string, base: string): string {
  if (base === '' || /^[a-z][a-z\d+.-]*:/i.test(href)) return href;
  const absolute = URL.parse(href, base);
  if (absolute) return absolute.href;
  if (href.startsWith('//')) return href;
  if (base.startsWith('//')) return URL.parse(href, `http:${base}`)?.href.slice('http:'.length) ?? href;
  if (href.startsWith('/')) return href;
  const path = base.replace(/[?#].*/s, '');
  return /^[^?#]/.test(href) ? path.slice(0, path.lastIndexOf('/') + 1) + href : path + href;
}

/** Reads RSS 0.9 to 2.0 and Atom as they stream by. Each item is handed over as it ends. */
export class FeedScanner implements MarkupListener {
  readonly channel: FeedPart = { pages: [], related: [] };
  private item: FeedPart | undefined;
  private capture: Capture | undefined;
  private readonly bases: string[] = [];
  private isAtom = false;

  constructor(private readonly onItem: (item: FeedPart) => void) {}

  open(name: string, attributes: Attributes, ancestors: readonly string[]): void {
    const base = this.enterBase(attributes['xml:base'], ancestors.length);
    const local = localName(name);
    const parent = ancestors.at(-1) ?? '';
    if (local === 'item' || local === 'entry') {
      this.endItem();
      this.item = { pages: [], related: [], permalink: attributes['rdf:about'] };
    } else if (this.capture) {
      if (!INLINE_TAGS.has(local)) this.capture.text.value += '\n';
      if (local === 'a') this.addLink('related', attributes.href, base);
    } else if (local === 'feed') {
      this.isAtom = true;
    } else if (/^(?:item|entry|channel|feed)$/.test(localName(parent))) {
      this.openChild(prefixOf(name) === prefixOf(parent) ? local : name, attributes, base, ancestors.length);
    }
  }

  text(text: string): void {
    if (this.capture) this.capture.text.value += text;
  }

  close(name: string, implied: boolean, ancestors: readonly string[]): void {
    const local = localName(name);
    if (this.capture?.depth === ancestors.length) {
      // A link with no end tag was cut short.
      if (!implied || this.capture.text.format === 'html') this.store(this.capture);
      this.capture = undefined;
    } else if (local === 'item' || local === 'entry') {
      if (!implied) this.endItem();
    } else if (this.capture && !INLINE_TAGS.has(local)) {
      this.capture.text.value += '\n';
    }
  }

  /** Call once more after the last chunk, for an item that was never closed. */
  endItem(): void {
    const { item } = this;
    this.item = this.capture = undefined;
    if (!item) return;
    if (item.pages.length === 0 && item.permalink) item.pages.push(item.permalink);
    this.onItem(item);
  }

  private enterBase(declared: string | undefined, depth: number): string {
    const inherited = this.bases[depth - 1] ?? '';
    const base = declared ? withBase(declared.trim(), inherited) : inherited;
    this.bases[depth] = base.length > MAX_BASE_LENGTH ? inherited : base;
    return this.bases[depth];
  }

  private openChild(name: string, attributes: Attributes, base: string, depth: number): void {
    if (localName(name) === 'link' && attributes.href !== undefined) {
      const relation = attributes.rel?.toLowerCase() || 'alternate';
      if (SKIPPED_RELATIONS.test(relation)) return;
      this.addLink(relation === 'alternate' ? 'pages' : 'related', attributes.href, base);
      return;
    }
    if (name === 'enclosure') this.addLink('related', attributes.url, base);
    if (name === 'content') this.addLink('related', attributes.src, base);
    const field = FIELDS.get(name);
    if (!field || attributes.isPermaLink === 'false') return;
    this.capture = { field, depth, text: { value: '', format: this.formatOf(field, attributes.type), base } };
  }

  private formatOf(field: Field, type: string | undefined): FeedText['format'] {
    if (this.isAtom) return type === 'html' || type === 'text/html' ? 'html' : 'plain';
    return field === 'title' ? 'loose' : field === 'summary' || field === 'content' ? 'html' : 'plain';
  }

  private store({ field, text }: Capture): void {
    const part = this.item ?? this.channel;
    const value = text.value.trim();
    if (field === 'title' || field === 'summary' || field === 'content') part[field] ??= text;
    else if (field === 'link') this.addLink('pages', value, text.base);
    else if (field === 'comments') this.addLink('related', value, text.base);
    else if (field !== 'permalink' || /^https?:\/\//i.test(value)) part[field] = value;
  }

  private addLink(list: 'pages' | 'related', href: string | undefined, base: string): void {
    if (href?.trim()) (this.item ?? this.channel)[list].push(withBase(href.trim(), base));
  }
}
