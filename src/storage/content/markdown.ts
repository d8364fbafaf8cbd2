// A page's Markdown and sections, the same for exports, the library, the change feed and sinks.
import { blocksOfHtml, blocksOfText } from '../../formats/markdown/convert.js';
import type { Block } from '../../formats/markdown/flow.js';
import { type Section, toSections } from '../../formats/markdown/sections/sections.js';
import { MarkdownSource } from '../../formats/markdown/source.js';
import { typesetsMaths } from '../../formats/math/delimiters.js';
import { isHtmlType, isMarkdownType } from '../../formats/media/media-type.js';
import type { DocumentText } from '../../formats/warc/document-block.js';
import { decodeRecord } from '../../formats/warc/read.js';
import type { CapturePosition } from '../../model/records.js';
import type { RecordReader } from '../segments/captures.js';
import type { ContentRules } from './rules.js';
import { extractFrom, readMarkup, withLanguage } from './stored-content.js';

/** A line of the `sections` export. */
export interface SectionRow extends Section {
  pageUrl: string;
  title: string;
  language: string;
}

type Page = CapturePosition & { url: string };

/** `source` is the UTF-8 of an HTML page or a Markdown file, and null for other documents. */
export function blocksOfDocument(
  url: string,
  { contentType, content, outline }: DocumentText,
  source: Uint8Array | null,
  rules: ContentRules,
): Block[] {
  if (!source) return blocksOfText(content, outline);
  const bytes = Buffer.from(source.buffer, source.byteOffset, source.length);
  if (isMarkdownType(contentType)) return new MarkdownSource(bytes.toString()).toBlocks(url);
  const { scan, content: chosen } = extractFrom(source, contentType, rules);
  return blocksOfHtml(chosen.markup(), {
    baseUrl: (scan.baseHref && URL.parse(scan.baseHref, url)?.href) || url,
    xhtml: contentType !== 'text/html',
    typesetsMaths: () => typesetsMaths(bytes),
  });
}

export async function readBlocks(page: Page, document: DocumentText, rules: ContentRules, read: RecordReader) {
  // A Markdown file is read as markup is.
  const typed = isMarkdownType(document.contentType) ? { ...document, contentType: 'text/html' } : document;
  const source = await readMarkup(typed, page, rules.maxBytes, read);
  // If the record is damaged, this throws. Bare text must not pass for the page's Markdown.
  if (!source && isHtmlType(typed.contentType))
    await read(page.renderingBytes > 0 ? 'rendering' : 'response', decodeRecord);
  return blocksOfDocument(page.url, document, source, rules);
}

export async function sectionsOf(
  page: Page,
  document: DocumentText,
  rules: ContentRules,
  read: RecordReader,
  maxChars?: number,
): Promise<SectionRow[]> {
  const about = { pageUrl: page.url, title: document.title, language: (await withLanguage(document)).language };
  const sections = toSections(await readBlocks(page, document, rules, read), page.url, maxChars);
  return sections.map(({ id, url, ...rest }) => ({ id, url, ...about, ...rest }));
}
