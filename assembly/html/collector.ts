// Notes what the tags of a page mean to a crawler. The scanner tells it of each one that is not inert.
import { DOLLAR, spells } from '../ascii';
import { Attribute } from './attributes';
import { IS_BLOCK, Role } from './elements';
import { pageEnd, pageStart } from './page';
import { addRecord, completeLink, Finding, records } from './records';
import * as seenLinks from './seen-links';
import * as pool from './string-pool';
import { EMPTY } from './string-pool';
import * as tag from './tag';
import * as text from './text';

const MAX_ANCHOR_BYTES: usize = 256;
/** A heading that is never closed would otherwise hold the rest of the page. */
const MAX_HEADING_BYTES: usize = 1024;
const NONE: usize = usize.MAX_VALUE;

let wantsAssets = false;
let wantsDistinctLinks = false;
let hasTitle = false;
let hasBase = false;
let hasLanguage = false;
/** The offset of the open anchor's record. */
let anchor = NONE;
let anchorAlt = EMPTY;
let anchorStart: usize = 0;
let headingStart = NONE;

export function begin(assets: bool, distinctLinks: bool): void {
  wantsAssets = assets;
  wantsDistinctLinks = distinctLinks;
  hasTitle = false;
  hasBase = false;
  hasLanguage = false;
  // Small to begin with, since they grow.
  const capacity = (pageEnd - pageStart) >> 4;
  pool.begin(capacity);
  records.begin(capacity);
  seenLinks.begin(capacity);
}

export function finish(): void {
  closeAnchor();
  closeHeading();
  text.trimEnd();
}

export function startTag(isForeign: bool): void {
  if (tag.is(IS_BLOCK) && !isForeign) text.breakBlock();
  if (wantsAssets && tag.has(Attribute.Style)) addUnlessEmpty(Finding.StyleAttribute, value(Attribute.Style));
  if (tag.has(Attribute.Handler)) {
    // Scripts are reported in document order, and the href may be one.
    const href = tag.has(Attribute.Href) ? tag.valueStart(Attribute.Href) : pageEnd;
    noteHandlers(pageStart, href);
    noteElement(isForeign);
    noteHandlers(href, pageEnd);
  } else if (tag.role() !== Role.Plain) noteElement(isForeign);
}

export function endTag(endsBlock: bool): void {
  const role = tag.role();
  if (role === Role.Anchor || role === Role.Cell) closeAnchor();
  else if (role === Role.MajorHeading || role === Role.MinorHeading) closeHeading();
  if (endsBlock) text.breakBlock();
}

/** The content of the raw text element whose start tag was read last. */
export function rawText(start: usize, end: usize): void {
  const role = tag.role();
  if (role === Role.Title) noteTitle(start, end);
  else if (start === end) return;
  else if (role === Role.Script && isTex()) noteTex(start, end);
  else if (role === Role.Script)
    addRecord(Finding.InlineScript, u32(start - pageStart), u32(end - pageStart), value(Attribute.Type));
  else if (role === Role.Style && wantsAssets)
    addRecord(Finding.StyleElement, u32(start - pageStart), u32(end - pageStart));
  else if (tag.is(IS_BLOCK)) text.appendAll(start, end, role === Role.Textarea);
}

/** MathJax 2 keeps the source of a formula in a script. */
function isTex(): bool {
  return tag.has(Attribute.Type) && spells(tag.valueStart(Attribute.Type), 'math/tex');
}

function noteTex(start: usize, end: usize): void {
  store<u8>(text.end, DOLLAR);
  text.extend(1);
  text.appendAll(start, end, false);
  text.trimEnd();
  store<u8>(text.end, DOLLAR);
  text.extend(1);
}

function noteElement(isForeign: bool): void {
  const role = tag.role();
  if (role === Role.Anchor) openAnchor(isForeign);
  else if (isForeign) return;
  else if (role === Role.Cell) closeAnchor();
  else if (role === Role.MajorHeading || role === Role.MinorHeading) openHeading();
  else if (role === Role.Area || role === Role.Link) addLink(Attribute.Href);
  else if (role === Role.Frame || role === Role.Iframe || role === Role.Embed || role === Role.Script)
    addLink(Attribute.Src);
  else if (role === Role.Object) addLink(Attribute.Data);
  else if (role >= Role.Image && role <= Role.Track) noteMedia();
  else if (role === Role.Meta) noteMeta();
  else if (role === Role.Base) noteBase();
  else if (role === Role.Root) noteLanguage();
}

