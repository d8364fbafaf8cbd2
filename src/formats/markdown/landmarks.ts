import type { Element } from '../dom/parse.js';
import { attribute } from './elements.js';
import { isMostlyLinks, type Region, visitRegions } from './outline.js';
import { looksLikeMenu } from './template.js';

const FRAME_ROLE = /^(?:navigation|banner|contentinfo|complementary|search|menubar|dialog|alertdialog)$/;
const MENU_NAME =
  /(?:^|[\s_-])(?:(?:top|side|sub|main)?(?:nav|menu)(?:bar|igation|header|footer)?|breadcrumbs?|pagination|pager|skip)(?:[\s_-]|$)/i;
const FRAME_NAME = /(?:footer|sidebar|masthead|(?:cookie|consent)[_-]?(?:banner|notice|bar))(?:[\s_-]|$)/i;

/** The regions that a page's own markup sets apart from its content: landmarks, roles and telling class names. */
export function framesByLandmarks(body: Region): Set<Region> {
  const frames = new Set<Region>();
  const main = onlyMain(body);
  if (main) addAllBut(main, body, frames);
  const prose = (region: Region): number => region.characters - region.linkCharacters;

  function search(region: Region, inContent: boolean): void {
    for (const child of region.children) {
      const { element } = child;
      if (!element) continue;
      // A tag left open, or a name like "has-sidebar", can put the whole page inside a frame.
      const holdsContent =
        prose(child) * 2 > prose(body) && (child.hasTitle || child.characters * 10 > body.characters * 8);
      const isFrame = isLandmark(element, inContent) || (!child.hasTitle && hasFrameName(child, element, inContent));
      if (isFrame && !holdsContent) frames.add(child);
      else search(child, inContent || /^(?:article|section)$/.test(element.tagName));
    }
  }

  search(main ?? body, main !== undefined);
  return frames;
}

export function isMain(element: Element | null): boolean {
  return element !== null && (element.tagName === 'main' || attribute(element, 'role') === 'main');
}

function onlyMain(body: Region): Region | undefined {
  const mains: Region[] = [];
  visitRegions(body, (region) => {
    if (isMain(region.element)) mains.push(region);
    return !isMain(region.element);
  });
  return mains.length === 1 ? mains[0] : undefined;
}

/** Adds everything in `region` that is outside `main`, and returns whether `main` was in it. */
function addAllBut(main: Region, region: Region, frames: Set<Region>): boolean {
  if (region === main) return true;
  const holder = region.children.find((child) => addAllBut(main, child, frames));
  if (holder) for (const child of region.children) if (child !== holder) frames.add(child);
  return holder !== undefined;
}

/** Inside an article, a header holds its title and an aside holds its notes. */
function isLandmark(element: Element, inContent: boolean): boolean {
  const { tagName } = element;
  if (tagName === 'nav' || tagName === 'search' || tagName === 'dialog') return true;
  if (FRAME_ROLE.test(attribute(element, 'role') ?? '')) return true;
  return !inContent && (tagName === 'header' || tagName === 'footer' || tagName === 'aside');
}

function hasFrameName(region: Region, element: Element, inContent: boolean): boolean {
  if (region.hasCode || !/^(?:div|ul|ol|table|td|p|aside|footer)$/.test(element.tagName)) return false;
  if (element.tagName === 'aside' || element.tagName === 'footer') return region.links > 2 && isMostlyLinks(region);
  const names = `${attribute(element, 'class') ?? ''} ${attribute(element, 'id') ?? ''}`;
  if (MENU_NAME.test(names) && looksLikeMenu(region)) return true;
  return FRAME_NAME.test(names) && (!inContent || isMostlyLinks(region));
}
