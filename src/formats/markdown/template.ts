import { parseDom } from '../dom/parse.js';
import { removeUnread } from './elements.js';
import { isMostlyLinks, outlineOf, type Region, visitRegions } from './outline.js';

/** What the pages of one site have in common, as plain data. */
export interface Template {
  /** Hashes of the passages and link texts that recur. */
  texts: number[];
  /** Hashes of the places in the layout that hold a menu, whatever it lists on each page. */
  menus: number[];
}

/** Low enough for a site with two or three layouts. */
const RECURRING_SHARE = 0.3;
const MENU_SHARE = 0.85;
/** A template shows in the first pages, so past this only the counts of known hashes grow. */
const MAX_HASHES = 200_000;

/** Learns a site's template from a sample of its pages. Some dozens, from all over the site, are enough. */
export class TemplateLearner {
  private readonly pageHashes = new Set<number>();
  private readonly pagesByText = new Map<number, number>();
  private readonly pagesBySlot = new Map<number, number>();
  private readonly menuPagesBySlot = new Map<number, number>();

  add(html: string): void {
    const document = parseDom(html, 'html');
    removeUnread(document);
    const texts = new Set<number>();
    const slots = new Set<number>();
    const menus = new Set<number>();
    let pageHash = 0;
    visitRegions(outlineOf(document), (region) => {
      slots.add(region.slot);
      if (looksLikeMenu(region)) menus.add(region.slot);
      if (region.element) return;
      pageHash = Math.imul(pageHash, 31) ^ region.textHash;
      texts.add(region.textHash);
      for (const hash of region.linkHashes) texts.add(hash);
    });
    // One page under two addresses would make all of its text look like a template.
    if (this.pageHashes.has(pageHash)) return;
    this.pageHashes.add(pageHash);
    count(this.pagesByText, texts);
    count(this.pagesBySlot, slots);
    count(this.menuPagesBySlot, menus);
  }

  finish(): Template {
    const fewestPages = Math.max(2, this.pageHashes.size * RECURRING_SHARE);
    const texts = [...this.pagesByText].filter(([, pages]) => pages >= fewestPages);
    const menus = [...this.menuPagesBySlot].filter(
      ([slot, pages]) => pages >= fewestPages && pages >= (this.pagesBySlot.get(slot) ?? Infinity) * MENU_SHARE,
    );
    return { texts: texts.map(([hash]) => hash), menus: menus.map(([slot]) => slot) };
  }
}

/** Mostly links, or a short bar of them that also names the pages they lead to. */
export function looksLikeMenu(region: Region): boolean {
  if (region.hasCode || region.hasTitle || region.links === 0) return false;
  return isMostlyLinks(region) || (region.links >= 3 && region.characters < 200);
}

function count(counts: Map<number, number>, hashes: Set<number>): void {
  for (const hash of hashes) {
    const pages = counts.get(hash);
    if (pages !== undefined || counts.size < MAX_HASHES) counts.set(hash, (pages ?? 0) + 1);
  }
}
