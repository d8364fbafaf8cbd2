import { ElementTable } from './element-table.js';
import type { KernelOutput } from './kernel.js';
import { copyOf } from './slab.js';
import { srcsetUrls } from './srcset.js';
import { textOfUtf8 } from './utf8-text.js';

export interface HtmlLink {
  /** As written, with character references decoded. */
  href: string;
  tag: string;
  /** The anchor text, or else the alternative text of its image. */
  text: string;
  /** In lower case. */
  rel: string;
  type: string;
}

export interface HtmlScript {
  place: 'inline' | 'handler' | 'href';
  code: string;
  /** The `type` of a script element, in lower case. */
  type: string;
}

export interface HtmlMeta {
  /** The `name`, `property` or `http-equiv`, in lower case. */
  name: string;
  content: string;
}

export interface HtmlScan {
  title: string;
  /** Visible text with white space collapsed, but for the lines and indentation of code. Blocks are separated by one line feed. */
  text: string;
  /** The same text as UTF-8, which costs less to keep than to encode again. */
  textBytes: Uint8Array;
  elements: ElementTable;
  /** Levels 1 to 3. */
  headings: string[];
  language: string;
  baseHref: string | null;
  metas: HtmlMeta[];
  links: HtmlLink[];
  /** In document order. */
  scripts: HtmlScript[];
  /** Style elements and attributes; only with the `assets` option. */
  styles: string[];
}

/** assembly/html/records.ts says what the fields of each record are. */
const FINDING = {
  link: 0,
  linkWithAlt: 1,
  srcset: 2,
  heading: 3,
  meta: 4,
  inlineScript: 5,
  handler: 6,
  scriptHref: 7,
  styleElement: 8,
  styleAttribute: 9,
  title: 10,
  base: 11,
  language: 12,
} as const;
const RECORD_WORDS = 6;
/** By role in assembly/html/elements.ts. */
const LINK_TAGS = [
  '',
  'a',
  'area',
  'link',
  'frame',
  'iframe',
  'embed',
  'object',
  'script',
  'img',
  'source',
  'video',
  'audio',
  'track',
];
const MAX_ALT_LENGTH = 256;

interface Sources {
  records: Uint32Array;
  strings: string[];
  page: Buffer;
}

export function readFindings(output: KernelOutput, page: Buffer, xhtml: boolean): HtmlScan {
  const { records } = output;
  const sources = { records, strings: textOfUtf8(output.strings).split('\0'), page };
  const text = textOfUtf8(output.text);
  const scan: HtmlScan = {
    title: '',
    text,
    textBytes: Buffer.from(output.text),
    elements: new ElementTable(copyOf(output.rows), copyOf(output.marks), page, xhtml),
    headings: [],
    language: '',
    baseHref: null,
    metas: [],
    links: [],
    scripts: [],
    styles: [],
  };
  for (let at = 0; at < records.length; at += RECORD_WORDS) {
    if ((records[at] as number) <= FINDING.srcset) addLinks(scan.links, sources, at);
    else addOther(scan, sources, at);
  }
  return scan;
}

function stringAt({ records, strings }: Sources, at: number): string {
  return strings[records[at] as number] as string;
}

function addLinks(links: HtmlLink[], sources: Sources, at: number): void {
  const finding = sources.records[at];
  const label = stringAt(sources, at + 5);
  const link = {
    href: stringAt(sources, at + 1),
    tag: LINK_TAGS[sources.records[at + 2] as number] as string,
    text: finding === FINDING.link ? label : altText(label),
    rel: keyword(stringAt(sources, at + 3)),
    type: keyword(stringAt(sources, at + 4)),
  };
  if (finding !== FINDING.srcset) links.push(link);
  else for (const href of srcsetUrls(link.href)) links.push({ ...link, href });
}

function addOther(scan: HtmlScan, sources: Sources, at: number): void {
  const { records, page } = sources;
  const finding = records[at];
  const isInPage = finding === FINDING.inlineScript || finding === FINDING.styleElement;
  const value = isInPage ? page.toString('utf8', records[at + 1], records[at + 2]) : stringAt(sources, at + 1);
  if (finding === FINDING.heading) scan.headings.push(value);
  else if (finding === FINDING.meta) addMetas(scan.metas, value, sources, at);
  else if (finding === FINDING.inlineScript)
    scan.scripts.push({ place: 'inline', code: value, type: keyword(stringAt(sources, at + 3)) });
  else if (finding === FINDING.handler) scan.scripts.push({ place: 'handler', code: value, type: '' });
  else if (finding === FINDING.scriptHref) scan.scripts.push({ place: 'href', code: value, type: '' });
  else if (finding === FINDING.styleElement || finding === FINDING.styleAttribute) scan.styles.push(value);
  else if (finding === FINDING.title) scan.title = value.trim();
  else if (finding === FINDING.base) scan.baseHref = value;
  else if (finding === FINDING.language) scan.language = value.trim();
}

function addMetas(metas: HtmlMeta[], content: string, sources: Sources, at: number): void {
  const first = metas.length;
  for (let field = 2; field <= 4; field++) {
    const name = keyword(stringAt(sources, at + field));
    if (name !== '' && metas[first]?.name !== name && metas[first + 1]?.name !== name) metas.push({ name, content });
  }
}

function altText(alt: string): string {
  return alt === '' ? '' : collapse(alt.slice(0, MAX_ALT_LENGTH).replace(/[\ud800-\udbff]$/, ''));
}

function collapse(text: string): string {
  return text.replace(/[\t\n\f\r \u00a0]+/g, ' ').trim();
}

function keyword(text: string): string {
  return text === '' ? '' : text.trim().toLowerCase();
}
