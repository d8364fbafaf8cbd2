// Pages with one signature are copies: their content has the same words, figures, tables, images and file links.
import { hash } from 'node:crypto';
import { DOWNLOAD } from '../../formats/content/markup.js';
import { digestOfWords } from '../../formats/content/words.js';
import { shownAttributes } from '../../formats/html/shown-attributes.js';
import { isHtmlType } from '../../formats/media/media-type.js';
import type { ParsedDocument } from '../../model/document.js';
import { withoutOwnClocks } from '../policy/clocks.js';
import { lastingAddresses } from './addresses.js';
import type { Extraction } from './stored-content.js';

const LENGTH = 20;
/** So little under no heading may not be all that the page is about, so its title counts too. */
const SHORT_CONTENT = 500;
/** Under this, a heading may be the site's, on a page that a script has yet to fill or whose text was taken for frame. */
const BARE_CONTENT = 60;
/** Under this, a background or a field may be what the page is for. On longer ones it is decoration. */
const LONGEST_CAPTION = 200;
/** Longer pages have too many links to look at each, so there only those count that say "download". */
const LONGEST_DOWNLOAD_PAGE = 1000;
/** From its rarest letter on, where a search is quickest. */
const DOWNLOAD_WORD = 'wnload';
const PRINT_VIEW = /^print\w*(?: view| version)?\W+|\W+print\w*(?: view| version)?\W*$/i;
/** A line in which one of the clocks' patterns could match. */
const TIMED_LINE = /\d(?::\d\d|\d{9}| ?(?:s\b|sec|m[si]))/gi;

function withoutClocks(text: string, fetchedAt: number): string {
  let [kept, end] = ['', 0];
  TIMED_LINE.lastIndex = 0;
  for (let found = TIMED_LINE.exec(text); found; found = TIMED_LINE.exec(text)) {
    const [start, next] = [text.lastIndexOf('\n', found.index) + 1, text.indexOf('\n', found.index)];
    TIMED_LINE.lastIndex = next < 0 ? text.length : next;
    const line = text.slice(start, TIMED_LINE.lastIndex);
    const timeless = withoutOwnClocks(line, fetchedAt);
    if (timeless !== line) [kept, end] = [kept + text.slice(end, start) + timeless, TIMED_LINE.lastIndex];
  }
  return end === 0 ? text : kept + text.slice(end);
}

function digestOf(content: string, fetchedAt: number): string {
  const { digest, mayHaveClock } = digestOfWords(content);
  const timeless = mayHaveClock ? withoutClocks(content, fetchedAt) : content;
  return timeless === content ? digest : digestOfWords(timeless).digest;
}

function downloadsOf({ scan, content }: Extraction, length: number): string[] {
  const isDownload = (href: string): boolean =>
    (length < LONGEST_DOWNLOAD_PAGE || href.includes(DOWNLOAD_WORD)) && DOWNLOAD.test(href);
  return scan.links.some(({ href }) => isDownload(href)) ? content.links().filter(isDownload) : [];
}

/** `extraction` is null unless the document is HTML. */
export function signatureOf(
  { title, contentType, content, outline }: Pick<ParsedDocument, 'title' | 'contentType' | 'content' | 'outline'>,
  extraction: Extraction | null,
  { url, fetchedAt }: { url: string; fetchedAt: number },
): string {
  const shown = shownAttributes(extraction && content.length < LONGEST_CAPTION ? extraction.content.markup() : '');
  const hrefs = extraction
    ? [...extraction.content.files(), ...shown.addresses, ...downloadsOf(extraction, content.length)]
    : [];
  const files = lastingAddresses(hrefs, {
    url,
    baseHref: extraction?.scan.baseHref,
  });
  const words =
    digestOf([content, ...shown.values].join('\n'), fetchedAt) +
    (extraction ? extraction.content.tableGaps() + extraction.content.drawings() : '');
  const timeless = files.map((file) => (file.includes('?') ? withoutOwnClocks(file, fetchedAt) : file));
  // A file's title may come from a link to it, and so differ between its copies.
  const needsTitle =
    isHtmlType(contentType) &&
    content.length < SHORT_CONTENT &&
    (content.length < BARE_CONTENT || !outline.some(({ kind }) => kind === 'heading'));
  const name = needsTitle ? title.replace(PRINT_VIEW, '') : '';
  return hash('sha1', [words, name, ...new Set(timeless)].join('\n')).slice(0, LENGTH);
}

/** Scans and other documents without content are told apart by their bytes. */
export function signatureOfBytes(body: Uint8Array, title: string): string {
  return hash('sha1', hash('sha1', body) + title).slice(0, LENGTH);
}
