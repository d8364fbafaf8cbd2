// What repeats on a host, as a pure function of a sample of its pages: the indexable HTML pages with the lowest URL
// hashes. Blocks are noted by their place in the layout, so they stay out whatever they come to say.
import { hash } from 'node:crypto';
import { LEAST_PAGES, learnRepeated, sharesText } from '../../formats/content/repetition/learn.js';
import type { RepeatedBlocks } from '../../formats/content/repetition/places.js';
import { fingerprintRange } from '../../formats/url/fingerprint.js';
import type { Capture, HostRecord } from '../../model/records.js';
import type { Database } from '../database.js';
import { readDocumentText, recordReader, unlessDamaged } from '../segments/captures.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { type ContentSettings, rulesAt } from './rules.js';
import { isFinal, readMarkup, scanOf } from './stored-content.js';

export interface SampledHost extends Pick<HostRecord, 'id' | 'name'> {
  /** Those of its row in `repetition`, if it has one. The sample is empty until all its pages follow the blocks. */
  sample: string | null;
  blocks: string | null;
}
export type SamplePage = Capture & { hostId: number };

const SAMPLE_PAGES = 24;
const MOST_PAGE_BYTES = 1 << 20;

const sampleSql = (captureId: string): string => `SELECT c.*, u.host_id
  FROM url u JOIN visit v ON v.url_id = u.id JOIN capture c ON c.id = ${captureId}
  WHERE u.fingerprint BETWEEN ? AND ? AND u.host_id = ? AND u.state = 'fetched' AND u.kind = 'page'
    AND v.exclusion IS NULL AND v.content_type IN ('text/html', 'application/xhtml+xml')
    AND c.payload_bytes <= ${MOST_PAGE_BYTES} ORDER BY u.fingerprint LIMIT ${SAMPLE_PAGES}`;

const SAMPLES = {
  published: sampleSql('v.capture_id'),
  latest: sampleSql(
    'coalesce((SELECT p.capture_id FROM pending p WHERE p.url_id = u.id AND p.outlinks IS NOT NULL), v.capture_id)',
  ),
};

/**
 * By host number. The lowest fingerprints are a fair sample that does not depend on the order of the crawl. The
 * `latest` has pending versions in place of the published ones.
 */
export async function samplesOf(
  database: Database,
  hosts: readonly SampledHost[],
  versions: keyof typeof SAMPLES,
): Promise<Map<number, SamplePage[]>> {
  const samples = new Map(hosts.map(({ id }): [number, SamplePage[]] => [id, []]));
  const ranges = hosts.map(({ id, name }) => [...fingerprintRange(name), id]);
  for (const page of await database.allEach<SamplePage>(SAMPLES[versions], ranges))
    samples.get(page.hostId)?.push(page);
  return samples;
}

export function digestOfSample(sample: readonly SamplePage[]): string {
  return hash('sha1', sample.map(({ url, digest, renderingBytes }) => [url, digest, renderingBytes]).join(), 'base64');
}

/** Undefined for a damaged record. A store that is away is no fault of the page, and throws. */
export async function unlessLost<Value>(segments: SegmentStore, { segmentId }: Capture, reading: Promise<Value>) {
  const value = await unlessDamaged(reading);
  if (value === undefined) await segments.size(segmentId);
  return value;
}

export async function repeatedIn(
  segments: SegmentStore,
  sample: readonly SamplePage[],
  settings: ContentSettings,
): Promise<RepeatedBlocks> {
  if (sample.length < LEAST_PAGES || !settings.content.main) return [];
  const read = await Promise.all(
    sample.map(async (capture) => {
      const document = await unlessLost(segments, capture, readDocumentText(segments, capture));
      return document ? [{ capture, document, rules: rulesAt(settings, capture.url) }] : [];
    }),
  );
  const pages = read.flat();
  const areFinal = pages.every(({ document, rules }) => isFinal(document, rules));
  // Most hosts end here, with no markup read.
  if (areFinal && !sharesText(pages.map(({ document }) => document.content))) return [];
  const scans = await Promise.all(
    pages.map(async ({ capture, document, rules }) => {
      const reading = readMarkup(document, capture, rules.maxBytes, recordReader(segments, capture));
      const markup = await unlessLost(segments, capture, reading);
      return markup ? [{ url: capture.url, scan: scanOf(markup, document.contentType), options: rules }] : [];
    }),
  );
  return learnRepeated(scans.flat());
}
