// The one way to read a stored page's final content.
import type { Settings } from '../../config/schema.js';
import type { RepeatedBlocks } from '../../formats/content/repetition/places.js';
import { hostNameOf } from '../../formats/url/fingerprint.js';
import type { DocumentText } from '../../formats/warc/document-block.js';
import type { CapturePosition } from '../../model/records.js';
import type { Reads } from '../database.js';
import { readDocumentText, recordReader } from '../segments/captures.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { type ContentRules, type ContentSettings, contentSettingsOf, followedSettings, rulesAt } from './rules.js';
import { withContent } from './stored-content.js';

export interface ContentSource {
  database: Reads;
  segments: SegmentStore;
}

type Page = CapturePosition & { url: string };

const REPEATED = 'SELECT h.name, r.blocks FROM host h JOIN repetition r ON r.host_id = h.id WHERE h.name IN ?';

export class Contents {
  constructor(
    private readonly segments: SegmentStore,
    private readonly settings: ContentSettings,
    /** By host name. */
    private readonly repeated: ReadonlyMap<string, RepeatedBlocks>,
  ) {}

  rulesOf(url: string): ContentRules {
    return rulesAt(this.settings, url, this.repeated.get(hostNameOf(url)));
  }

  async read(page: Page): Promise<DocumentText> {
    return this.complete(page, await readDocumentText(this.segments, page));
  }

  /** For a document that has been read already. */
  complete<Document extends DocumentText>(page: Page, document: Document): Promise<Document> {
    return withContent(document, page, this.rulesOf(page.url), recordReader(this.segments, page));
  }
}

/**
 * For one batch of pages, since what repeats on their hosts may change with any run. `settings` take the place of
 * those that the crawl follows.
 */
export async function openContents(
  { database, segments }: ContentSource,
  urls: readonly string[],
  settings?: Settings,
): Promise<Contents> {
  const hosts = await database.all<{ name: string; blocks: string }>(REPEATED, [[...new Set(urls.map(hostNameOf))]]);
  const repeated = new Map(hosts.map(({ name, blocks }) => [name, JSON.parse(blocks)]));
  return new Contents(segments, settings ? contentSettingsOf(settings) : await followedSettings(database), repeated);
}