function value(attribute: Attribute): pool.Pooled {
  return tag.has(attribute) ? pool.addValue(tag.valueStart(attribute), tag.valueEnd(attribute)) : EMPTY;
}

function addUnlessEmpty(finding: Finding, string: pool.Pooled): bool {
  if (string !== EMPTY) addRecord(finding, string);
  return string !== EMPTY;
}

function noteHandlers(from: usize, to: usize): void {
  const handlers = tag.handlers;
  for (let span = handlers.start; span < handlers.start + handlers.length; span += tag.SPAN_BYTES) {
    const start = load<usize>(span);
    if (start >= from && start < to) addRecord(Finding.Handler, pool.addValue(start, load<usize>(span, 4)));
  }
}

function addLink(attribute: Attribute): void {
  if (!tag.has(attribute)) return;
  const record = addLinkRecord(attribute, value(attribute));
  completeLink(record, attribute === Attribute.Srcset ? Finding.Srcset : Finding.LinkWithAlt, value(Attribute.Alt));
}

/** `href` is the value that was pooled last. */
function addLinkRecord(attribute: Attribute, href: pool.Pooled): usize {
  if (attribute === Attribute.Href && pool.lastHadScriptScheme) addRecord(Finding.ScriptHref, href);
  return addRecord(Finding.Link, href, tag.role(), value(Attribute.Rel), value(Attribute.Type));
}

function openAnchor(isForeign: bool): void {
  closeAnchor();
  const attribute = isForeign && !tag.has(Attribute.Href) ? Attribute.XlinkHref : Attribute.Href;
  if (!tag.has(attribute)) return;
  const href = value(attribute);
  const strings = pool.bytes;
  const isRepeat =
    wantsDistinctLinks && seenLinks.isRepeat(strings.start + pool.lastStart, strings.start + strings.length);
  if (isRepeat && !pool.lastHadScriptScheme) {
    pool.remove(href);
    return;
  }
  anchor = addLinkRecord(attribute, href);
  anchorAlt = value(Attribute.Alt);
  anchorStart = text.end;
}

function closeAnchor(): void {
  if (anchor === NONE) return;
  const line = pool.addLine(anchorStart, text.end, MAX_ANCHOR_BYTES);
  if (line === EMPTY) completeLink(anchor, Finding.LinkWithAlt, anchorAlt);
  else {
    completeLink(anchor, Finding.Link, line);
    seenLinks.rememberLatest();
  }
  anchor = NONE;
}

function openHeading(): void {
  closeHeading();
  if (tag.role() === Role.MajorHeading) headingStart = text.end;
}

function closeHeading(): void {
  if (headingStart === NONE) return;
  addUnlessEmpty(Finding.Heading, pool.addLine(headingStart, text.end, MAX_HEADING_BYTES));
  headingStart = NONE;
}

function noteTitle(start: usize, end: usize): void {
  if (hasTitle) return;
  hasTitle = true;
  const mark = text.end;
  text.appendAll(start, end, true);
  addRecord(Finding.Title, pool.addLine(mark, text.end, usize.MAX_VALUE));
  text.cutAt(mark);
}

function noteMedia(): void {
  if (anchor !== NONE && anchorAlt === EMPTY && tag.role() === Role.Image) anchorAlt = value(Attribute.Alt);
  if (!wantsAssets) return;
  addLink(Attribute.Src);
  addLink(Attribute.Poster);
  addLink(Attribute.Srcset);
}

function noteMeta(): void {
  if (!tag.has(Attribute.Content)) return;
  addRecord(
    Finding.Meta,
    value(Attribute.Content),
    value(Attribute.Name),
    value(Attribute.Property),
    value(Attribute.HttpEquiv),
  );
}

function noteBase(): void {
  if (hasBase || !tag.has(Attribute.Href)) return;
  hasBase = true;
  addRecord(Finding.Base, value(Attribute.Href));
}

function noteLanguage(): void {
  if (hasLanguage) return;
  hasLanguage =
    addUnlessEmpty(Finding.Language, value(Attribute.Lang)) ||
    addUnlessEmpty(Finding.Language, value(Attribute.XmlLang));
}
