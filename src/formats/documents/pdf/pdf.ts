import { readFile } from 'node:fs/promises';
import { getDocumentProxy } from 'unpdf';
import { DraglineError, messageOf } from '../../../model/errors.js';
import { builtFile } from '../../../model/product.js';
import type { ContentBuilder } from '../content.js';
import { type Pdf, placeBookmarks, readBookmarks } from './bookmarks.js';
import { mendLineBreaks } from './line-breaks.js';
import { wordsAcrossPages } from './page-breaks.js';
import { type Drawing, pageText } from './page-text.js';
import { namesSoftHyphen } from './soft-hyphens.js';
import type { TextItem } from './text-item.js';

interface Annotation {
  subtype?: string;
  rect?: number[];
  url?: string;
  /** As written, so it may be relative. */
  unsafeUrl?: string;
  contentsObj?: { str: string };
}

const PROPERTIES = {
  Title: 'title',
  Language: 'language',
  Author: 'author',
  Subject: 'subject',
  Keywords: 'keywords',
  Producer: 'generator',
};
/** Finding a link's text looks at every item of the page. */
const MAX_LINK_TEXTS_PER_PAGE = 500;
/** Pictures are not worth decoding, but the letters of a bitmap font are images too. */
const MAX_IMAGE_PIXELS = 1 << 16;
/** Drawing the pages of a map or an album takes far more time and memory than their text is worth. */
const MOST_BYTES_PER_DRAWN_PAGE = 1 << 20;

/** Adobe's tables for Chinese, Japanese and Korean, which a file may name in place of holding one. */
class StandardCMaps {
  async fetch({ name }: { name: string }): Promise<{ cMapData: Uint8Array; isCompressed: true }> {
    const file = builtFile(`formats/documents/pdf/cmaps/${encodeURIComponent(name)}.bcmap`);
    return { cMapData: new Uint8Array(await readFile(file)), isCompressed: true };
  }
}

/** A file that opens without a password is read, even if it is encrypted, as in any viewer. */
export async function readPdf(bytes: Buffer, content: ContentBuilder, mayDraw: boolean): Promise<void> {
  // PDF.js would quietly give the pages that it can recover.
  const trailer = Math.max(bytes.lastIndexOf('%%EOF'), bytes.lastIndexOf('trailer'), bytes.lastIndexOf('startxref'));
  if (trailer < 0 || /\d \d+ obj/.test(bytes.toString('latin1', trailer))) throw new DraglineError('it is cut short');
  let pdf: Pdf | undefined;
  try {
    pdf = await getDocumentProxy(new Uint8Array(bytes), {
      isEvalSupported: false,
      useSystemFonts: false,
      CMapReaderFactory: StandardCMaps,
      // Gives the outlines of glyphs.
      disableFontFace: true,
      maxImageSize: MAX_IMAGE_PIXELS,
      verbosity: 0,
    });
    await readProperties(pdf, content);
    const isLight = mayDraw && bytes.length <= pdf.numPages * MOST_BYTES_PER_DRAWN_PAGE;
    await readPages(pdf, !isLight ? 'never' : namesSoftHyphen(bytes) ? 'always' : 'where needed', content);
  } catch (error) {
    if (error instanceof DraglineError) throw error;
    const needsPassword = (error as Error | undefined)?.name === 'PasswordException';
    throw new DraglineError(needsPassword ? 'it is encrypted' : `it is damaged (${messageOf(error)})`);
  } finally {
    await pdf?.destroy();
  }
}

async function readProperties(pdf: Pdf, content: ContentBuilder): Promise<void> {
  const { info, metadata: xmp } = await pdf.getMetadata();
  const infoOf = (key: string) => asText((info as Record<string, unknown>)[key]);
  for (const [key, name] of Object.entries(PROPERTIES)) content.property(name, infoOf(key));
  content.property('title', asText(xmp?.get('dc:title')));
  content.property('description', asText(xmp?.get('dc:description')));
  content.property('created', isoDate(infoOf('CreationDate')));
  content.property('modified', isoDate(infoOf('ModDate')));
  content.property('pages', String(pdf.numPages));
}

/** One bad page does not lose the others. */
async function readPages(pdf: Pdf, drawing: Drawing, content: ContentBuilder): Promise<void> {
  const faults: unknown[] = [];
  const texts: string[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    try {
      const page = await pdf.getPage(number);
      const items: TextItem[] = (await page.getTextContent()).items;
      const text = await pageText(page, items, drawing);
      texts[number - 1] = text;
      texts[number - 1] = [text, ...readAnnotations(await page.getAnnotations(), items, content)].join('\n');
      page.cleanup();
    } catch (error) {
      if (error instanceof DraglineError) throw error;
      faults.push(error);
    }
  }
  if (faults.length > 0 && faults.length === pdf.numPages) throw faults[0];
  await writePages(
    pdf,
    Array.from(texts, (text = '') => text),
    content,
  );
}

async function writePages(pdf: Pdf, texts: readonly string[], content: ContentBuilder): Promise<void> {
  const bookmarks = await readBookmarks(pdf);
  const { pages, spellings } = mendLineBreaks(texts);
  for (const spelling of [...spellings, ...wordsAcrossPages(texts)]) content.property('spellings', spelling);
  for (const [index, page] of pages.entries()) {
    const lines = page.split('\n').filter((line) => line.trim() !== '');
    const headings = placeBookmarks(bookmarks.get(index) ?? [], lines);
    for (const [i, text] of lines.entries()) {
      // Viewers open a file at this fragment (RFC 8118).
      for (const { line, level, title } of headings) if (line === i) content.heading(level, title, `page=${index + 1}`);
      content.write(`${text}\n`);
    }
  }
}

/** Adds the links, and returns the text of the notes. */
function readAnnotations(annotations: Annotation[], items: TextItem[], content: ContentBuilder): string[] {
  const notes: string[] = [];
  for (const [index, { subtype, url, unsafeUrl, rect, contentsObj }] of annotations.entries()) {
    const href = url ?? unsafeUrl;
    if (href) content.link(href, rect && index < MAX_LINK_TEXTS_PER_PAGE ? textWithin(rect, items) : '');
    // A link's contents describe it for screen readers.
    else if (contentsObj?.str && subtype !== 'Link') notes.push(contentsObj.str);
  }
  return notes;
}

/** The words whose middle lies in the rectangle, taking all the characters of an item to be equally wide. */
function textWithin([left = 0, bottom = 0, right = 0, top = 0]: number[], items: TextItem[]): string {
  const words: string[] = [];
  for (const { str, transform, width } of items) {
    const [x = 0, y = 0] = transform.slice(4);
    if (y < bottom - 2 || y >= top - 2) continue;
    for (const word of str.matchAll(/\S+/g)) {
      const middle = x + (width * (word.index + word[0].length / 2)) / str.length;
      if (middle >= left && middle <= right) words.push(word[0]);
    }
  }
  return words.join(' ');
}

/** From `D:20240131093000+01'00'`, where everything after the year is optional. */
function isoDate(date: string): string {
  const match = /^(?:D:)?(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/.exec(date);
  if (!match) return '';
  const [, year, month = '01', day = '01', hour = '00', minute = '00', second = '00', zone, zoneMinutes = '00'] = match;
  const time = new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone ? `${zone}:${zoneMinutes}` : 'Z'}`);
  return time.toJSON() ?? '';
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
