import { attribute, headingLevel, isCodeBlock } from './elements.js';
import { isMain } from './landmarks.js';
import { isMostlyLinks, type Region } from './outline.js';
import { gridOfTable } from './table.js';
import { looksLikeMenu, type Template } from './template.js';

/** How a region's characters divide between the template and the page. */
interface Shares {
  recurring: number;
  /** Neither recurring nor in a link. */
  own: number;
  recurringLinks: number;
}

interface Lookup {
  texts: Set<number>;
  menus: Set<number>;
}

/** What a footer may say of one page, such as its date. */
const MOST_OWN_CHARACTERS_IN_FRAME = 60;
const NOTE_NAME = /(?:^|[\s_-])(?:note|admonition|warning|caution|tip|callout)(?:[\s_-]|$)/i;
const lookups = new WeakMap<Template, Lookup>();

/**
 * Adds the regions that belong to the site's template. It follows the page's own text down from the body, and judges
 * only what lies beside that path. What recurs in the midst of the content, like a "Parameters" heading, is content.
 */
export function addRepeatedFrames(body: Region, template: Template, frames: Set<Region>): void {
  const lookup = lookups.get(template) ?? { texts: new Set(template.texts), menus: new Set(template.menus) };
  lookups.set(template, lookup);
  let shares = measure(body, lookup.texts, frames, false);
  // An index has no text of its own but its links.
  if (shares.get(body)?.own === 0) shares = measure(body, lookup.texts, frames, true);
  const sharesOf = (region: Region): Shares => shares.get(region) as Shares;
  if (sharesOf(body).own === 0) return;

  let inContent = false;
  for (let parent: Region | undefined = body; parent; ) {
    const children: Region[] = parent.children.filter((child) => !frames.has(child));
    const own: number = sharesOf(parent).own;
    const largest: Region | undefined = children.find((child) => sharesOf(child).own * 2 > own);
    const isText = children.some((child) => isParagraph(child) && sharesOf(child).own > 0 && isProse(child));
    inContent ||= isMain(parent.element) || parent.element?.tagName === 'article' || (isText && parent !== body);
    const kinds = children.map((child) =>
      child === largest ? 'content' : kindOf(child, sharesOf(child), { lookup, inContent, isText }),
    );
    const first = kinds.indexOf('content');
    const last = kinds.lastIndexOf('content');
    if (first < 0) return;
    for (const [index, child] of children.entries()) {
      const isAtEdge = index < first || index > last;
      if (kinds[index] === 'menu' || (kinds[index] === 'repeat' && isAtEdge)) frames.add(child);
    }
    if (!largest || (isText && parent !== body) || !isWrapper(largest)) return;
    parent = largest;
  }
}

/** A menu goes wherever it stands; a repeat only before or after all the content. */
function kindOf(
  region: Region,
  { recurring, own, recurringLinks }: Shares,
  place: { lookup: Lookup; inContent: boolean; isText: boolean },
): 'content' | 'menu' | 'repeat' {
  const { element, characters } = region;
  if (region.hasCode || (region.hasTitle && own > 0)) return 'content';
  if (element && NOTE_NAME.test(`${attribute(element, 'class')} ${attribute(element, 'role')}`)) return 'content';
  if (place.isText && element && headingLevel(element) > 1) return 'content';
  if (place.lookup.menus.has(region.slot) && looksLikeMenu(region)) {
    if (!place.isText && isMostlyLinks(region) && (recurringLinks > 0 || !place.inContent)) return 'menu';
    // Among paragraphs, links that differ from page to page are references.
    if (recurringLinks > 0 && (recurringLinks > 1 || isMostlyLinks(region))) return 'repeat';
  }
  if (own > MOST_OWN_CHARACTERS_IN_FRAME) return 'content';
  if (recurringLinks >= 3 && recurringLinks * 2 > region.links && isMostlyLinks(region)) return 'repeat';
  if (recurring < characters * (region.hasCopyright ? 0.5 : 0.7)) return 'content';
  const isFrameLike = region.hasCopyright || isMostlyLinks(region);
  return isFrameLike || (!place.inContent && (own === 0 || region.links > 0)) ? 'repeat' : 'content';
}

function measure(body: Region, texts: Set<number>, frames: Set<Region>, ownsLinks: boolean): Map<Region, Shares> {
  const shares = new Map<Region, Shares>();
  function sharesOf(region: Region): Shares {
    const total = { recurring: 0, own: 0, recurringLinks: region.linkHashes.filter((hash) => texts.has(hash)).length };
    if (!region.element) {
      if (texts.has(region.textHash)) total.recurring = region.characters;
      else total.own = region.characters - (ownsLinks && total.recurringLinks === 0 ? 0 : region.linkCharacters);
    }
    for (const part of region.children.filter((child) => !frames.has(child)).map(sharesOf)) {
      total.recurring += part.recurring;
      total.own += part.own;
      total.recurringLinks += part.recurringLinks;
    }
    shares.set(region, total);
    return total;
  }
  sharesOf(body);
  return shares;
}

function isParagraph({ element }: Region): boolean {
  return !element || /^(?:p|pre|h[1-6])$/.test(element.tagName);
}

/** As against a stray word or date between the parts of a layout. */
function isProse(region: Region): boolean {
  return region.element !== null || region.characters > MOST_OWN_CHARACTERS_IN_FRAME;
}

/** Whether it may hold parts of the layout as well as content. */
function isWrapper(region: Region): boolean {
  const { element } = region;
  if (!element || isParagraph(region) || isCodeBlock(element)) return false;
  const hasHeaderRow = element.tagName === 'table' && Boolean(gridOfTable(element)?.[0]?.length);
  return !hasHeaderRow && !/^(?:[oud]l|blockquote)$/.test(element.tagName);
}
