import { decodeText, detectCharset } from '../media/charset.js';
import { type FeedPart, FeedScanner, type FeedText, withBase } from './feed-scanner.js';
import { markupParser } from './markup.js';
import { byteChunks, isGzip, utf16Of } from './text-chunks.js';

export interface Feed {
  title: string;
  description: string;
  /** The titles and bodies of the channel and its items, one a line. */
  text: string;
  /** With xml:base applied. What is still relative is relative to the feed's URL. */
  links: { href: string; text: string }[];
}

const MAX_UNPACKED_BYTES = 50 * 1024 * 1024;
const BLOCK_TAG = /^(?:p|div|br|hr|li|d[dt]|h[1-6]|t[dhr]|pre|blockquote|section|article|figure|figcaption|[uo]l)$/;

/** Reads RSS 0.9 to 2.0, RDF and Atom. Never throws: a damaged feed gives what could be read. */
export function readFeed(body: Uint8Array, contentTypeHeader: string | undefined): Feed {
  const bytes = isGzip(body) ? Buffer.concat([...byteChunks(body, MAX_UNPACKED_BYTES, { cut: false })]) : body;
  const items: FeedPart[] = [];
  const scanner = new FeedScanner((item) => items.push(item));
  markupParser('xml', scanner).end(decodeText(bytes, utf16Of(bytes) ?? detectCharset(bytes, contentTypeHeader)));
  scanner.endItem();

  const links = new Map<string, string>();
  const addLink = (href: string, text: string) => links.set(href, links.get(href) || text);
  const parts = [scanner.channel, ...items].map((part) => {
    const title = plainText(part.title, addLink);
    for (const href of part.pages) addLink(href, title);
    for (const href of part.related) addLink(href, '');
    const [summary, content] = [plainText(part.summary, addLink), plainText(part.content, addLink)];
    return { title, summary, lines: [title, content.startsWith(summary) ? '' : summary, content] };
  });
  return {
    title: parts[0]?.title ?? '',
    description: parts[0]?.summary ?? '',
    text: parts.flatMap(({ lines }) => lines.filter(Boolean)).join('\n'),
    links: Array.from(links, ([href, text]) => ({ href, text })),
  };
}

function plainText(source: FeedText | undefined, addLink: (href: string, text: string) => void): string {
  if (!source) return '';
  if (source.format === 'plain' || !/[<&]/.test(source.value)) return collapse(source.value);
  let text = '';
  let anchor: { href: string; text: string } | undefined;
  let hidden = false;
  const parser = markupParser('html', {
    open(name, { href }) {
      if (BLOCK_TAG.test(name)) text += ' ';
      hidden = name === 'script' || name === 'style';
      if (name === 'a' && href?.trim()) anchor = { href: withBase(href.trim(), source.base), text: '' };
    },
    close(name) {
      if (BLOCK_TAG.test(name)) text += ' ';
      hidden = false;
      if (name !== 'a' || !anchor) return;
      addLink(anchor.href, collapse(anchor.text));
      anchor = undefined;
    },
    text(piece) {
      if (hidden) return;
      text += piece;
      if (anchor) anchor.text += piece;
    },
  });
  parser.end(source.format === 'loose' ? source.value.replaceAll('<', '&lt;') : source.value);
  return collapse(text);
}

function collapse(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
