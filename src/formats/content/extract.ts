import type { OutlineEntry } from '../../model/document.js';
import { type ElementTable, KIND, MARK } from '../html/element-table.js';
import { type HtmlScan, scanHtml } from '../html/scan.js';
import { uint8s } from '../html/slab.js';
import { allButNotices, chooseContent } from './choice.js';
import { geometryOf } from './drawings.js';
import { keptMarks, keptMarkup } from './markup.js';
import { outlineOf } from './outline.js';
import { Excerpt, joinRanges } from './ranges.js';
import { type RepeatedBlocks, repeatedRows } from './repetition/places.js';
import { rowMatcher } from './selectors.js';
import { type Edges, edgesOf, type Kept, setWhole, textAt } from './spans.js';
import { tableGaps } from './table-gaps.js';
import { type Tab, type Tabs, tabsOf } from './tabs/tabs.js';

export interface ContentOptions {
  /** False keeps the frame too. */
  main?: boolean | undefined;
  /** Selectors of the content, which take the place of the extractor's choice on a page where one matches. */
  keep?: readonly string[] | undefined;
  /** Selectors of what to leave out. */
  drop?: readonly string[] | undefined;
  /** The places of its host's layout that hold a frame. */
  repeated?: RepeatedBlocks | undefined;
}

export class MainContent {
  /** Blocks are separated by a line feed. */
  readonly text: string;
  /** Starts and ends in the scan's text. Those parts, joined with nothing between them, are `text`. */
  readonly ranges: number[] | undefined;
  private readonly edges: Edges;
  private readonly excerpt: Excerpt;
  private readonly tabs: Tab[];
  private entries: OutlineEntry[] | undefined;

  constructor(
    readonly table: ElementTable,
    readonly kept: Kept,
    private readonly pageText: string,
    readonly pageTabs: Tabs,
    /** False for the text of a second scan that differs, as it may on a page with more elements than a table holds. */
    isScanText = true,
  ) {
    this.edges = edgesOf(table, kept);
    this.tabs = pageTabs.all.filter(([label, panel]) => kept[label] && (panel === 0 || kept[panel]));
    this.excerpt = excerptOf(table, kept, this.edges, pageText, this.tabs);
    this.ranges = isScanText ? this.excerpt.ranges : undefined;
    this.text = joinRanges(pageText, this.excerpt.ranges);
  }

  get outline(): OutlineEntry[] {
    this.entries ??= outlineOf(this.table, this.kept, this.excerpt, this.text);
    return this.entries;
  }

  /** The share of the text that stands in links to other pages, from 0 to 1, in hundredths. */
  linkShare(): number {
    const { table, kept } = this;
    let size = 0;
    let linked = 0;
    for (const row of this.edges) {
      if (row < 0) continue;
      const sign = kept[row] ? 1 : -1;
      size += sign * table.size(row);
      linked += sign * table.linkSize(row);
    }
    return size > 0 ? Math.min(1, Math.max(0, Math.round((100 * linked) / size) / 100)) : 0;
  }

  /** The content as HTML. */
  markup(): string {
    return keptMarkup(this.table, this.kept, this.pageText, this.tabs);
  }

  /** Which columns the rows of its tables fill, where some are skipped or spanned, and what their icons say. */
  tableGaps(): string {
    return this.describeEach(KIND.table, tableGaps);
  }

  /** The shapes of the charts that are drawn in it. */
  drawings(): string {
    return this.describeEach(KIND.foreign, geometryOf);
  }

  /** The targets of its links, as written. */
  links(): string[] {
    return keptMarks(this.table, this.edges, MARK.pageLink, MARK.fileLink);
  }

  /** The addresses of its images, players and frames, and of its links to files that are no pages, as written. */
  files(): string[] {
    const { table } = this;
    // A player's words are for browsers that cannot play it, but what it plays is content.
    let kept = this.kept;
    for (const row of this.edges) {
      if (row <= 0 || kept[row] || table.kind(row) !== KIND.player) continue;
      if (kept === this.kept) kept = kept.slice();
      setWhole(table, kept, row, 1);
    }
    return keptMarks(table, kept === this.kept ? this.edges : edgesOf(table, kept), MARK.media, MARK.fileLink);
  }

