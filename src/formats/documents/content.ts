import type { Fields } from '../../model/document.js';
import { DraglineError } from '../../model/errors.js';
import { urlsIn } from './plain-text.js';

export interface DocumentLink {
  /** As the document gives it. It may be relative. */
  href: string;
  text: string;
}

export interface DocumentContent {
  title: string;
  /** Paragraphs, rows and lines are separated by a line feed. */
  text: string;
  language: string;
  /** Any of `author`, `subject`, `description`, `keywords`, `created`, `modified`, `generator` and `pages`. */
  metadata: Fields;
  links: DocumentLink[];
}

export type DocumentResult = ({ ok: true } & DocumentContent) | { ok: false; reason: string };

const MAX_LINK_TEXT_PIECES = 200;
const MAX_LINK_TEXT_LENGTH = 1000;

/** Gathers what a format's reader finds, and fails as soon as the text passes its cap. */
export class ContentBuilder {
  private readonly pieces: string[] = [];
  private readonly links = new Map<string, string>();
  private readonly metadata: Fields = {};
  private title = '';
  private language = '';
  private length = 0;

  constructor(private readonly maxLength: number) {}

  write(text: string, times = 1): void {
    if (text === '') return;
    this.length += text.length * times;
    if (this.length > this.maxLength) throw new DraglineError(`its text is longer than ${this.maxLength} characters`);
    this.pieces.push(text.repeat(times));
  }

  /** The present position in the text. */
  mark(): number {
    return this.pieces.length;
  }

  /** Writes the text since `mark` again, unless it is blank. */
  repeat(mark: number, times: number): void {
    const text = this.pieces.slice(mark).join('');
    if (text.trim()) this.write(text, times);
  }

  /** Adds a link whose text is what was written since `mark`. */
  linkSince(href: string | undefined, mark: number): void {
    this.link(href, this.pieces.slice(mark, mark + MAX_LINK_TEXT_PIECES).join(''));
  }

  /** A target is listed once, with its first text. Places within the document are left out. */
  link(href: string | undefined, text = ''): void {
    const target = href?.trim();
    if (!target || target.startsWith('#') || this.links.get(target)) return;
    this.links.set(target, oneLine(text.slice(0, MAX_LINK_TEXT_LENGTH)));
  }

  property(name: string, raw: string): void {
    const value = oneLine(raw);
    if (value === '') return;
    if (name === 'title') this.title ||= value;
    else if (name === 'language') this.language ||= value;
    else if (!this.metadata[name]) this.metadata[name] = [value];
    else if (name === 'keywords') this.metadata[name].push(value);
  }

  finish(): DocumentContent {
    const text = this.pieces.join('').split('\n').map(oneLine).filter(Boolean).join('\n');
    const known = new Set(Array.from(this.links.keys(), (href) => URL.parse(href)?.href));
    for (const href of urlsIn(text)) if (!known.has(URL.parse(href)?.href)) this.link(href);
    const links = Array.from(this.links, ([href, linkText]) => ({ href, text: linkText }));
    return { title: this.title, text, language: this.language, metadata: this.metadata, links };
  }
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}
