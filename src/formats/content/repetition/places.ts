// Names the blocks of a page by their place in its layout, so that they can be found on the site's other pages.
import { type ElementTable, KIND } from '../../html/element-table.js';
import { LONGEST_BAR, linkShare } from '../measures.js';

/** The key of a frame, and the most bytes of text with which it counts as frame. */
export type RepeatedBlocks = readonly (readonly [place: number, size: number])[];

const mix = (hash: number, value: number): number => {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
};

/** FNV-1a. */
export function hashOfText(text: string): number {
  let hash = 0x811c9dc5;
  // V8 has many kinds of string. Once it has seen five here, looking the method up takes four fifths of the time.
  const { charCodeAt } = String.prototype;
  for (let at = 0, { length } = text; at < length; at++) hash = Math.imul(hash ^ charCodeAt.call(text, at), 0x01000193);
  return hash;
}

export const isBlock = (table: ElementTable, row: number): boolean => table.kind(row) >= KIND.tableSection;

/** Its children that are blocks, and those of its inline children. */
export function blocksIn(table: ElementTable, parent: number): number[] {
  const blocks: number[] = [];
  for (let row = parent + 1; row < table.next(parent); row = isBlock(table, row) ? table.next(row) : row + 1)
    if (isBlock(table, row)) blocks.push(row);
  return blocks;
}

/** For each row, the nearest block around it, or the root. */
export function blocksAround(table: ElementTable): Int32Array {
  const around = new Int32Array(table.length);
  for (let row = 1; row < table.length; row++) {
    const parent = table.parent(row);
    around[row] = isBlock(table, parent) ? parent : (around[parent] as number);
  }
  return around;
}

/** Mostly links, or a short bar of them that also names the pages that they lead to. */
export function isMenu(table: ElementTable, row: number): boolean {
  const links = table.links(row);
  return links > 1 && (linkShare(table, row) > 0.5 || (links > 2 && table.size(row) < LONGEST_BAR));
}

/** The other bits of a key need no text, so most blocks are ruled out without a look at theirs. */
const TEXT_BITS = 0xfffff;

const withText = (place: number, words: string): number => place ^ (mix(place, hashOfText(words)) & TEXT_BITS);
const wordsOf = (table: ElementTable, text: string, row: number): string =>
  text.slice(table.textStart(row), table.textEnd(row)).trim();

/** Longer blocks with nothing to know them by are no footers, and are not worth hashing. */
const LONGEST_PLAIN_BLOCK = 4000;

/**
 * For each block, a hash of its path and its name, which stays when its words change. Only its parent's name counts,
 * since those further out often carry the page's number. A block with no name and no links, after the page's title,
 * could be any paragraph, so it is known by its text. That is read only if the place's other bits are `wanted`.
 */
export function placesOf(table: ElementTable, text: string, wanted?: ReadonlySet<number>): Int32Array {
  const around = blocksAround(table);
  const [paths, positions, places] = [0, 1, 2].map(() => new Int32Array(table.length)) as [
    Int32Array,
    Int32Array,
    Int32Array,
  ];
  const titlesBefore = new Int32Array(table.length + 1);
  for (let row = 0; row < table.length; row++)
    titlesBefore[row + 1] = (titlesBefore[row] as number) + Number(table.kind(row) === KIND.heading1);
  const seen = new Map<number, number>();
  for (let row = 1; row < table.length; row++) {
    if (!isBlock(table, row)) continue;
    const [parent, name] = [around[row] as number, table.nameHash(row)];
    const path = mix(paths[parent] as number, table.kind(row));
    const siblings = mix(mix(path, name), parent);
    const number = (seen.get(siblings) ?? 0) + 1;
    seen.set(siblings, number);
    paths[row] = path;
    positions[row] = mix(mix(mix(path, name), name ? table.nameHash(parent) : (positions[parent] as number)), number);
    const titlesThrough = titlesBefore[table.next(row)] as number;
    const holdsTitle = titlesThrough > (titlesBefore[row] as number);
    const isBeforeTitle = titlesThrough < (titlesBefore[table.length] as number);
    const hasLinks = table.links(row) > 1;
    const isKnown =
      name !== 0 || isBeforeTitle || (hasLinks && 4 * table.linkSize(row) > table.size(row)) || isMenu(table, row);
    if (isKnown || table.size(row) === 0 || table.size(row) > LONGEST_PLAIN_BLOCK) {
      places[row] = mix(
        positions[row] as number,
        4 * Number(holdsTitle) + 2 * Number(isBeforeTitle) + Number(hasLinks),
      );
      continue;
    }
    const words = wordsOf(table, text, row);
    const place = mix(path, words.length);
    places[row] = wanted?.has(place & ~TEXT_BITS) === false ? place : withText(place, words);
  }
  return places;
}

export const COPYRIGHT = /©|\bcopyright\b|\(c\) ?\d{4}|all rights reserved/i;

/**
 * What a frame in this place is known by. A block that is neither links nor legal words is frame only while it
 * says what other pages say: "Sold out" in the place of "In stock" is this page's own.
 */
export function frameKey(table: ElementTable, text: string, row: number, place: number): number {
  if (table.links(row) > 2 || isMenu(table, row)) return place;
  const words = wordsOf(table, text, row);
  return COPYRIGHT.test(words) ? place : withText(place, words);
}

/** The outermost rows of a page that stand in one of its host's repeated places. */
export function repeatedRows(table: ElementTable, text: string, repeated: RepeatedBlocks): number[] {
  if (repeated.length === 0) return [];
  const sizes = new Map(repeated);
  const likely = new Set(repeated.map(([key]) => key & ~TEXT_BITS));
  const places = placesOf(table, text, likely);
  const rows: number[] = [];
  for (let row = 1; row < table.length; row++) {
    if (!isBlock(table, row) || !likely.has((places[row] as number) & ~TEXT_BITS)) continue;
    const size = sizes.get(frameKey(table, text, row, places[row] as number));
    if (size === undefined || table.size(row) > size) continue;
    rows.push(row);
    row = table.next(row) - 1;
  }
  return rows;
}
