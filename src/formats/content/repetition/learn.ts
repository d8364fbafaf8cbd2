// Learns from a sample of a host's pages which places of its layout hold a frame that the markup does not declare.
import { MARK } from '../../html/element-table.js';
import type { HtmlScan } from '../../html/scan.js';
import { createUrlResolver } from '../../url/resolve.js';
import { type ContentOptions, extractContent } from '../extract.js';
import { contains } from '../measures.js';
import { titleRowOf } from '../title.js';
import { blocksAround, blocksIn, frameKey, hashOfText, isBlock, placesOf, type RepeatedBlocks } from './places.js';
import { repeatedFrames, type Shares } from './repeated-frames.js';

export const LEAST_PAGES = 3;
/** Low enough for a site with two or three layouts. */
const RECURRING_SHARE = 0.3;
/** What an image or a file weighs, in bytes of text. One of a page's own keeps its block out of any frame. */
const RECURRING_FILE = 20;
const OWN_FILE = 150;

export interface SampledPage {
  url: string;
  scan: HtmlScan;
  options: ContentOptions;
}

/** Text that stands directly in one block, or the address of a file in it. */
interface Part {
  row: number;
  hash: number;
  recurring: number;
  own: number;
}

const leastRecurring = (pages: number): number => Math.max(LEAST_PAGES, pages * RECURRING_SHARE);

