// Which rows an export takes, in order of URL number.
import type { Capture, UrlRecord } from '../../model/records.js';
import type { CrawlReader, KnownUrl } from '../../storage/store/reader.js';
import { confirmedAt, isStoredPage, PAGE_CONDITION } from '../page-rows.js';
import type { Filter, ResponseFacts } from './filter.js';

export interface Selected {
  capture: Capture;
}

/** Tells how far through the crawl a URL number lies, from 0 to 1. */
export async function shareOfCrawl({ database }: CrawlReader): Promise<(urlId: number | null | undefined) => number> {
  const [row] = await database.all<{ last: number | null }>('SELECT max(id) AS last FROM url');
  const count = (row?.last ?? 0) + 1;
  return (urlId) => Math.min(1, ((urlId ?? count) + 1) / count);
}

function factsOf(known: KnownUrl): ResponseFacts {
  if (isStoredPage(known)) return { ...known.capture, fetchedAt: confirmedAt(known) };
  const { contentType = null, status = null, triedAt = null } = known.visit ?? {};
  return { contentType, status, fetchedAt: triedAt };
}

/** The pages, and with `all` every other URL too. */
export async function* selectUrls(reader: CrawlReader, filter: Filter, all: boolean): AsyncGenerator<KnownUrl[]> {
  for await (const records of reader.scan<UrlRecord>('url', all ? undefined : PAGE_CONDITION)) {
    const described = await reader.describe(records.filter(({ url }) => filter.acceptsUrl(url)));
    yield described.filter((known) => (all || isStoredPage(known)) && filter.acceptsResponse(factsOf(known)));
  }
}

/** The captures of each URL that has any, oldest first: all of them, or those in one segment. */
export async function* captureHistories(
  reader: CrawlReader,
  segmentId: number | null = null,
): AsyncGenerator<Capture[][]> {
  const from = `FROM capture WHERE ${segmentId === null ? '' : `segment_id = ${segmentId} AND `}url_id > ?`;
  const urlsSql = `SELECT DISTINCT url_id ${from} ORDER BY url_id LIMIT 200`;
  const capturesSql = `SELECT * ${from} AND url_id <= ? ORDER BY url_id, fetched_at, id`;
  for (let after = -1; ; ) {
    const last = (await reader.database.all<{ urlId: number }>(urlsSql, [after])).at(-1)?.urlId;
    if (last === undefined) return;
    const histories: Capture[][] = [];
    let previous: Capture | undefined;
    for (const capture of await reader.database.all<Capture>(capturesSql, [after, last])) {
      if (capture.urlId !== previous?.urlId) histories.push([]);
      // A response that was parsed again has a second row.
      else if (isSameFetch(capture, previous)) histories.at(-1)?.pop();
      histories.at(-1)?.push(capture);
      previous = capture;
    }
    yield histories;
    after = last;
  }
}

function isSameFetch(a: Capture, b: Capture): boolean {
  return a.fetchedAt === b.fetchedAt && a.digest === b.digest && a.status === b.status;
}

/** A revisit is judged by the type and status of its original, and brings that along, so the archive replays. */
function chooseReplayable(history: readonly Capture[], filter: Filter): Capture[] {
  const originals = new Map<string, Capture>();
  const chosen = new Set<Capture>();
  for (const capture of history) {
    if (!capture.revisit && capture.status < 300) originals.set(capture.digest, capture);
    const original = capture.revisit ? originals.get(capture.digest) : capture;
    if (!original || !filter.acceptsResponse({ ...original, fetchedAt: capture.fetchedAt })) continue;
    chosen.add(original).add(capture);
  }
  return history.filter((capture) => chosen.has(capture));
}

/** Without what came after each page's published version and was never published, such as the answers of an outage. */
export async function asPublished(reader: CrawlReader, histories: Capture[][]): Promise<Capture[][]> {
  const known = await reader.describe(await reader.records(histories.flatMap(([first]) => first?.urlId ?? [])));
  const published = new Map(known.filter(isStoredPage).map(({ capture }) => [capture.urlId, capture]));
  return histories.map((history) => {
    const version = published.get(history[0]?.urlId ?? null);
    if (!version) return history;
    return history.filter(
      ({ id, fetchedAt, revisit }) => id === version.id || fetchedAt < version.fetchedAt || revisit,
    );
  });
}

/** Every stored exchange. Requests made on the side, such as for robots.txt, have no number and come last. */
export async function* selectCaptures(
  reader: CrawlReader,
  filter: Filter,
  isForReplay = false,
): AsyncGenerator<Selected[]> {
  const choose = (histories: Capture[][]): Selected[] =>
    histories
      .filter(([first]) => first && filter.acceptsUrl(first.url))
      .flatMap((history) => chooseReplayable(history, filter))
      .map((capture) => ({ capture }));
  for await (const histories of captureHistories(reader))
    yield choose(isForReplay ? await asPublished(reader, histories) : histories);
  for await (const captures of reader.scan<Capture>('capture', 'url_id IS NULL')) {
    yield choose(captures.map((capture) => [capture]));
  }
}
