import type { Settings } from '../../config/schema.js';
import { readPlainText } from '../../formats/documents/plain-text.js';
import { DocumentReader, isDocumentType } from '../../formats/documents/reader.js';
import { fileNameOf, isPlaceholderTitle } from '../../formats/documents/title.js';
import { headerValue } from '../../model/headers.js';
import type { BuiltIn, Page } from '../contract.js';

const NO_TEXT = {
  reason: 'no-text',
  detail: 'the document has no text, so only its title can be found; a scan needs OCR',
};

/** As a scanner stamps them. */
const isPageNumbers = (text: string): boolean =>
  !/[^\d\n]/.test(text) && text.split('\n').every((line, at) => Number(line) === at + 1);

/** PDF and office files. */
export function documentPlugin({ maxBytes, parseTimeout }: Settings): BuiltIn {
  const reader = new DocumentReader();
  const read = async (page: Page): Promise<true> => {
    const result = page.truncated
      ? { ok: false as const, reason: 'the file is cut short' }
      : await reader.read(page.body, page.mediaType, { maxBytes, timeoutMs: parseTimeout * 1000 });
    if (!result.ok) {
      page.fail({ reason: 'parse', detail: result.reason });
      return true;
    }
    const { text, outline, language, metadata, links } = result;
    const title =
      (isPlaceholderTitle(result.title) ? '' : result.title) ||
      (page.notes.linkText ?? fileNameOf(page.url, headerValue(page.headers, 'content-disposition')));
    if (text === '' || (page.mediaType === 'application/pdf' && isPageNumbers(text))) page.problem = NO_TEXT;
    const { document } = page;
    Object.assign(document, {
      title,
      text,
      content: text,
      outline,
      language,
      metadata: { ...document.metadata, ...metadata },
    });
    document.headings = outline.map((heading) => heading.text);
    document.description = metadata.description?.[0] ?? metadata.subject?.[0] ?? '';
    document.keywords = metadata.keywords?.join(', ') ?? '';
    for (const link of links) page.links.push({ ...link, via: 'document' });
    return true;
  };
  return {
    parse: (page) => isDocumentType(page.mediaType) && read(page),
    close: () => reader.close(),
  };
}

export function plainTextPlugin(): BuiltIn {
  return {
    mediaTypes: ['text/plain', 'text/x-rst', 'text/csv'],
    parse(page) {
      const text = page.source().replace(/\r\n?/g, '\n').replaceAll('\0', '');
      const { title, links } = readPlainText(text);
      Object.assign(page.document, { title: page.notes.linkText ?? title, text });
      // An address in running text is often an example, so it is never reported as a broken link.
      for (const link of links) page.links.push({ ...link, via: 'text', guess: true });
      return true;
    },
  };
}
