// Compares a page with what is stored of it.
import type { SegmentStore } from '../contracts/segment-store.js';
import type { Discovery, PriorDocument, Ticket } from '../model/batch.js';
import type { ParsedDocument } from '../model/document.js';
import { DraglineError } from '../model/errors.js';
import type { Exchange } from '../model/exchange.js';
import { type HeaderList, headerValues } from '../model/headers.js';
import { differsBeyondClocks } from '../policy/clocks.js';
import { readDocument, readExchange } from '../segments/captures.js';
import { fingerprintOf } from '../url/fingerprint.js';
import type { Reading } from './pipeline.js';

export function conditionalHeaders({ etag, lastModified }: PriorDocument): HeaderList {
  const headers: [string, string][] = [];
  if (etag) headers.push(['If-None-Match', etag]);
  if (lastModified) headers.push(['If-Modified-Since', lastModified]);
  return headers;
}

export const robotsHeaderOf = ({ headers }: Exchange): string => headerValues(headers, 'x-robots-tag').join();

/** X-Robots-Tag can change while the body does not. */
export async function hasNewRobotsHeader(
  segments: SegmentStore,
  prior: PriorDocument,
  exchange: Exchange,
): Promise<boolean> {
  const value = robotsHeaderOf(exchange);
  if (value === '' && (prior.exclusion !== 'noindex' || exchange.status === 304)) return false;
  try {
    return value !== robotsHeaderOf(await readExchange(segments, prior.position));
  } catch (error) {
    if (error instanceof DraglineError) return true;
    throw error;
  }
}

function indexedText({ title, description, keywords, fields, text }: ParsedDocument): string {
  return [title, description, keywords, JSON.stringify(fields), text].join('\n');
}

/** Pages that a sitemap has dropped are checked at once, since they have often been removed. */
function unlisted(ticket: Ticket, before: ParsedDocument, after: ParsedDocument): Discovery[] {
  const listed = new Set(after.links.map((link) => link.url));
  const common = { kind: 'page', depth: ticket.depth + 1, referrerId: ticket.id, via: 'sitemap', skip: null } as const;
  return before.links
    .filter((link) => !listed.has(link.url))
    .map(({ url }) => ({ ...common, url, fingerprint: fingerprintOf(url), inSitemap: false }));
}

export async function compareWithStored(
  segments: SegmentStore,
  ticket: Ticket & { prior: PriorDocument },
  { document, facts }: Reading,
  fetchedAt: number,
): Promise<{ changed: boolean; discoveries: Discovery[] }> {
  let before: ParsedDocument;
  try {
    before = await readDocument(segments, ticket.prior.position);
  } catch (error) {
    // The new capture takes the place of a damaged one.
    if (error instanceof DraglineError) return { changed: true, discoveries: [] };
    throw error;
  }
  if (facts.kind === 'sitemap') return { changed: true, discoveries: unlisted(ticket, before, document) };
  const old = { text: indexedText(before), fetchedAt: ticket.prior.fetchedAt };
  const isOpaque = facts.exclusion === 'type';
  return { changed: isOpaque || differsBeyondClocks(old, { text: indexedText(document), fetchedAt }), discoveries: [] };
}
