import type { Fields, OutlineEntry } from '../../model/document.js';
import { DraglineError } from '../../model/errors.js';
import { urlsIn } from './plain-text.js';
import type { Position } from './raised-text.js';
import { TextFlow } from './text-flow.js';

export interface DocumentLink {
  /** As the document gives it. It may be relative. */
  href: string;
  text: string;
}

export interface DocumentContent {
  title: string;
  /** Paragraphs, rows and lines are separated by a line feed, and cells by a bar. */
  text: string;
  outline: OutlineEntry[];
  language: string;
  /** Any of `author`, `subject`, `description`, `keywords`, `created`, `modified`, `generator`, `pages` and `spellings`. */
  metadata: Fields;
  links: DocumentLink[];
}

export type DocumentResult = ({ ok: true } & DocumentContent) | { ok: false; reason: string };

const MAX_LINK_TEXT_PIECES = 200;
const MAX_LINK_TEXT_LENGTH = 1000;
/** It may follow an address, of which it is no part. */
const NOTE_MARK = /\[\w{1,3}\](?=[.,;:)]*(?:\s|$))/g;
/** A longer line is a paragraph in a heading's style. */
const MAX_HEADING_LENGTH = 300;

/** Gathers what a format's reader finds, and fails as soon as the text passes its cap. */
export class ContentBuilder {
  private readonly body = this.newFlow();
  /** Where text goes now. */
  flow = this.body;
  private readonly notes: TextFlow[] = [];
  private readonly links = new Map<string, string>();
  private readonly metadata: Fields = {};
  private title = '';
  private language = '';
  private length = 0;

  constructor(private readonly maxLength: number) {}

  write(text: string, position?: Position): void {
    this.flow.write(text, position);
  }

  /** Makes a heading of the line that is being written. Levels beyond 6 are the body's. */
  heading(level: number, text?: string, anchor: string | null = null): void {
    if (level >= 1 && level <= 6) this.flow.heading(level, text, anchor);
  }

  /** The present position in the text. */
  mark(): number {
    return this.flow.mark();
  }

  /** What is written until the result is called comes after the body, and so does not cut its sentence in two. */
  startNote(): () => void {
    const outer = this.flow;
    this.flow = this.newFlow();
    this.notes.push(this.flow);
    return () => {
      this.flow = outer;
    };
  }

  /** Adds a link whose text is what was written since `mark`. */
  linkSince(href: string | undefined, mark: number): void {
    this.link(href, this.flow.textSince(mark, MAX_LINK_TEXT_PIECES));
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
    else if (name === 'keywords' || name === 'spellings') this.metadata[name].push(value);
  }

  finish(): DocumentContent {
    const { text, outline } = this.tidyLines();
    const known = new Set(Array.from(this.links.keys(), (href) => URL.parse(href)?.href));
    for (const href of urlsIn(text.replace(NOTE_MARK, ' '))) if (!known.has(URL.parse(href)?.href)) this.link(href);
    const links = Array.from(this.links, ([href, linkText]) => ({ href, text: linkText }));
    return { title: this.title, text, outline, language: this.language, metadata: this.metadata, links };
  }

  private newFlow(): TextFlow {
    return new TextFlow((length) => {
      this.length += length;
      if (this.length > this.maxLength) throw new DraglineError(`its text is longer than ${this.maxLength} characters`);
    });
  }

  private tidyLines(): Pick<DocumentContent, 'text' | 'outline'> {
    const lines: string[] = [];
    const outline: OutlineEntry[] = [];
    let [end, start, next] = [0, 0, 0];
    const { headings } = this.body;
    const flows = [this.body, ...this.notes].map((flow) => flow.textSince(0));
    for (const written of flows.join('\n').split('\n')) {
      const line = oneLine(written);
      end += written.length + 1;
      for (let heading = headings[next]; heading && heading.at < end; heading = headings[++next]) {
        const { level, anchor } = heading;
        const text = heading.text === undefined ? line : oneLine(heading.text);
        const isRepeat = outline.at(-1)?.start === start && outline.at(-1)?.text === text;
        if (line && text && text.length <= MAX_HEADING_LENGTH && !isRepeat)
          outline.push({ kind: 'heading', level, text, anchor, start });
      }
      if (line === '') continue;
      lines.push(line);
      start += line.length + 1;
    }
    return { text: lines.join('\n'), outline };
  }
}

function oneLine(text: string): string {
  return text
    .replaceAll('\u00ad', '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}
