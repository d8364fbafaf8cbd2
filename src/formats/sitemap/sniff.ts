import { localName } from './markup.js';
import { byteChunks, isGzip, utf16Of } from './text-chunks.js';

const SNIFF_BYTES = 8192;
/** What the warnings that PHP and its like print before a document are made of. */
const JUNK_TAGS = new Set(['br', 'b', 'p', 'pre', 'font', 'strong', 'hr', 'a', 'i']);
/** A comment, a processing instruction, or the name of a start tag. */
const MARKUP = /<!--[\s\S]*?(?:-->|$)|<\?[^>]*|<([A-Za-z_][\w.:-]*)/g;
const RSS_1_SIGNS = /purl\.org\/rss\/1\.0|my\.netscape\.com\/rdf|<(?:\w+:)?channel[\s>]/;

/** Tells a sitemap or sitemap index from a feed by the root element, also inside gzip. */
export function sniffListing(body: Uint8Array): 'sitemap' | 'feed' | null {
  const [first = body] = isGzip(body) ? byteChunks(body, SNIFF_BYTES, { cut: false }) : [];
  const start = Buffer.from(first.buffer, first.byteOffset, Math.min(first.length, SNIFF_BYTES));
  const utf16 = utf16Of(start);
  return listingOf(utf16 ? new TextDecoder(utf16).decode(start) : start.toString('latin1'));
}

/** The same for the start of a decoded text. */
export function listingOf(start: string): 'sitemap' | 'feed' | null {
  for (const match of start.matchAll(MARKUP)) {
    const name = match[1]?.toLowerCase();
    if (name === undefined || JUNK_TAGS.has(name)) continue;
    if (isMention(start, match.index)) return null;
    const root = localName(name);
    if (root === 'urlset' || root === 'sitemapindex') return 'sitemap';
    return root === 'rss' || root === 'feed' || (root === 'rdf' && RSS_1_SIGNS.test(start)) ? 'feed' : null;
  }
  return null;
}

/** Whether the tag is only mentioned in prose or code. After stray output on its line, a root declares a namespace. */
function isMention(text: string, tagIndex: number): boolean {
  const lineBefore = text.slice(text.lastIndexOf('\n', tagIndex) + 1, tagIndex).trimEnd();
  const last = lineBefore.slice(-1);
  if (last === '>' || !/[!-~]/.test(last)) return false;
  return /["'`]/.test(last) || !/^[^>]*\sxmlns/.test(text.slice(tagIndex));
}
