// Whether a page has changed: both versions are read by the same rules, and compared in what the indexes get.
import type { Settings } from '../../config/schema.js';
import { isMarkdownType } from '../../formats/media/media-type.js';
import { isToken, withoutQuery } from '../../formats/url/shape.js';
import { BEFORE_EXTRACTION, type DocumentText } from '../../formats/warc/document-block.js';
import type { ParsedDocument } from '../../model/document.js';
import type { Capture } from '../../model/records.js';
import { differsBeyondClocks } from '../policy/clocks.js';
import { readDocumentText, recordReader } from '../segments/captures.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { lastingAddresses } from './addresses.js';
import { withEarlierAges } from './ages.js';
import { withEarlierCounts } from './counters.js';
import type { ContentRules } from './rules.js';
import { extractFrom, readMarkup } from './stored-content.js';

export interface PageVersion {
  document: DocumentText & Partial<Pick<ParsedDocument, 'links'>>;
  /** Null unless it is HTML. */
  markup: Uint8Array | null;
  url: string;
  fetchedAt: number;
}

export async function readVersion(segments: SegmentStore, capture: Capture, maxBytes: number): Promise<PageVersion> {
  const document = await readDocumentText(segments, capture);
  const markup = await readMarkup(document, capture, maxBytes, recordReader(segments, capture));
  return { document, markup, url: capture.url, fetchedAt: capture.fetchedAt };
}

/** Compared as prose, which may show the time. */
const PROSE_METADATA = new Set(['metatag.description', 'metatag.keywords']);

/** The markup that Markdown shows, beyond words, headings and addresses. */
const STYLE =
  /<\/?(?:b|strong|i|em|s|del|code|pre|[uo]l|li|blockquote|t[rdh]|[bh]r)\b|\salt="[^"]*"|\schecked\b|\blang(?:uage)?-[\w+#]+/gi;

/** A tick, or a line through an entry, changes what a page says. */
const STATE = /^(?:\schecked|<s|<del)$/i;

/** A time in one of these is data, such as the date of an article, so they are compared exactly. */
function indexedValues({ contentType, fields, metadata }: DocumentText, index: Settings['index']): string {
  const values = index.metadata.map((name) => {
    const found = metadata[name] ?? metadata[name.toLowerCase()];
    return PROSE_METADATA.has(name) ? found?.length : found;
  });
  return JSON.stringify([contentType, fields, values]);
}

/** Widgets often name their parts anew for each request, and link to them within the page. */
const isMadeUp = (id: string): boolean => isToken(id) || id.split(/[_-]/).some((part) => isToken(part));

/** `isOwn` says that the stored content is a plugin's, and counts in place of the extractor's. */
function viewOf({ document, markup, url, fetchedAt }: PageVersion, rules: ContentRules, isOwn: boolean) {
  const extraction = markup && extractFrom(markup, document.contentType, rules);
  const { text: content, outline: entries } =
    extraction && !isOwn ? extraction.content : { ...document, text: document.content };
  const links = extraction?.content.links() ?? document.links?.map((link) => link.url) ?? [];
  const files = extraction?.content.files() ?? [];
  const hrefs = [...links.filter((href) => href[0] !== '#' || !isMadeUp(href.slice(1))), ...files];
  const outline = entries.map(({ kind, level, anchor }) => [kind, level, !isMadeUp(anchor ?? '') && anchor]);
  const addresses = lastingAddresses(hrefs, { url, baseHref: extraction?.scan.baseHref });
  // A query may carry the time, as prose does. A date in a path names a file.
  const queries = addresses.map((address) => address.slice(withoutQuery(address).length));
  const text = [document.title, document.description, document.keywords, content, ...queries].join('\n');
  return {
    structure: JSON.stringify([markup && outline, extraction?.content.tableGaps(), addresses.map(withoutQuery)]),
    prose: () => ({ text, fetchedAt, markup: extraction?.content.markup() ?? '' }),
  };
}

/** Each with the number of the list item that it is in or after. */
function statesIn(style: readonly string[]): string {
  let [states, item] = ['', 0];
  for (const part of style) {
    if (part.toLowerCase() === '<li') item++;
    else if (STATE.test(part)) states += `${item}${part.trim()}`;
  }
  return states;
}

/** A page that is `restyled`, as by emphasis, has not changed, but its Markdown may have. */
export function compareVersions(
  before: PageVersion,
  after: PageVersion,
  rules: ContentRules,
  index: Settings['index'],
): 'changed' | 'restyled' | 'same' {
  if (indexedValues(before.document, index) !== indexedValues(after.document, index)) return 'changed';
  const { language, extraction } = before.document;
  const isOld = extraction === BEFORE_EXTRACTION;
  // Older formats have no language for a page that declares none.
  if (language !== after.document.language && !(isOld && language === '')) return 'changed';
  const isOwn = ({ document }: PageVersion): boolean => !isOld && document.extraction === undefined;
  const [oldView, newView] = [viewOf(before, rules, isOwn(before)), viewOf(after, rules, isOwn(after))];
  if (oldView.structure !== newView.structure) return 'changed';
  const [was, is] = [oldView.prose(), newView.prose()];
  const text = was.text === is.text ? is.text : withEarlierCounts(was.text, withEarlierAges(was, is));
  if (differsBeyondClocks(was, { ...is, text })) return 'changed';
  const [oldStyle, newStyle] = [was.markup.match(STYLE) ?? [], is.markup.match(STYLE) ?? []];
  if (statesIn(oldStyle) !== statesIn(newStyle)) return 'changed';
  return oldStyle.join() !== newStyle.join() || isMarkdownType(after.document.contentType) ? 'restyled' : 'same';
}
