import { hash } from 'node:crypto';
import { type MarkdownOptions, toBlocks } from './convert.js';
import { type Block, type Heading, joinBlocks } from './flow.js';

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

/** Cuts a page at its headings. */
export function toSections(html: string, options: MarkdownOptions): Section[] {
  const pageUrl = options.url.replace(/#.*/s, '');
  const groups = splitAtHeadings(toBlocks(html, options));
  const occurrences = new Map<string, number>();
  const sections: Section[] = [];
  let path: Heading[] = [];
  for (const [index, blocks] of groups.entries()) {
    const heading = blocks[0]?.heading;
    if (heading) path = [...path.filter(({ level }) => level < heading.level), heading];
    const headingPath = path.map(({ text }) => shortened(text));
    const key = JSON.stringify([pageUrl, headingPath]);
    const occurrence = occurrences.get(key) ?? 0;
    occurrences.set(key, occurrence + 1);
    // A bare heading lives on in the paths of those under it. With none under it, it is its own section.
    if (heading && blocks.length === 1 && (groups[index + 1]?.[0]?.heading?.level ?? 0) > heading.level) continue;
    const text = joinBlocks(blocks);
    const id = hash('sha256', `${key}${occurrence}`).slice(0, 32);
    sections.push({ id, headingPath, url: pageUrl + fragmentOf(heading), text, digest: hash('sha256', text) });
  }
  return sections;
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
