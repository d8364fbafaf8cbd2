// Only a page's markup tells that a link acts by its method, and that is not looked at until an origin has credentials.
import { randomUUID } from 'node:crypto';
import { isHtmlType } from '../../formats/media/media-type.js';
import { originOf } from '../../formats/url/fingerprint.js';
import { createUrlResolver } from '../../formats/url/resolve.js';
import { emptyBatch, type Outcome } from '../../model/batch.js';
import { DraglineError } from '../../model/errors.js';
import type { UrlRecord } from '../../model/records.js';
import { hrefsByMark, mayHaveMarks } from '../../plugins/login/action-marks.js';
import { guardedOrigins, MARKED_ACTION } from '../../storage/policy/action-guard.js';
import { readExchange } from '../../storage/segments/captures.js';
import { packBatch } from '../../storage/store/crawl-store.js';
import { writeMeta } from '../../storage/store/reader.js';
import { ResponsePage } from '../pipeline/page.js';
import type { RunParts } from '../setup.js';
import { decodeBody } from '../worker/responses.js';

const META_NAME = 'guardedOrigins';
const SLICE = 500;

async function* storedPages({ storage, plan }: RunParts, origins: ReadonlySet<string>): AsyncGenerator<ResponsePage> {
  const { reader, segments } = storage;
  for await (const records of reader.scan<UrlRecord>('url')) {
    for (const { record, capture } of await reader.describe(records.filter(({ url }) => origins.has(originOf(url))))) {
      if (!capture || !isHtmlType(capture.contentType ?? '')) continue;
      const exchange = await readExchange(segments, capture).catch((error: unknown) => {
        // A damaged page must not stop the crawl that would replace it.
        if (!(error instanceof DraglineError)) throw error;
      });
      const decoded = exchange && decodeBody(exchange, plan.settings.maxBytes);
      if (!exchange || !decoded || 'error' in decoded) continue;
      yield new ResponsePage(
        exchange,
        decoded.body,
        { ...record, seed: false, referrer: null, notes: {} },
        plan.settings,
      );
    }
  }
}

/** Two passes, so that only the marked URLs are held in memory. */
async function markedUrls(parts: RunParts, origins: ReadonlySet<string>): Promise<string[]> {
  const { urlFilter } = parts.plan.pipeline;
  const urlsOf = (page: ResponsePage, kind: 'marked' | 'plain'): string[] => {
    const resolve = createUrlResolver(page.baseUrl, page.document.charset ?? undefined);
    const absolutes = hrefsByMark(page)[kind].flatMap((href) => resolve(href) ?? []);
    return absolutes.map((url) => urlFilter.cached(url, 'page').url);
  };
  const marked = new Set<string>();
  for await (const page of storedPages(parts, origins))
    if (mayHaveMarks(page)) for (const url of urlsOf(page, 'marked')) marked.add(url);
  if (marked.size === 0) return [];
  for await (const page of storedPages(parts, origins)) for (const url of urlsOf(page, 'plain')) marked.delete(url);
  return [...marked].filter((url) => urlFilter.actions.covers(url));
}

/** Reads the stored pages of origins that have just got credentials, and skips the known URLs that they mark. */
export async function skipMarkedLinks(parts: RunParts): Promise<void> {
  const { storage, store, plan } = parts;
  const origins = guardedOrigins(plan.settings);
  const earlier = new Set(await storage.reader.meta<string[]>(META_NAME));
  const added = new Set(origins.filter((origin) => !earlier.has(origin)));
  if (added.size === 0 && earlier.size === origins.length) return;
  const urls = added.size > 0 ? await markedUrls(parts, added) : [];
  const writer = randomUUID();
  const result = { type: 'ruling', cause: MARKED_ACTION } as const;
  for (let start = 0; start < urls.length; start += SLICE) {
    const outcomes = (await storage.reader.lookUp(urls.slice(start, start + SLICE)))
      .filter(({ seed, inSitemap, via }) => !seed && !inSitemap && via !== 'redirect')
      .map(({ id }): Outcome => ({ urlId: id, at: Date.now(), result, capture: null }));
    if (outcomes.length > 0) await store.commit([packBatch({ ...emptyBatch(writer, start), outcomes })]);
  }
  await writeMeta(storage.database, META_NAME, origins);
}
