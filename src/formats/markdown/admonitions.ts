import { type Element, headingLevel } from '../tree/element.js';
import type { Traits } from './class-names.js';
import { type Block, quotationOf } from './flow.js';

const BOX_TAG = /^(?:div|aside|section|details|blockquote|dl|p)$/;
const NAMES: Record<string, string> = { warn: 'Warning', seealso: 'See also', information: 'Info', todo: 'To do' };
/** An element with more text is a page of notes, and no box on one. */
const MAX_CHARACTERS = 10_000;

/** The kind of a call-out box, such as "Warning". */
export function admonitionKind(element: Element, traits: Traits): string | undefined {
  const isBox =
    traits.isAdmonition || (element.tag === 'details' && traits.kind) || element.attribute('role') === 'note';
  if (!isBox || !BOX_TAG.test(element.tag) || element.characters > MAX_CHARACTERS) return undefined;
  if (element.headings > 0 && !hasOnlyTitle(element)) return undefined;
  const stated = element.attribute('data-callout') ?? element.attribute('data-callout-type');
  const kind = traits.kind ?? stated?.match(/^[a-z]{2,20}$/)?.[0] ?? 'note';
  return Object.hasOwn(NAMES, kind) ? NAMES[kind] : kind.charAt(0).toUpperCase() + kind.slice(1);
}

function hasOnlyTitle(box: Element): boolean {
  const title = box.find(({ tag }) => headingLevel(tag) > 0);
  return box.headings === 1 && title?.tag !== 'h1' && box.text.trimStart().startsWith(title?.text.trim() ?? '');
}

/** A block quote that starts with the kind, unless the box's own title names it. */
export function admonitionOf(kind: string, blocks: Block[]): Block {
  const [first] = blocks;
  if (!first) return { markdown: '' };
  const title = first.markdown
    .slice(0, 40)
    .replace(/^[^\p{L}]*/u, '')
    .toLowerCase();
  const name = { markdown: `**${kind}**` };
  // "Note that it is slow." only begins with the word.
  const isSentence = /^ \p{L}/u.test(title.slice(kind.length)) && /[.!?:]$/.test(first.markdown);
  if (!title.startsWith(kind.toLowerCase()) || /\p{L}/u.test(title.charAt(kind.length)) || isSentence)
    return quotationOf([name, ...blocks]);
  return quotationOf(first.markdown.length <= kind.length + 1 ? [name, ...blocks.slice(1)] : blocks);
}
