// Links that act, such as `<a data-method="delete">`, are looked for only on origins with credentials. So when an origin
// gets credentials, its stored pages are read again.

import { hrefsByMark, mayHaveMarks } from '../../formats/html/method-marks.js';
import { isHtmlType } from '../../formats/media/media-type.js';
import { originOf } from '../../formats/url/fingerprint.js';
import { createUrlResolver } from '../../formats/url/resolve.js';
import type { Outcome } from '../../model/batch.js';
import { guardedOrigins, MARKED_ACTION } from '../../storage/policy/action-guard.js';
import { allUrls } from '../../storage/queries/urls.js';
import { readExchange, unlessDamaged } from '../../storage/segments/captures.js';
import { writeMeta } from '../../storage/store/reader.js';
import { ResponsePage } from '../pipeline/page.js';
import { decodeBody } from '../worker/responses.js';
import { openWriter, type RuleParts } from './parts.js';

const META_NAME = 'guardedOrigins';
const SLICE = 500;

async function* storedPages(
  { storage, settings }: RuleParts,
  origins: ReadonlySet<string>,
): AsyncGenerator<ResponsePage> {
  const { reader, segments } = storage;
  for await (const records of allUrls(storage.database)) {
    for (const { record, capture } of await reader.describe(records.filter(({ url }) => origins.has(originOf(url))))) {
      if (!capture || !isHtmlType(capture.contentType ?? '')) continue;
      // A damaged page must not stop the crawl that would replace it.
      const exchange = await unlessDamaged(readExchange(segments, capture));
      const decoded = exchange && decodeBody(exchange, settings.maxBytes);
      if (!exchange || !decoded || 'error' in decoded) continue;
      const origin = { ...record, seed: false, referrer: null, notes: {} };
      yield new ResponsePage(exchange, decoded.body, origin, settings);
    }
  }
}

/** Two passes, so that only the marked URLs are held in memory. */
async function markedUrls(parts: RuleParts, origins: ReadonlySet<string>): Promise<string[]> {
  const { urlFilter } = parts;
  const urlsOf = (page: ResponsePage, kind: 'marked' | 'plain'): string[] => {
    const resolve = createUrlResolver(page.baseUrl, page.document.charset ?? undefined);
    const absolutes = hrefsByMark(page.source())[kind].flatMap((href) => resolve(href) ?? []);
    return absolutes.map((url) => urlFilter.cached(url, 'page').url);
  };
  const marked = new Set<string>();
  for await (const page of storedPages(parts, origins))
    if (mayHaveMarks(page.source())) for (const url of urlsOf(page, 'marked')) marked.add(url);
  if (marked.size === 0) return [];
  for await (const page of storedPages(parts, origins)) for (const url of urlsOf(page, 'plain')) marked.delete(url);
  return [...marked].filter((url) => urlFilter.actions.covers(url));
}

/** Reads the stored pages of origins that have just got credentials, and skips the known URLs that they mark. */
export async function skipActionLinks(parts: RuleParts): Promise<void> {
  const { storage, store, settings } = parts;
  const origins = guardedOrigins(settings);
  const earlier = new Set(await storage.reader.meta<string[]>(META_NAME));
  const added = new Set(origins.filter((origin) => !earlier.has(origin)));
  if (added.size === 0 && earlier.size === origins.length) return;
  const urls = added.size > 0 ? await markedUrls(parts, added) : [];
  const result = { type: 'ruling', cause: MARKED_ACTION } as const;
  const commit = openWriter(store);
  for (let start = 0; start < urls.length; start += SLICE) {
    const outcomes = (await storage.reader.lookUp(urls.slice(start, start + SLICE)))
      .filter(({ seed, inSitemap, via }) => !seed && !inSitemap && via !== 'redirect')
      .map(({ id }): Outcome => ({ urlId: id, at: Date.now(), result, capture: null }));
    await commit({ outcomes });
  }
  await writeMeta(storage.database, META_NAME, origins);
}
