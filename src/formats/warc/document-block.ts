// The block of the metadata record that holds a parsed document. It is UTF-8, in three parts:
//
//   {"version":1,"contentType":"text/html","charset":"utf-8","title":"…",…}\n     everything but links and text
//   [["https://example.com/a","Anchor","a"],[url,text,via,flags,metadata],…]\n    flags: 1 nofollow, 2 guess
//   The text, to the end of the block, with no escaping.
//
// Among the facts, `content` is a string, or a list of starts and ends in the text, in UTF-16 units, whose parts are
// joined. Without it the content is the whole text. An entry of `outline` is [level, start, text, anchor, linked], with a
// negative level for a term, and a length in place of a text that stands in the content.
//
// A link leaves out the items at its end that it does not need. Readers ignore facts and items that they do not
// know, so the version rises only for a change that would mislead an older reader.
import type { OutlineEntry, Outlink, ParsedDocument } from '../../model/document.js';
import { DraglineError } from '../../model/errors.js';
import { joinRanges } from '../content/ranges.js';

export const DOCUMENT_MEDIA_TYPE = 'application/vnd.dragline.document';

const VERSION = 1;
const LINE_END = Uint8Array.of(0x0a);
const NOFOLLOW = 1;
const GUESS = 2;

type Part = Uint8Array | string;
type StoredLink = [url: string, text: string, via: string, flags?: number, metadata?: Record<string, string>];
type StoredEntry = [level: number, start: number, text: string | number, anchor: string | null, linked?: 1];
type StoredFacts = Omit<DocumentText, 'text' | 'content' | 'outline'> & {
  version: unknown;
  content?: string | number[];
  outline?: StoredEntry[];
};
export type DocumentBlock = readonly [facts: Part, factsEnd: Part, links: Part, linksEnd: Part, text: Part];
export interface DocumentText extends Omit<ParsedDocument, 'links'> {
  /** The stamp of the rules by which the extractor chose the content. Absent where a plugin or another parser did. */
  extraction?: string | undefined;
}

/** The `extraction` of a document from formats 1 and 2, which have no content and no outline. */
export const BEFORE_EXTRACTION = '0';

/** What a caller may have at hand, which makes a block quicker to write and smaller. */
export interface TextForms {
  /** The document's text as UTF-8. */
  bytes: Uint8Array;
  /** Where the parts of its content start and end in its text. */
  contentRanges?: readonly number[] | undefined;
  extraction?: DocumentText['extraction'];
}

export function encodeDocumentBlock(document: ParsedDocument, forms?: TextForms): DocumentBlock {
  const { contentType, charset, title, description, keywords, language, headings, metadata, fields } = document;
  const facts = {
    version: VERSION,
    contentType,
    charset,
    title,
    description,
    keywords,
    language,
    headings,
    content: document.content === document.text ? undefined : (forms?.contentRanges ?? document.content),
    outline: document.outline.map((entry) => toStoredEntry(entry, document.content)),
    linkShare: document.linkShare,
    extraction: forms?.extraction,
    metadata,
    fields,
  };
  const links = document.links.map(toStoredLink);
  return [JSON.stringify(facts), LINE_END, JSON.stringify(links), LINE_END, forms?.bytes ?? document.text];
}

export function parseDocumentText(block: Buffer): DocumentText {
  const [factsEnd, linksEnd] = lineEnds(block);
  const { version, content: parts, outline: entries, ...facts } = (parseLine(block, 0, factsEnd) ?? {}) as StoredFacts;
  if (version !== VERSION) {
    throw new DraglineError(`the stored document has version ${version}, and this release reads version ${VERSION}`);
  }
  if (entries === undefined) facts.extraction = BEFORE_EXTRACTION;
  const outline = entries ?? [];
  if (!Array.isArray(outline) || !outline.every(Array.isArray)) throw damaged();
  const text = block.toString('utf8', linksEnd + 1);
  const content = Array.isArray(parts) ? joinRanges(text, parts) : (parts ?? text);
  if (typeof content !== 'string') throw damaged();
  return Object.assign(facts, { text, content, outline: outline.map((entry) => toOutlineEntry(entry, content)) });
}

export function parseDocumentLinks(block: Buffer): Outlink[] {
  const [factsEnd, linksEnd] = lineEnds(block);
  const links = parseLine(block, factsEnd + 1, linksEnd);
  if (!Array.isArray(links) || !links.every(Array.isArray)) throw damaged();
  return (links as StoredLink[]).map(toOutlink);
}

function toStoredEntry({ kind, level, start, text, anchor, linked }: OutlineEntry, content: string): StoredEntry {
  const stored = content.slice(start, start + text.length) === text ? text.length : text;
  const signed = kind === 'term' ? -level : level;
  return linked ? [signed, start, stored, anchor, 1] : [signed, start, stored, anchor];
}

function toOutlineEntry([level, start, stored, anchor, linked]: StoredEntry, content: string): OutlineEntry {
  const text = typeof stored === 'number' ? content.slice(start, start + stored) : stored;
  const entry: OutlineEntry = { kind: level < 0 ? 'term' : 'heading', level: Math.abs(level), text, anchor, start };
  if (linked) entry.linked = true;
  return entry;
}

function toStoredLink({ url, text, via, nofollow, guess, metadata }: Outlink): StoredLink {
  const flags = (nofollow ? NOFOLLOW : 0) | (guess ? GUESS : 0);
  if (metadata) return [url, text, via, flags, metadata];
  return flags ? [url, text, via, flags] : [url, text, via];
}

function toOutlink([url, text, via, flags = 0, metadata]: StoredLink): Outlink {
  const link: Outlink = { url, text, via };
  if (flags & NOFOLLOW) link.nofollow = true;
  if (flags & GUESS) link.guess = true;
  if (metadata) link.metadata = metadata;
  return link;
}

function lineEnds(block: Buffer): [number, number] {
  const factsEnd = block.indexOf(0x0a);
  const linksEnd = block.indexOf(0x0a, factsEnd + 1);
  if (linksEnd < 0) throw damaged();
  return [factsEnd, linksEnd];
}

function parseLine(block: Buffer, start: number, end: number): unknown {
  try {
    return JSON.parse(block.toString('utf8', start, end));
  } catch {
    throw damaged();
  }
}

const damaged = (): DraglineError => new DraglineError('the stored document is damaged');
