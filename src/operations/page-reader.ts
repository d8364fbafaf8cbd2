// Pages with their Markdown, sections and stored bodies, as the library and the servers give them.
import type { Settings } from '../config/schema.js';
import { toMarkdown } from '../formats/markdown/convert.js';
import { blocksUnder } from '../formats/markdown/sections/sections.js';
import { decodeContent } from '../formats/media/content-coding.js';
import { DraglineError } from '../model/errors.js';
import { headerValues } from '../model/headers.js';
import type { Capture, UrlRecord } from '../model/records.js';
import { readBlocks, type SectionRow, sectionsOf } from '../storage/content/markdown.js';
import { openContents } from '../storage/content/reader.js';
import { followRedirects } from '../storage/queries/redirects.js';
import { readDocument, readDocumentText, readExchange, recordReader } from '../storage/segments/captures.js';
import type { Storage } from '../storage/storage.js';
import { compileFilter } from './export/filter.js';
import { checkMaxChars, type SectionOptions } from './export/request.js';
import { selectIndexed } from './export/selection.js';
import { isStoredPage, type PageRow, pageRow, type StoredPage } from './page-rows.js';
import type { Story } from './reports/why.js';

export interface MarkdownOptions {
  /** Only the part under one heading, named by its anchor, its text or its section's id. */
  section?: string | undefined;
}

export interface CrawledPage extends PageRow {
  /** The main content, without front matter. */
  markdown(options?: MarkdownOptions): Promise<string>;
  /** The stored response body, after content decoding. */
  body(): Promise<Uint8Array>;
}

/** The crawl has no such page or section. */
export class NotFoundError extends DraglineError {}

export class PageReader {
  constructor(
    private readonly storage: Storage,
    private readonly settings: Settings,
  ) {}

  /** By number, or by a text that is read as `why` reads it. Stored redirects are followed. */
  async find(text: string | number, why: (text: string) => Promise<Story>): Promise<StoredPage> {
    const known = typeof text === 'number' ? (await this.storage.reader.records([text]))[0]?.url : text;
    if (known === undefined) throw new NotFoundError(`The crawl has no URL number ${text}.`);
    const exact = URL.canParse(known) && (await this.pageAt(known));
    if (exact) return exact;
    const { url, summary } = await why(known);
    const page = await this.pageAt(url);
    if (!page) throw new NotFoundError(`The crawl has no page at ${url}. ${summary}`);
    return page;
  }

  async markdown(capture: Capture, { section }: MarkdownOptions = {}): Promise<string> {
    const { segments } = this.storage;
    const contents = await openContents(this.storage, [capture.url], this.settings);
    const document = await readDocumentText(segments, capture);
    const blocks = await readBlocks(capture, document, contents.rulesOf(capture.url), recordReader(segments, capture));
    if (!section) return toMarkdown(blocks);
    const part = blocksUnder(blocks, capture.url, section, (await contents.complete(capture, document)).outline);
    if (!part) throw new NotFoundError(`${capture.url} has no section ${JSON.stringify(section)}.`);
    return toMarkdown(part);
  }

  async *sections({ maxChars, ...filter }: SectionOptions): AsyncGenerator<SectionRow, void> {
    checkMaxChars(maxChars);
    for await (const pages of selectIndexed(this.storage.reader, compileFilter(filter))) {
      yield* this.sectionsOf(
        pages.map(({ capture }) => capture),
        maxChars,
      );
    }
  }

  /** The methods are not enumerable, so a page is still the same data as a line of the export. */
  async *pages(records: readonly UrlRecord[]): AsyncGenerator<CrawledPage> {
    const { reader, segments } = this.storage;
    const pages = (await reader.describe(records)).filter(isStoredPage);
    const contents = await openContents(
      this.storage,
      pages.map(({ record }) => record.url),
      this.settings,
    );
    for (const page of pages) {
      const { capture } = page;
      const row = pageRow(page, await contents.complete(capture, await readDocument(segments, capture)));
      yield Object.defineProperties(row, {
        markdown: { value: (options?: MarkdownOptions) => this.markdown(capture, options) },
        body: { value: () => this.body(capture) },
      }) as CrawledPage;
    }
  }

  private async *sectionsOf(captures: Capture[], maxChars: number | undefined): AsyncGenerator<SectionRow> {
    const { segments } = this.storage;
    const contents = await openContents(
      this.storage,
      captures.map(({ url }) => url),
      this.settings,
    );
    for (const capture of captures) {
      const [document, rules] = [await readDocumentText(segments, capture), contents.rulesOf(capture.url)];
      yield* await sectionsOf(capture, document, rules, recordReader(segments, capture), maxChars);
    }
  }

  private async body(capture: Capture): Promise<Uint8Array> {
    const { payload, headers } = await readExchange(this.storage.segments, capture);
    const decoded = decodeContent(payload, headerValues(headers, 'content-encoding').join(), this.settings.maxBytes);
    if ('error' in decoded) throw new DraglineError(`The body of ${capture.url} cannot be unpacked: ${decoded.error}.`);
    return decoded.body;
  }

  private async pageAt(url: string): Promise<StoredPage | undefined> {
    const { reader, database } = this.storage;
    const [chain] = await followRedirects(database, [url]);
    return (await reader.describe(await reader.lookUp([chain?.hops.at(-1)?.url ?? url]))).find(isStoredPage);
  }
}
