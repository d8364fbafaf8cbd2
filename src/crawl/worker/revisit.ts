// Compares a page with what is stored of it.
import type { Settings } from '../../config/schema.js';
import { toUtf8 } from '../../formats/media/charset.js';
import { isHtmlType } from '../../formats/media/media-type.js';
import { fingerprintOf } from '../../formats/url/fingerprint.js';
import { decodeRecord } from '../../formats/warc/read.js';
import type { Discovery, PriorDocument, Revision, Ticket } from '../../model/batch.js';
import type { ParsedDocument } from '../../model/document.js';
import type { Exchange } from '../../model/exchange.js';
import { type HeaderList, headerValue, headerValues } from '../../model/headers.js';
import { contentSettingsOf, rulesAt } from '../../storage/content/rules.js';
import { readMarkup } from '../../storage/content/stored-content.js';
import { compareVersions } from '../../storage/content/versions.js';
import { revisionOf } from '../../storage/policy/revision.js';
import { readDocument, readExchange, recordReader, unlessDamaged } from '../../storage/segments/captures.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { Reading } from '../pipeline/pipeline.js';

export function conditionalHeaders({ etag, lastModified }: PriorDocument): HeaderList {
  const headers: [string, string][] = [];
  if (etag) headers.push(['If-None-Match', etag]);
  if (lastModified) headers.push(['If-Modified-Since', lastModified]);
  return headers;
}

/** Its bytes being the same does not settle it: settings call for a new reading, or its scripts may load other things. */
export function isReadAgain({ prior, notes }: Ticket, { render }: Settings): boolean {
  return notes.readAgain === true || (render !== 'never' && Boolean(prior?.position.renderingBytes));
}

/** A page that is no longer rendered keeps the rendering that it has. */
export async function isDrawnAlike(
  segments: SegmentStore,
  { position }: PriorDocument,
  rendering: string | null,
): Promise<boolean> {
  return (
    rendering === null ||
    rendering === (await unlessDamaged(recordReader(segments, position)('rendering', decodeRecord)))?.block.toString()
  );
}

/** These bear on how any body is read. */
const READ_HEADERS = ['x-robots-tag', 'content-language', 'content-type', 'link'];
/** These differ in every response, and say nothing of the page. */
const CLOCK_HEADERS = new Set(['date', 'age', 'expires']);
/** In a 304, servers often use these to describe the empty body. */
const BODY_HEADERS = new Set(['content-type', 'content-length', 'content-encoding']);

const indexedHeaders = (index: Settings['index']): string[] =>
  index.headers.map((name) => name.toLowerCase()).filter((name) => !CLOCK_HEADERS.has(name));

async function differsInHeaders(
  segments: SegmentStore,
  prior: PriorDocument,
  { headers }: Exchange,
  names: readonly string[],
): Promise<boolean> {
  if (names.length === 0) return false;
  const stored = (await unlessDamaged(readExchange(segments, prior.position)))?.headers;
  return !stored || names.some((name) => headerValues(headers, name).join() !== headerValues(stored, name).join());
}

/** Headers can change while the body does not. One that a 304 leaves out stands as it was (RFC 9111, 3.2). */
export function hasNewHeaders(
  segments: SegmentStore,
  prior: PriorDocument,
  exchange: Exchange,
  index: Settings['index'],
): Promise<boolean> {
  const isTold = (name: string): boolean =>
    exchange.status !== 304 || (!BODY_HEADERS.has(name) && headerValue(exchange.headers, name) !== undefined);
  return differsInHeaders(segments, prior, exchange, [...READ_HEADERS, ...indexedHeaders(index)].filter(isTold));
}

/** Pages that a sitemap has dropped are checked at once, since they have often been removed. */
function unlisted(ticket: Pick<Ticket, 'id' | 'depth'>, before: ParsedDocument, after: ParsedDocument): Discovery[] {
  const listed = new Set(after.links.map((link) => link.url));
  const common = { kind: 'page', depth: ticket.depth + 1, referrerId: ticket.id, via: 'sitemap', skip: null } as const;
  return before.links
    .filter((link) => !listed.has(link.url))
    .map(({ url }) => ({ ...common, url, fingerprint: fingerprintOf(url), inSitemap: false }));
}

/** For a page that has not changed. */
function withOldSteps(discoveries: Discovery[], before: ParsedDocument): Discovery[] {
  if (!discoveries.some(({ notes }) => notes?.trap)) return discoveries;
  const linked = new Set(before.links.map(({ url }) => url));
  return discoveries.map((each) => (each.notes?.trap && linked.has(each.url) ? { ...each, isOldStep: true } : each));
}

/** Its discoveries take the place of the reading's. */
export async function compareWithStored(
  segments: SegmentStore,
  { prior, ...ticket }: Ticket & { prior: PriorDocument },
  { document, textForms, facts, rendering, discoveries }: Reading,
  { exchange, body }: { exchange: Exchange; body: Uint8Array },
  settings: Settings,
): Promise<{ changed: boolean; isRestyled?: boolean; revision?: Revision; discoveries: Discovery[] }> {
  const { url } = ticket;
  const before = await unlessDamaged(readDocument(segments, prior.position));
  // The new capture takes the place of a damaged one.
  if (!before) return { changed: true, discoveries };
  if (facts.kind === 'sitemap')
    return { changed: true, discoveries: [...discoveries, ...unlisted(ticket, before, document)] };
  const rules = rulesAt(contentSettingsOf(settings), url, JSON.parse(prior.repeated ?? '[]'));
  const stored = readMarkup(before, prior.position, rules.maxBytes, recordReader(segments, prior.position));
  const was = { document: before, markup: (await unlessDamaged(stored)) ?? null, url, fetchedAt: prior.fetchedAt };
  const html = () => (rendering === null ? toUtf8(body, document.charset ?? 'utf-8') : Buffer.from(rendering));
  const is = {
    ...{ url, fetchedAt: exchange.fetchedAt, markup: isHtmlType(document.contentType) ? html() : null },
    document: { ...document, extraction: textForms.extraction },
  };
  const difference = compareVersions(was, is, rules, settings.index);
  const isInHeaders = await differsInHeaders(segments, prior, exchange, indexedHeaders(settings.index));
  const changed = facts.exclusion === 'type' || isInHeaders || difference === 'changed';
  if (!changed)
    return { changed, isRestyled: difference === 'restyled', discoveries: withOldSteps(discoveries, before) };
  const markup = (): string => Buffer.from(body.buffer, body.byteOffset, body.length).toString('latin1');
  // An outage is told by all the text, since it may well be the frame that has gone.
  return { changed, revision: { ...revisionOf(before, document, url, markup), isInHeaders }, discoveries };
}
