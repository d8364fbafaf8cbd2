import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ArchiveItem, Damage } from '../../model/damage.js';
import { messageOf } from '../../model/errors.js';
import { exchangeOfContent, isFetchStatus } from './content-exchange.js';
import { readSequenceFile } from './sequence-file.js';
import { CONTENT_CLASS, CRAWL_DATUM_CLASS, type CrawlDatum, parseContent, parseCrawlDatum } from './writables.js';

const SEGMENT_FOLDERS = ['content', 'crawl_generate', 'crawl_fetch', 'crawl_parse', 'parse_data', 'parse_text'];

export interface NutchSegment {
  path: string;
  /** The parts of `content`. There are none if the segment was never fetched, or fetched without storing. */
  parts: string[];
}

/** The segment at `path`, or those in it or in its `segments` folder, oldest first. Empty if there are none. */
export function findNutchSegments(path: string): NutchSegment[] {
  const candidates = isSegment(path) ? [path] : [path, join(path, 'segments')].flatMap(childrenOf).filter(isSegment);
  return candidates.map((segment) => ({
    path: segment,
    parts: namesIn(join(segment, 'content')).filter(
      (part) => part.startsWith('part-') && existsSync(join(segment, 'content', part, 'data')),
    ),
  }));
}

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
const namesIn = (folder: string): string[] => (isFolder(folder) ? readdirSync(folder).sort() : []);
const childrenOf = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

function isSegment(path: string): boolean {
  const isPart = (name: string): boolean => name.startsWith('part-');
  return SEGMENT_FOLDERS.some((name) =>
    // Other folders are called `content` too.
    name === 'content' ? namesIn(join(path, name)).some(isPart) : isFolder(join(path, name)),
  );
}

/** Every stored response, with headers that match its already decoded body. */
export async function* readNutchSegment(segment: NutchSegment): AsyncGenerator<ArchiveItem> {
  for (const part of segment.parts) {
    yield* readPart(join(segment.path, 'content', part, 'data'), join(segment.path, 'crawl_fetch', part, 'data'));
  }
}

type Fetch = { key: Buffer; datum: CrawlDatum } | { damage: Damage };

/** Both files are sorted by URL and partitioned alike, so they are joined in one pass. */
async function* readPart(contentPath: string, fetchPath: string): AsyncGenerator<ArchiveItem> {
  const fallbackTime = Math.floor(statSync(contentPath).mtimeMs);
  const fetches = readFetches(fetchPath);
  try {
    let fetch = (await fetches.next()).value;
    for await (const entry of readSequenceFile(contentPath, CONTENT_CLASS)) {
      if ('damage' in entry) {
        yield entry;
        continue;
      }
      let item: ArchiveItem;
      try {
        const content = parseContent(entry.value);
        // The entry's own key is outside the checksum, and a spoilt one would send the join past later records.
        const key = Buffer.from(content.url);
        for (; fetch && ('damage' in fetch || fetch.key.compare(key) < 0); fetch = (await fetches.next()).value) {
          if ('damage' in fetch) yield fetch;
        }
        const exchange = exchangeOfContent(content, fetch?.key.equals(key) ? fetch.datum : undefined, fallbackTime);
        item = content.mediaType ? { exchange, mediaType: content.mediaType } : { exchange };
      } catch (error) {
        item = { damage: { file: contentPath, offset: entry.offset, message: messageOf(error) } };
      }
      yield item;
    }
  } finally {
    await fetches.return(undefined);
  }
}

async function* readFetches(path: string): AsyncGenerator<Fetch, undefined> {
  if (!existsSync(path)) return;
  for await (const entry of readSequenceFile(path, CRAWL_DATUM_CLASS)) {
    if ('damage' in entry) {
      yield entry;
      continue;
    }
    try {
      const datum = parseCrawlDatum(entry.value);
      // The target of a redirect has an entry too, which records no fetch.
      if (isFetchStatus(datum.status)) yield { key: entry.key, datum };
    } catch (error) {
      yield { damage: { file: path, offset: entry.offset, message: messageOf(error) } };
    }
  }
}