  private describeEach(kind: number, describe: (table: ElementTable, row: number, kept: Kept) => string): string {
    const { table, kept } = this;
    let all = '';
    for (let row = 1; row < table.length; row++)
      if (table.kind(row) === kind && kept[row]) all += describe(table, row, kept);
    return all;
  }
}

/** Tells a page's own content from its frame. A page that is all frame is its own content. */
export function extractContent(
  pageScan: HtmlScan,
  { main = true, keep = [], drop = [], repeated = [] }: ContentOptions = {},
): MainContent {
  const hasSelectors = keep.length + drop.length > 0;
  const { page, isXhtml } = pageScan.elements;
  const scan = hasSelectors ? scanHtml(page, { xhtml: isXhtml, everyElement: true }) : pageScan;
  const table = scan.elements;
  const tabs = tabsOf(scan);
  const match = hasSelectors ? rowMatcher(table) : () => [];
  const [wanted, unwanted] = [match(keep), match(drop)];
  const contentOf = (kept: Kept) => {
    setAll(table, kept, unwanted, 0);
    return new MainContent(table, kept, scan.text, tabs, scan.text === pageScan.text);
  };
  if (main && wanted.length === 0) {
    const frames = repeatedRows(table, scan.text, repeated);
    const chosen = chooseContent(scan, tabs, [...unwanted, ...frames]);
    setAll(table, chosen, frames, 0);
    const content = contentOf(chosen);
    if (content.text !== '' || content.files().length > 0) return content;
    if (frames.length > 0) return extractContent(pageScan, { keep, drop });
    return contentOf(allButNotices(scan, tabs));
  }
  const kept = new Uint8Array(table.length);
  setAll(table, kept, wanted.length > 0 ? wanted : [0], 1);
  return contentOf(kept);
}

/** All of a page's text in the order of reading, which is the scan's unless the page has tabs. `content` has found them. */
export function visibleText(scan: HtmlScan, content?: MainContent): string {
  const { elements: table, text } = scan;
  const tabs = (content?.table === table ? content.pageTabs : tabsOf(scan)).all;
  if (!tabs.some(([, panel]) => panel > 0)) return text;
  const all = uint8s(table.length).fill(1);
  return joinRanges(text, excerptOf(table, all, edgesOf(table, all), text, tabs).ranges);
}

function setAll(table: ElementTable, kept: Kept, rows: readonly number[], value: 0 | 1): void {
  let end = 0;
  for (const row of rows) {
    if (row < end) continue;
    setWhole(table, kept, row, value);
    end = table.next(row);
  }
}

/** The kept text, with each tab's label moved to the front of its panel. */
function excerptOf(table: ElementTable, kept: Kept, keptEdges: Edges, text: string, allTabs: readonly Tab[]): Excerpt {
  const tabs = allTabs.filter(([, panel]) => panel > 0);
  let edges = keptEdges;
  if (tabs.length > 0) {
    const inPlace = kept.slice();
    for (const [label] of tabs) setWhole(table, inPlace, label, 0);
    edges = edgesOf(table, inPlace);
  }
  const excerpt = new Excerpt(text);
  let tab = 0;
  for (let at = 0; at < edges.length; at += 2) {
    let start = textAt(table, edges[at] as number);
    const end = textAt(table, edges[at + 1] as number);
    for (; tab < tabs.length; tab++) {
      const [label, panel] = tabs[tab] as Tab;
      const panelStart = table.textStart(panel);
      if (panelStart > end) break;
      excerpt.add(start, panelStart);
      excerpt.addMoved(table.textStart(label), table.textEnd(label));
      start = Math.max(start, panelStart);
    }
    excerpt.add(start, end);
  }
  return excerpt;
}
