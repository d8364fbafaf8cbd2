import { setImmediate } from 'node:timers/promises';
import type { Settings } from '../../config/schema.js';
import type { DocumentText } from '../../formats/warc/document-block.js';
import { openContents } from '../../storage/content/reader.js';
import { outlinkCounts } from '../../storage/graph/outlinks.js';
import { withRebuild } from '../../storage/sqlite/cache-file.js';
import { crawlStamp, Outbox, type OutboxRow, type PageChange } from '../../storage/store/outbox.js';
import type { Draft, PageBody, SearchBatch, SearchIndex, SearchPage } from '../search-index.js';
import {
  type CatchUpOptions,
  type IndexFeed,
  readSlice,
  type Slice,
  type Source,
  subcollectionsOf,
} from './index-feed.js';
import { addLinks, addLinkTexts, filesLinkedFrom } from './link-facts.js';

export const EMBEDDED = 'embedded';

/** Each batch becomes one shard of the index, so larger ones mean less merging. */
const BATCH_PAGES = 2000;
const BATCH_BYTES = 10_000_000;
/** A link is a key of its own, and takes as much memory as this much text. */
const LINK_BYTES = 64;
const NO_LINKS = new Float64Array(0);

/** Feeds the built-in search. Any number of these may catch the same index up at once. */
export class SearchFeed implements IndexFeed {
  readonly name = EMBEDDED;
  private readonly outbox: Outbox;

  constructor(
    private readonly source: Source,
    private readonly index: SearchIndex,
    private readonly settings: Settings['index'],
  ) {
    this.outbox = new Outbox(source.database);
  }

  position(): Promise<number> {
    return withRebuild(async () => this.index.position(await this.stamp()));
  }

  catchUp({ signal, final, onProgress }: CatchUpOptions): Promise<void> {
    return withRebuild(async () => {
      while (!signal?.aborted) {
        const { changes, isFull } = await this.sendBatch();
        if (changes > 0) onProgress?.(changes);
        // What came in meanwhile would make a small batch.
        if (!isFull && (changes === 0 || !final)) return;
        await setImmediate();
      }
    });
  }

  rewind(): Promise<void> {
    return this.index.clear();
  }

  /** Only damaged records are refused here, which is too rare to deserve more than a rebuild. */
  async retryRefused(): Promise<void> {
    if ((await this.outbox.refusalCount(EMBEDDED)) > 0) await this.rewind();
  }

  close(): Promise<void> {
    return this.index.close();
  }

  private async stamp(): Promise<string> {
    return JSON.stringify([await crawlStamp(this.source.database), this.settings.subcollections]);
  }

  private async sendBatch(): Promise<{ changes: number; isFull: boolean }> {
    const stamp = await this.stamp();
    let from = await this.index.position(stamp);
    if (from > (await this.outbox.head())) {
      // The crawl database was put back from a backup.
      await this.rewind();
      from = 0;
    }
    const waiting = await this.outbox.after(from, BATCH_PAGES);
    if (waiting.length === 0) return { changes: 0, isFull: false };
    const draft = this.index.draft();
    const { rows, pages, gone, unreadable } = await this.readPages(waiting, draft);
    const to = (rows.at(-1) as OutboxRow).position;
    if (unreadable.length > 0 || (await this.outbox.refusalCount(EMBEDDED)) > 0) {
      const sent = rows.map(({ urlId }) => urlId);
      await this.outbox.acknowledge(EMBEDDED, sent, unreadable);
    }
    if (from > 0) await this.renewLinkedFiles(pages, { stamp, from, to: from });
    await addLinkTexts(this.source, this.index, pages, pages);
    await draft.write({ stamp, from, to, deletes: gone.map(({ urlId }) => urlId) });
    return { changes: rows.length, isFull: rows.length < waiting.length || rows.length === BATCH_PAGES };
  }

  /** This comes before the pages themselves, so that it is done again if their batch is. */
  private async renewLinkedFiles(
    coming: SearchPage[],
    place: Pick<SearchBatch, 'stamp' | 'from' | 'to'>,
  ): Promise<void> {
    const files = await this.outbox.ofUrls(await filesLinkedFrom(this.index, coming));
    for (let done = 0; done < files.length; ) {
      const draft = this.index.draft();
      const { rows, pages } = await this.readPages(files.slice(done, done + BATCH_PAGES), draft);
      await addLinkTexts(this.source, this.index, pages, coming);
      await draft.write({ ...place, deletes: [] });
      done += rows.length;
    }
  }

  private async readPages(rows: readonly OutboxRow[], draft: Draft): Promise<Slice<SearchPage>> {
    const contents = await openContents(
      this.source,
      rows.map(({ url }) => url),
    );
    const linkCounts = await outlinkCounts(
      this.source.database,
      rows.map(({ urlId }) => urlId),
    );
    const slice = await readSlice(this.source.segments, rows, BATCH_BYTES, async (row) => {
      const document = await contents.read(row);
      const page = this.pageOf(row, document);
      draft.add(page, bodyOf(document));
      return { page, length: Math.max(document.content.length, LINK_BYTES * (linkCounts.get(row.urlId) ?? 0)) };
    });
    if (slice.pages.length > 0) await addLinks(this.source, slice.pages);
    return slice;
  }

  private pageOf(row: PageChange, { contentType, title, language, linkShare, outline }: DocumentText): SearchPage {
    return {
      urlId: row.urlId,
      url: row.url,
      mediaType: contentType,
      subcollections: subcollectionsOf(row.url, this.settings).map(({ name }) => name),
      title,
      language,
      linkShare: linkShare ?? 0,
      hasTeasers: outline.some(({ kind, linked }, i) => i > 0 && kind === 'heading' && linked),
      fingerprints: [row.fingerprint],
      links: NO_LINKS,
      linkTexts: [],
    };
  }
}

function bodyOf({ description, keywords, metadata, headings, content, outline }: DocumentText): PageBody {
  // A plugin's parser may give headings without saying where they stand.
  const descriptions = [description, keywords].concat(metadata.spellings ?? [], outline.length > 0 ? [] : headings);
  return { descriptions, content, outline };
}
