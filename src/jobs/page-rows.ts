// Pages as the library and the JSON lines export give them.
import type { SegmentStore } from '../contracts/segment-store.js';
import type { Fields, Outlink } from '../model/document.js';
import type { UrlRecord, UrlState } from '../model/records.js';
import { readDocument } from '../segments/captures.js';
import type { CrawlReader, KnownUrl } from '../store/reader.js';

/** One successfully fetched document, under the URL that answered. */
export interface CrawledPage {
  /** The URL's number. Numbers count up from 0 in order of discovery. */
  id: number;
  url: string;
  state: UrlState;
  status: number;
  contentType: string;
  title: string;
  description: string;
  keywords: string;
  language: string;
  text: string;
  links: Outlink[];
  depth: number;
  referrer: string | null;
  /** ISO 8601: when this content was last fetched or confirmed. */
  fetchedAt: string;
  /** The WARC payload digest. */
  digest: string;
  metadata: Fields;
  /** From selectors and plugins. */
  fields: Fields;
  /** The URL that stands for this one, where a redirect chain that ends here chose another. */
  representative: string | null;
  canonical: string | null;
  /** What is amiss, such as `truncated`, `parse` or a failed revisit; else null. */
  reason: string | null;
  detail: string | null;
}

export const PAGE_CONDITION = "state = 'fetched' AND kind NOT IN ('script', 'sitemap')";

export function isPage({ state, kind }: UrlRecord): boolean {
  return state === 'fetched' && kind !== 'script' && kind !== 'sitemap';
}

export async function readPage(segments: SegmentStore, known: KnownUrl): Promise<CrawledPage | null> {
  const { record, visit, capture, referrer } = known;
  if (!isPage(record) || !visit || !capture) return null;
  const { contentType, title, description, keywords, language, text, links, metadata, fields } = await readDocument(
    segments,
    capture,
  );
  const { id, url, state, depth, representative, reason, detail } = record;
  return {
    ...{
      id,
      url,
      state,
      status: capture.status,
      contentType,
      title,
      description,
      keywords,
      language,
      text,
      links,
      depth,
      referrer,
    },
    fetchedAt: new Date(visit.fetchedAt ?? capture.fetchedAt).toISOString(),
    ...{ digest: capture.digest, metadata, fields, representative, canonical: visit.canonical, reason, detail },
  };
}

export async function* readPages(
  { reader, segments }: { reader: CrawlReader; segments: SegmentStore },
  records: readonly UrlRecord[],
): AsyncGenerator<CrawledPage> {
  for (const known of await reader.describe(records)) {
    const page = await readPage(segments, known);
    if (page) yield page;
  }
}
