// The block of the metadata record that holds a parsed document. It is UTF-8, in three parts:
//
//   {"version":1,"contentType":"text/html","charset":"utf-8","title":"…",…}\n     everything but links and text
//   [["https://example.com/a","Anchor","a"],[url,text,via,flags,metadata],…]\n    flags: 1 nofollow, 2 guess
//   The text, to the end of the block, with no escaping.
//
// A link leaves out the items at its end that it does not need. Readers ignore facts and items that they do not
// know, so the version rises only for a change that would mislead an older reader.
import type { Outlink, ParsedDocument } from '../../model/document.js';
import { DraglineError } from '../../model/errors.js';
import { borrowLinksJson, type StoredLink, toOutlink } from './stored-links.js';

export const DOCUMENT_MEDIA_TYPE = 'application/vnd.dragline.document';

const VERSION = 1;
const LINE_END = Uint8Array.of(0x0a);

type Part = Uint8Array | string;
export type DocumentBlock = readonly [facts: Part, factsEnd: Part, links: Part, linksEnd: Part, text: Part];
export type DocumentText = Omit<ParsedDocument, 'links'>;

/** A document whose text is still bytes. */
export interface RawDocument {
  facts: Omit<DocumentText, 'text'>;
  utf8: Buffer;
}

/** `textBytes` is the document's text as UTF-8, for a caller that has it. The next call may overwrite the result. */
export function encodeDocumentBlock(document: ParsedDocument, textBytes?: Uint8Array): DocumentBlock {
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
    metadata,
    fields,
  };
  const factsJson = Buffer.from(JSON.stringify(facts));
  return [factsJson, LINE_END, borrowLinksJson(document.links), LINE_END, textBytes ?? document.text];
}

/** Still enough for `parseRawDocument`. */
export function withoutLinks([facts, factsEnd, , linksEnd, text]: DocumentBlock): Part[] {
  return [facts, factsEnd, linksEnd, text];
}

export function parseDocumentText(block: Buffer): DocumentText {
  const { facts, utf8 } = parseRawDocument(block);
  return Object.assign(facts, { text: utf8.toString() });
}

export function parseRawDocument(block: Buffer): RawDocument {
  const [factsEnd, linksEnd] = lineEnds(block);
  const { version, ...facts } = (parseLine(block, 0, factsEnd) ?? {}) as RawDocument['facts'] & { version: unknown };
  if (version !== VERSION) {
    throw new DraglineError(`the stored document has version ${version}, and this release reads version ${VERSION}`);
  }
  return { facts, utf8: block.subarray(linksEnd + 1) };
}

export function parseDocumentLinks(block: Buffer): Outlink[] {
  const [factsEnd, linksEnd] = lineEnds(block);
  const links = parseLine(block, factsEnd + 1, linksEnd);
  if (!Array.isArray(links) || !links.every(Array.isArray)) throw damaged();
  return (links as StoredLink[]).map(toOutlink);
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
