import { FeedScanner } from './feed-scanner.js';
import { type Attributes, localName, type MarkupListener, markupParser, prefixOf } from './markup.js';
import { listingOf } from './sniff.js';
import { type Progress, textChunks } from './text-chunks.js';

export interface SitemapEntry {
  /** As written, trimmed. It may be relative. */
  href: string;
  kind: 'page' | 'sitemap';
  /** Epoch milliseconds. */
  lastModified: number | null;
  /** For a date without a time: when that day, month or year ends in UTC. */
  periodEnd?: number;
}

export interface Sitemap {
  entries: SitemapEntry[];
  /** Whether a limit or a broken gzip stream ended the reading early. */
  capped: boolean;
}

/** Ten times what the protocol allows in one file, since real sites go past that. */
const MAX_ENTRIES = 500_000;
const MAX_HREF_LENGTH = 8192;

type AddEntry = (href: string, kind: SitemapEntry['kind'], date?: string) => void;

interface ChunkReader {
  write(chunk: string): void;
  end(): void;
}

/**
 * Reads a URL set, a sitemap index, a text sitemap or a feed, gzipped or not. `maxBytes` caps the unpacked size.
 * Never throws: a damaged file gives the entries that were whole.
 */
export function readSitemap(body: Uint8Array, { maxBytes }: { maxBytes: number }): Sitemap {
  const entries: SitemapEntry[] = [];
  const progress: Progress = { cut: false };
  const add: AddEntry = (href, kind, date) => {
    if (href === '' || href.length > MAX_HREF_LENGTH) return;
    if (entries.length === MAX_ENTRIES) progress.cut = true;
    // The copy lets go of the chunk that V8 would keep alive behind a slice.
    else entries.push({ href: Buffer.from(href).toString(), kind, ...readDate(date) });
  };
  let reader: ChunkReader | null = null;
  for (const chunk of textChunks(body, maxBytes, progress)) {
    reader ??= readerFor(chunk, add, progress);
    if (!reader) break;
    reader.write(chunk);
    if (progress.cut && entries.length === MAX_ENTRIES) break;
  }
  reader?.end();
  return { entries, capped: progress.cut };
}

function readerFor(start: string, add: AddEntry, progress: Progress): ChunkReader | null {
  const listing = listingOf(start);
  if (listing === null) return /^\s*<|<html/i.test(start) ? null : lineReader(add, progress);
  const scanner =
    listing === 'sitemap'
      ? new UrlSetScanner(add)
      : new FeedScanner((item) => {
          for (const href of item.pages) add(href, 'page', item.updated ?? item.published);
        });
  const parser = markupParser('xml', scanner);
  return {
    write: (chunk) => parser.write(chunk),
    end() {
      parser.end();
      scanner.endItem();
    },
  };
}

function lineReader(add: AddEntry, progress: Progress): ChunkReader {
  let unfinished = '';
  const addLine = (line: string) => /^\s*https?:\/\/\S/i.test(line) && add(line.trim(), 'page');
  return {
    write(chunk) {
      const lines = (unfinished + chunk).split(/[\r\n]+/);
      unfinished = (lines.pop() ?? '').slice(0, 2 * MAX_HREF_LENGTH);
      for (const line of lines) addLine(line);
    },
    end: () => progress.cut || addLine(unfinished),
  };
}

/** A time without a zone counts as UTC, so that the result does not depend on the machine. */
function timeOf(date: string): number | null {
  if (date.length > 64 || !/\d{4}/.test(date)) return null;
  const iso = date.replace(/^(\d{4}-\d\d-\d\d) +(?=\d)/, '$1T').replace(/(T[\d:.]+) +(?=[+-]\d)/, '$1');
  const hasZone = /^\d{4}(?:-\d\d){0,2}$|(?:Z|UTC?|[GECMP][MSD]T|:\d\d(?:\.\d+)? ?[+-]\d\d:?\d\d)$/i.test(iso);
  const time = Date.parse(hasZone ? iso : iso + (/T\d/.test(iso) ? 'Z' : ' UTC'));
  return Number.isNaN(time) ? null : time;
}

function readDate(text = ''): Pick<SitemapEntry, 'lastModified' | 'periodEnd'> {
  // XML Schema lets a day have a zone, which Date.parse takes for a time.
  const date = text.replace(/^(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d)$/, '$1');
  const lastModified = timeOf(date);
  if (lastModified === null || date.includes(':')) return { lastModified };
  const end = new Date(lastModified);
  if (/^\d{4}$/.test(date)) end.setUTCFullYear(end.getUTCFullYear() + 1);
  else if (/^\d{4}-\d\d$/.test(date)) end.setUTCMonth(end.getUTCMonth() + 1);
  else end.setUTCDate(end.getUTCDate() + 1);
  return { lastModified, periodEnd: end.getTime() };
}

class UrlSetScanner implements MarkupListener {
  private kind: SitemapEntry['kind'] = 'page';
  private loc = '';
  private lastmod = '';
  private alternates: string[] = [];
  private field: 'loc' | 'lastmod' | undefined;
  private value = '';

  constructor(private readonly add: AddEntry) {}

  open(name: string, attributes: Attributes, ancestors: readonly string[]): void {
    this.endField();
    const local = localName(name);
    if (local === 'url' || local === 'sitemap' || local === 'sitemapindex') {
      this.endItem();
      this.kind = local === 'url' ? 'page' : 'sitemap';
    } else if (local === 'link') {
      if (attributes.href && attributes.rel === 'alternate') this.alternates.push(attributes.href.trim());
    } else if ((local === 'loc' || local === 'lastmod') && isOwnField(name, ancestors.at(-1) ?? '')) {
      if (local === 'loc' && this.loc) this.endItem();
      this.field = local;
    }
  }

  text(text: string): void {
    if (this.field) this.value += text;
  }

  /** A field that the end of the input closes was cut short, and is dropped. */
  close(_name: string, implied: boolean): void {
    if (!implied) this.endField();
  }

  endItem(): void {
    this.add(this.loc, this.kind, this.lastmod);
    for (const href of this.alternates) if (href !== this.loc) this.add(href, 'page');
    this.loc = this.lastmod = '';
    this.alternates = [];
  }

  private endField(): void {
    if (this.field) this[this.field] = this.value.trim();
    this.field = undefined;
    this.value = '';
  }
}

/** False for the fields of extensions, such as `image:loc`. */
function isOwnField(name: string, parent: string): boolean {
  const prefix = prefixOf(name);
  return (
    (prefix === '' || prefix === prefixOf(parent)) && /^(?:url|sitemap|urlset|sitemapindex)$/.test(localName(parent))
  );
}
