// Decides on skipped URLs by reading again the stored pages that link to them, since a rule may go by the link.
import { setImmediate } from 'node:timers/promises';
import type { Settings } from '../../config/schema.js';
import { DraglineError } from '../../model/errors.js';
import type { Cause, UrlRecord } from '../../model/records.js';
import type { Database } from '../../storage/database.js';
import { unpackTargets } from '../../storage/graph/outlinks.js';
import { bodyLimit } from '../../storage/policy/body-limit.js';
import { notesOf } from '../../storage/policy/next-state.js';
import { outlinksOf } from '../../storage/queries/linking-pages.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { CrawlReader, KnownUrl } from '../../storage/store/reader.js';
import type { JudgedLink } from '../pipeline/links.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { isSetAside, readStored } from '../pipeline/stored-page.js';
import { decodeBody } from '../worker/responses.js';
import type { ProbeReplay } from './replay.js';

export interface ReviewParts {
  database: Database;
  reader: CrawlReader;
  segments: SegmentStore;
  settings: Settings;
  pipeline: Pipeline;
  replay: ProbeReplay;
}

async function linksOf(
  { segments, settings, pipeline, replay }: ReviewParts,
  { record, capture, referrer }: KnownUrl,
): Promise<JudgedLink[]> {
  if (!capture || isSetAside(record)) return [];
  const stored = await readStored(segments, capture).catch((error: unknown) => {
    // Damage is for `verify` to tell, and the page's next fetch reports its links.
    if (!(error instanceof DraglineError)) throw error;
  });
  const decoded = stored && decodeBody(stored.exchange, bodyLimit(record, settings));
  if (!decoded || 'error' in decoded) return [];
  const { exchange, document, rendering } = stored;
  replay.expect(record.kind === 'script' ? document.links : [], (url) => pipeline.urlFilter.cached(url, 'page').url);
  const origin = { ...record, seed: record.seed === 1, referrer, notes: notesOf(record) };
  return (await pipeline.read(exchange, decoded.body, origin, { rendering })).links;
}

/** By URL: null if any link to it is followed now, or else why the first is not. One with no link left is missing. */
export async function reviewLinks(
  parts: ReviewParts,
  records: readonly UrlRecord[],
): Promise<Map<string, Cause | null>> {
  const { database, reader, pipeline } = parts;
  const fingerprints = new Set(records.map(({ fingerprint }) => fingerprint));
  const finders = new Set(records.map(({ referrerId }) => referrerId));
  const open = new Set(records.map(({ url, kind }) => pipeline.urlFilter.check(url, kind, false).url));
  const causes = new Map<string, Cause | null>();
  for await (const pages of reader.scan<UrlRecord>('url', "state = 'fetched'")) {
    const rows = await outlinksOf(
      database,
      pages.map(({ id }) => id),
    );
    const targetsOf = new Map(rows.map(({ urlId, targets }) => [urlId, unpackTargets(targets)]));
    // The graph leaves out nofollow links, so the first finders are read in any case.
    const isLinking = ({ id }: UrlRecord): boolean =>
      finders.has(id) || Boolean(targetsOf.get(id)?.some((target) => fingerprints.has(target)));
    for (const page of await reader.describe(pages.filter(isLinking))) {
      if (!isLinking(page.record)) continue;
      for (const { target, skip } of await linksOf(parts, page)) {
        if (!open.has(target.url) || (skip && causes.has(target.url))) continue;
        causes.set(target.url, skip);
        if (skip) continue;
        open.delete(target.url);
        fingerprints.delete(target.fingerprint);
      }
      if (open.size === 0) return causes;
      // Signals come through the event loop.
      await setImmediate();
    }
  }
  return causes;
}
