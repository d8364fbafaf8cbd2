// Tells what a path holds: a crawl, WARC files or Nutch segments.
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { findNutchSegments, type NutchSegment, readNutchSegment } from '../../formats/nutch-segment/segment.js';
import { readWarcExchanges } from '../../formats/warc/scan.js';
import type { ArchiveItem } from '../../model/damage.js';
import { DraglineError } from '../../model/errors.js';
import { segmentName } from '../../storage/segments/segment-store.js';

export type DumpSource = { crawlDir: string; segmentId: number | null } | { items: AsyncIterable<ArchiveItem> };

const WARC_NAME = /\.warc(?:\.gz)?$/i;

export const isCrawlFolder = (path: string): boolean => existsSync(join(path, 'crawl.db'));
const isSegmentsFolder = (path: string): boolean => basename(path) === 'segments' && isCrawlFolder(dirname(path));

function startsAsWarc(path: string): boolean {
  const start = Buffer.alloc(1024);
  const descriptor = openSync(path, 'r');
  try {
    const bytes = start.subarray(0, readSync(descriptor, start));
    const plain = bytes[0] === 0x1f ? gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }) : bytes;
    return plain.toString('latin1', 0, 5) === 'WARC/';
  } catch {
    return false;
  } finally {
    closeSync(descriptor);
  }
}

async function* readWarcs(paths: readonly string[]): AsyncGenerator<ArchiveItem> {
  for (const path of paths) yield* readWarcExchanges(path);
}

async function* readSegments(segments: readonly NutchSegment[], warn: (message: string) => void) {
  for (const segment of segments) {
    if (segment.parts.length === 0) warn(`The segment ${segment.path} has no stored content, and is skipped.`);
    yield* readNutchSegment(segment);
  }
}

function fileSource(path: string): DumpSource {
  const segmentId = Number.parseInt(basename(path), 10);
  if (isSegmentsFolder(dirname(path)) && basename(path) === segmentName(segmentId)) {
    return { crawlDir: dirname(dirname(path)), segmentId };
  }
  if (WARC_NAME.test(path) || startsAsWarc(path)) return { items: readWarcs([path]) };
  throw new DraglineError(`${path} is not a WARC file. A crawl or a Nutch segment is named by its folder.`);
}

export function findDumpSource(given: string, warn: (message: string) => void): DumpSource {
  const path = resolve(given);
  if (!existsSync(path)) throw new DraglineError(`There is no segment at ${path}: it does not exist.`);
  if (!statSync(path).isDirectory()) return fileSource(path);
  if (isCrawlFolder(path)) return { crawlDir: path, segmentId: null };
  if (isSegmentsFolder(path)) return { crawlDir: dirname(path), segmentId: null };
  const segments = findNutchSegments(path);
  if (segments.length > 0) return { items: readSegments(segments, warn) };
  const names = readdirSync(path).filter((name) => WARC_NAME.test(name));
  if (names.length > 0) return { items: readWarcs(names.sort().map((name) => join(path, name))) };
  throw new DraglineError(`There is no segment in ${path}: it holds no crawl, WARC file or Nutch segment.`);
}
