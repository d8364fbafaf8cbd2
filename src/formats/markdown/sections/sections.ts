import { hash } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import type { OutlineEntry } from '../../../model/document.js';
import type { Block, Heading } from '../flow.js';
import { chunksOf } from './chunks.js';

export interface Section {
  /** From the page's URL and the heading path, so it outlasts edits to the text and new sections. */
  id: string;
  /** The headings above it and its own. Empty for text before the first heading. */
  headingPath: string[];
  url: string;
  /** Markdown, from its heading to the next heading of any level. */
  text: string;
  /** The SHA-256 of the text, in hex. */
  digest: string;
}

interface Group {
  blocks: Block[];
  heading: Heading | undefined;
  headingPath: string[];
  /** What its id is made from. */
  name: string;
}

const idOf = (name: string): string => hash('sha256', name).slice(0, 32);

function groupsOf(page: Block[], pageUrl: string): Group[] {
  const occurrences = new Map<string, number>();
  let path: Heading[] = [];
  return splitAtHeadings(page).map((blocks) => {
    const heading = blocks[0]?.heading;
    if (heading) path = [...path.filter(({ level }) => level < heading.level), heading];
    const headingPath = path.map(({ text }) => shortened(text));
    const key = JSON.stringify([pageUrl, headingPath]);
    const occurrence = occurrences.get(key) ?? 0;
    occurrences.set(key, occurrence + 1);
    return { blocks, heading, headingPath, name: `${key}${occurrence}` };
  });
}

/** Cuts a page at its headings, and a section that is longer than `maxChars` into several. */
export function toSections(page: Block[], pageUrl: string, maxChars = Infinity): Section[] {
  return groupsOf(page, pageUrl).flatMap(({ blocks, heading, headingPath, name }, at, groups) => {
    // A bare heading lives on in the paths of those under it. With none under it, it is its own section.
    if (heading && blocks.length === 1 && (groups[at + 1]?.heading?.level ?? 0) > heading.level) return [];
    // A page whose address has a fragment is a script's route, and another fragment would lead away from it.
    const url = pageUrl.includes('#') ? pageUrl : pageUrl + fragmentOf(heading);
    return chunksOf(blocks, maxChars).map((text, part) => {
      const id = idOf(part === 0 ? name : `${name}/${part}`);
      return { id, url, headingPath, text, digest: hash('sha256', text) };
    });
  });
}

/**
 * A section with those under it, or null. `wanted` is its anchor, heading or id, or the anchor of a term that the
 * outline has in it.
 */
export function blocksUnder(page: Block[], pageUrl: string, wanted: string, outline: readonly OutlineEntry[]) {
  const groups = groupsOf(page, pageUrl);
  const spellings = [wanted, percentDecode(wanted)].map((each) => each.replace(/^#?(?::~:text=)?/, ''));
  const anchored = (anchor: string | null | undefined) =>
    groups.findIndex(({ heading }) => anchor && heading?.anchor === anchor);
  const titled = (text = '') => groups.findIndex(({ heading }) => heading?.text.toLowerCase() === text.toLowerCase());
  const entry = outline.findIndex(({ anchor }) => anchor !== null && spellings.includes(anchor));
  const above = outline.slice(0, entry + 1).findLast(({ kind }) => kind === 'heading');
  const start = [
    ...spellings.map(anchored),
    groups.findIndex(({ name }) => idOf(name) === wanted),
    ...(entry < 0 ? spellings.map(titled) : [anchored(above?.anchor), titled(above?.text), 0]),
  ].find((at) => at >= 0);
  if (start === undefined) return null;
  const level = groups[start]?.heading?.level ?? Infinity;
  const end = groups.findIndex(({ heading }, at) => at > start && (heading?.level ?? 0) <= level);
  return groups.slice(start, end < 0 ? undefined : end).flatMap(({ blocks }) => blocks);
}

function splitAtHeadings(blocks: Block[]): Block[][] {
  const groups: Block[][] = [];
  for (const block of blocks) {
    if (block.heading || groups.length === 0) groups.push([]);
    groups.at(-1)?.push(block);
  }
  return groups;
}

/** A heading is repeated in every section under it, so a runaway one is cut. */
function shortened(text: string): string {
  return text.slice(0, 300).replace(/[\ud800-\udbff]$/, '');
}

/** A heading without an anchor gets a text fragment, which browsers scroll to as well. */
function fragmentOf(heading: Heading | undefined): string {
  if (!heading) return '';
  const encoded = (text: string, encode: (text: string) => string) => encode(text.replace(/\p{Cs}/gu, '\ufffd'));
  if (heading.anchor) return `#${encoded(heading.anchor, encodeURI)}`;
  return `#:~:text=${encoded(shortened(heading.text), encodeURIComponent).replaceAll('-', '%2D')}`;
}