function countPages<Key>(pages: readonly Iterable<Key>[]): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const keys of pages) for (const key of new Set(keys)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** Whether these contents, each of one page alone, may still hold a frame. */
export function sharesText(contents: readonly string[]): boolean {
  const counts = countPages(contents.map((content) => content.split('\n')));
  return [...counts.values()].some((pages) => pages >= leastRecurring(contents.length));
}

function textParts({ elements: table, text }: HtmlScan): Part[] {
  const parts: Part[] = [];
  const unlinked = (row: number): number => table.size(row) - table.linkSize(row) - table.localLinkSize(row);
  for (let row = 0; row < table.length; row++) {
    if (row > 0 && !isBlock(table, row)) continue;
    let [direct, from, size, own] = ['', table.textStart(row), table.size(row), unlinked(row)];
    for (const inner of blocksIn(table, row)) {
      direct += text.slice(from, table.textStart(inner));
      from = table.textEnd(inner);
      size -= table.size(inner);
      own -= unlinked(inner);
    }
    direct = (direct + text.slice(from, table.textEnd(row))).trim();
    if (direct !== '') parts.push({ row, hash: hashOfText(direct), recurring: size, own: Math.max(0, own) });
  }
  return parts;
}

function fileParts({ elements: table }: HtmlScan, url: string): Part[] {
  const resolve = createUrlResolver(url);
  const parts: Part[] = [];
  for (let mark = 0, latest = 0; mark < table.markCount; mark++) {
    if (table.markType(mark) !== MARK.media && table.markType(mark) !== MARK.fileLink) continue;
    const start = table.markStart(mark);
    while (latest + 1 < table.length && table.markupStart(latest + 1) <= start) latest++;
    let row = latest;
    while (row > 0 && (!isBlock(table, row) || table.markupEnd(row) <= start)) row = table.parent(row);
    parts.push({
      row,
      hash: hashOfText(resolve(table.markValue(mark)) ?? ''),
      recurring: RECURRING_FILE,
      own: OWN_FILE,
    });
  }
  return parts;
}

function sharesOf({ elements: table }: HtmlScan, parts: readonly Part[], recurs: (hash: number) => boolean): Shares {
  const shares = { recurring: new Int32Array(table.length), own: new Int32Array(table.length) };
  for (const part of parts) {
    const share = recurs(part.hash) ? 'recurring' : 'own';
    shares[share][part.row] = (shares[share][part.row] as number) + part[share];
  }
  const around = blocksAround(table);
  for (let row = table.length - 1; row > 0; row--) {
    const parent = around[row] as number;
    for (const sums of [shares.recurring, shares.own]) sums[parent] = (sums[parent] as number) + (sums[row] as number);
  }
  return shares;
}

/**
 * For each page, the row of its name, or 0. Many pages may share one, as those of a long list do. The site's name
 * differs from that in that no page has another heading in its place.
 */
function pageNames(pages: readonly { scan: HtmlScan; title: number }[]): number[] {
  const titles = pages.map(({ scan, title: row }) => {
    const { elements: table, text } = scan;
    let path = '';
    for (let outer = row; outer > 0; outer = table.parent(outer)) path += `${table.kind(outer)} `;
    const words = text.slice(table.textStart(row), table.textEnd(row)).trim();
    return { row: scan.title.includes(words) ? row : 0, path, words };
  });
  return titles.map(({ row, path, words }) =>
    titles.some((other) => other.row > 0 && other.path === path && other.words !== words) ? row : 0,
  );
}

interface Place {
  /** How often it was seen, held a frame, and held something that no other page says. */
  seen: number;
  frames: number;
  unique: number;
  size: number;
  keys: Set<number>;
  /** Those that stand for words amid or after the page's own. Several are the values of a fact, such as a status. */
  variants: Set<number>;
  /** The page alone would have it in the content. */
  matters: boolean;
}

/** A notice may grow, but what is far longer is something else. It is rounded, so that other samples give the same. */
const roomFor = (size: number): number => 2 ** Math.ceil(Math.log2(1.5 * size + 300));

/** Sorted, so that one sample has one result. It is empty where each page alone gives its content. */
export function learnRepeated(sample: readonly SampledPage[]): RepeatedBlocks {
  const distinct = new Map<string, SampledPage & { kept: Uint8Array; title: number; parts: Part[] }>();
  for (const page of sample) {
    const { text, kept, table } = extractContent(page.scan, page.options);
    // Selectors make the extractor scan again, with more rows.
    const scan = { ...page.scan, elements: table };
    // One page under many addresses would make all of its text recur.
    distinct.set(`${scan.title}\n${text}`, {
      ...page,
      scan,
      kept,
      title: titleRowOf(scan),
      parts: [...textParts(scan), ...fileParts(scan, page.url)],
    });
  }
  const pages = [...distinct.values()];
  const counts = countPages(pages.map(({ parts }) => parts.map(({ hash }) => hash)));
  const places = new Map<number, Place>();
  const names = pageNames(pages);
  for (const [at, { scan, parts, kept, title }] of pages.entries()) {
    const { elements: table, text } = scan;
    const shares = sharesOf(scan, parts, (hash) => (counts.get(hash) as number) >= leastRecurring(pages.length));
    const unique = sharesOf(scan, parts, (hash) => (counts.get(hash) as number) > 1).own;
    const frames = new Set(repeatedFrames(scan, shares).filter((row) => !contains(table, row, names[at] as number)));
    const keptRows = parts.map(({ row }) => row).filter((row) => kept[row]);
    for (const [row, key] of placesOf(table, text).entries()) {
      if (row === 0 || !isBlock(table, row)) continue;
      const place = places.get(key) ?? {
        seen: 0,
        frames: 0,
        unique: 0,
        size: 0,
        keys: new Set(),
        variants: new Set(),
        matters: false,
      };
      places.set(key, place);
      place.seen++;
      if (!frames.has(row)) place.unique += Number((unique[row] as number) > 0);
      else {
        place.frames++;
        const known = frameKey(table, text, row, key);
        place.keys.add(known);
        if (known !== key && (!kept[0] || row > title)) place.variants.add(known);
        place.size = Math.max(place.size, table.size(row));
        place.matters ||= keptRows.some((inner) => inner >= row && inner < table.next(row));
      }
    }
  }
  return [...places]
    .filter(([, { seen, frames, unique }]) => frames >= LEAST_PAGES && 2 * frames >= seen && 10 * unique <= seen)
    .filter(([, { matters, variants }]) => matters && variants.size < 2)
    .flatMap(([, { keys, size }]) => Array.from(keys, (key) => [key, roomFor(size)] as const))
    .sort(([a], [b]) => a - b);
}
