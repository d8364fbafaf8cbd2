// Chooses the rows of a page that are its content.
import { isHeading, KIND } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import type { HtmlScan } from '../html/scan.js';
import { copyOf, uint8s } from '../html/slab.js';
import { articleKind, narrowToArticle } from './article/article.js';
import { isInDataTable } from './data-tables.js';
import { noticeAround } from './frame/consent.js';
import { barAround } from './frame/controls.js';
import { FRAME, frameOf, mayBeFrame } from './frame/frame.js';
import { contains, HOLDS, linkedSize, linkShare, measure, SHORTEST_ARTICLE } from './measures.js';
import { type Page, textOf } from './page.js';
import { sectionsAfter } from './sections-after.js';
import { type Kept, setWhole } from './spans.js';
import type { Tabs } from './tabs/tabs.js';
import { titleRowOf } from './title.js';

const LONG_ARTICLE = 1500;
/** Key facts stand under a title too. */
const LEAD_KINDS: number[] = [KIND.paragraph, KIND.list, KIND.terms, KIND.table];

/** `dropped` has rows that are known to be no content, each with all that is inside it. */
export function chooseContent(scan: HtmlScan, tabs: Tabs, dropped: readonly number[]): Kept {
  const page = pageOf(scan, tabs);
  const frames = framesOf(page);
  for (const row of dropped) {
    frames[row] = FRAME.declared;
    forgetProse(page, row);
  }
  const free = proseOutside(page, frames);
  const root = mainOf(page, frames, free);
  const kept = uint8s(page.table.length);
  keepWithin(page, root, frames, free, kept);
  const article = articleKind(scan, page, root, kept);
  if (article) narrowToArticle(page, root, article, kept);
  else if (root === 0) dropMenusAtEdges(page, kept);
  keepTitle(page, article !== 'commercial', kept);
  if (article !== 'commercial')
    for (const row of sectionsAfter(page, root, frames, free)) keepWithin(page, row, frames, free, kept);
  return kept;
}

function pageOf(scan: HtmlScan, tabs: Tabs): Page {
  const { elements: table, text } = scan;
  const { prose, holds } = measure(table);
  let title: number | undefined;
  return { table, text, prose, holds, tabs, name: scan.title, title: () => (title ??= titleRowOf(scan)) };
}

/** For a page that is all frame. */
export function allButNotices(scan: HtmlScan, tabs: Tabs): Kept {
  const table = scan.elements;
  const kept = uint8s(table.length).fill(1);
  for (const [row, frame] of framesOf(pageOf(scan, tabs)).entries())
    if (frame === FRAME.notice && kept[row]) setWhole(table, kept, row, 0);
  return kept;
}

/** A long disclaimer must not pass for the article. */
function forgetProse({ table, prose }: Page, row: number): void {
  const lost = prose[row] as number;
  if (lost === 0) return;
  prose.fill(0, row, table.next(row));
  for (let outer = row; outer > 0; ) {
    outer = table.parent(outer);
    prose[outer] = (prose[outer] as number) - lost;
  }
}

function framesOf(page: Page): Uint8Array {
  const { table } = page;
  const frames = uint8s(table.length);
  const position = { isInContent: false, isAfterProse: false, isAfterBody: false };
  let [contentEnd, frameEnd, bodyEnd] = [0, 0, 0];
  for (let row = 1; row < table.length; row++) {
    const kind = table.kind(row);
    position.isInContent = row < contentEnd;
    if (table.hints(row) & HINT.body && 2 * (page.prose[row] as number) > (page.prose[0] as number))
      bodyEnd = Math.max(bodyEnd, table.next(row));
    position.isAfterBody = bodyEnd > 0 && row >= bodyEnd;
    if (mayBeFrame(table, row, kind)) frames[row] = frameOf(page, row, position);
    if (frames[row] && (kind === KIND.button || kind === KIND.anchor)) {
      const outer = kind === KIND.button ? noticeAround(page, row) : barAround(page, row);
      if (outer > 0) frames[outer] = FRAME.notice;
    }
    if (position.isInContent) continue;
    if (frames[row]) frameEnd = Math.max(frameEnd, table.next(row));
    else if (row >= frameEnd && page.prose[row] && table.next(row) === row + 1) position.isAfterProse = true;
    const isContent =
      kind === KIND.main ||
      kind === KIND.article ||
      table.hints(row) & (HINT.main | HINT.body | HINT.division | HINT.manual);
    if (isContent || kind === KIND.section) contentEnd = table.next(row);
  }
  return frames;
}

/** For each row, its prose that is in no frame further inside. */
function proseOutside({ table, prose }: Page, frames: Uint8Array): Int32Array {
  const free = copyOf(prose);
  for (let row = table.length - 1; row > 0; row--) {
    const lost = frames[row] ? (prose[row] as number) : (prose[row] as number) - (free[row] as number);
    if (lost > 0) free[table.parent(row)] = (free[table.parent(row)] as number) - lost;
  }
  return free;
}

/** The page's `main`, unless the content is plainly elsewhere; else the root. */
function mainOf({ table, holds, prose }: Page, frames: Uint8Array, free: Int32Array): number {
  if (!((holds[0] as number) & HOLDS.main)) return 0;
  let main = 0;
  let count = 0;
  let inMains = 0;
  /** The most prose that any one part outside has, whatever it is named. */
  let elsewhere = 0;
  /** The most text of a part with a table or a listing, which is no prose. */
  let data = 0;
  for (let row = 1; row < table.length; row++) {
    const isMain = table.kind(row) === KIND.main || table.hints(row) & HINT.main;
    if (isMain && table.size(row) > 0 && !(table.hints(row) & HINT.hidden)) {
      inMains += table.size(row) - linkedSize(table, row);
      if (count++ === 0 || table.size(row) > table.size(main)) main = row;
    } else if ((holds[row] as number) & HOLDS.main) continue;
    else if ((frames[row] as number) < FRAME.declared) {
      if (!(table.hints(row) & (HINT.consent | HINT.comments | HINT.hidden))) {
        elsewhere = Math.max(elsewhere, free[row] as number);
        if (prose[row] !== free[row]) continue;
        if (!frames[row] && (holds[row] as number) & (HOLDS.table | HOLDS.code) && linkShare(table, row) < 0.3)
          data = Math.max(data, table.size(row));
      }
    }
    row = table.next(row) - 1;
  }
  const own = prose[main] as number;
  if (count === 0 || (count > 1 && (2 * own < (free[0] as number) || inMains - table.size(main) > 100))) return 0;
  if (
    table.size(main) < SHORTEST_ARTICLE &&
    Math.max(data, (free[0] as number) - own) > Math.max(SHORTEST_ARTICLE, 4 * table.size(main))
  )
    return 0;
  if (elsewhere > LONG_ARTICLE && elsewhere > 5 * own) return 0;
  const isBare = own === 0 && sizeBesideHeadings(table, main) < 3;
  return (isBare && elsewhere + (free[0] as number) > 0) || (own < 100 && (free[0] as number) > 2 * SHORTEST_ARTICLE)
    ? 0
    : main;
}

function sizeBesideHeadings(table: Page['table'], outer: number): number {
  let size = table.size(outer);
  for (let row = outer; row < table.next(outer); row++) if (isHeading(table.kind(row))) size -= table.size(row) + 1;
  return size;
}

/** All of `root` but its frames. A tag left open or a name like "sidebar-layout" can put the content inside one. */
function keepWithin(page: Page, root: number, frames: Uint8Array, free: Int32Array, kept: Kept): void {
  const { table, holds, prose } = page;
  setWhole(table, kept, root, 1);
  let found = free[root] as number;
  for (let row = root + 1; row < table.next(root); row++) {
    if (!frames[row]) continue;
    const inside = prose[row] as number;
    const isSure = frames[row] === FRAME.declared || (table.hints(row) & (HINT.consent | HINT.hidden)) !== 0;
    const isMarked = ((holds[row] as number) & (HOLDS.title | HOLDS.body | HOLDS.main)) !== 0;
    const isMost = 10 * table.size(row) > 8 * table.size(root);
    const wraps = isSure
      ? inside > 4 * found && (isMost || (isMarked && inside > SHORTEST_ARTICLE))
      : inside > found && (isMarked || isMost || inside > Math.min(LONG_ARTICLE, SHORTEST_ARTICLE + 2 * found));
    if ((wraps || isTitleBlock(page, row, isSure)) && frames[row] !== FRAME.notice) found += free[row] as number;
    else {
      setWhole(table, kept, row, 0);
      row = table.next(row) - 1;
    }
  }
}

/** What has the page's title and few links also has its subtitle and authors, if not all of it. */
function isTitleBlock({ table, holds, title }: Page, row: number, isSure: boolean): boolean {
  if (!((holds[row] as number) & HOLDS.heading) || (isSure && table.kind(row) !== KIND.header)) return false;
  return 3 * table.linkSize(row) < table.size(row) && title() > row && contains(table, row, title());
}

/** Without landmarks, a menu is a block of links before the first heading or prose, or apart from and after the last. */
function dropMenusAtEdges(page: Page, kept: Kept): void {
  const { table, prose, holds } = page;
  let [first, last] = [0, 0];
  for (let row = 1; row < table.length; row++) {
    const isInnermost = prose[row] && (table.next(row) === row + 1 || table.kind(row) === KIND.paragraph);
    if (!kept[row] || !(isHeading(table.kind(row)) || isInnermost)) continue;
    first ||= row;
    last = row;
  }
  if (first === 0 || (!prose[0] && table.kind(first) !== KIND.heading1)) return;
  let container = table.parent(first);
  while (!contains(table, container, last)) container = table.parent(container);
  for (let row = 1; row < table.length; row++) {
    const isBefore = table.next(row) <= first && table.kind(row) >= KIND.tableRow;
    const isAfter = row >= table.next(container) && table.kind(row) >= KIND.tableRow && !isHeading(table.kind(last));
    if (!kept[row] || !(isBefore || isAfter) || (holds[row] as number) & HOLDS.code) continue;
    // A long list is what its page is for.
    if (table.links(row) < 2 || linkShare(table, row) <= 0.7 || (isAfter && table.size(row) > (prose[0] as number)))
      continue;
    if (isBefore && startsWithName(page, row)) continue;
    if (!isInDataTable(page, row)) setWhole(table, kept, row, 0);
    row = table.next(row) - 1;
  }
}

const saysName = (page: Page, row: number): boolean => textOf(page, row).trim() === page.name;

/** A title that is no heading may share a block with the table of contents. */
function startsWithName(page: Page, row: number): boolean {
  const { table } = page;
  const isContents = table.localLinkSize(row) > table.linkSize(row);
  return isContents && row + 1 < table.next(row) && page.name !== '' && saysName(page, row + 1);
}

/** A page's title often stands in a header outside its content, with a lead under it. */
function keepTitle(page: Page, withLead: boolean, kept: Kept): void {
  const { table, holds } = page;
  if (!((holds[0] as number) & HOLDS.heading)) return;
  let dropsHeading = false;
  let dropsName = false;
  for (let row = 1; row < table.length; row++) {
    const isFirstLevel = table.kind(row) === KIND.heading1 && table.size(row) > 0;
    if (!kept[row]) {
      dropsHeading ||= isHeading(table.kind(row));
      dropsName ||= isFirstLevel && table.linkSize(row) === 0 && saysName(page, row);
      // The sections of a report may be of the first level too.
    } else if (isFirstLevel && (!dropsName || saysName(page, row))) return;
  }
  const title = dropsHeading ? page.title() : 0;
  if (title === 0 || kept[title]) return;
  let end = table.next(title);
  const isLead = (row: number): boolean =>
    LEAD_KINDS.includes(table.kind(row)) && !(table.hints(row) & ~HINT.hasId) && linkShare(table, row) < 0.3;
  while (withLead && end < table.next(table.parent(title)) && isLead(end)) end = table.next(end);
  kept.fill(1, title, end);
  // A subtitle may have no block of its own.
  const parent = table.parent(title);
  if (withLead && parent === title - 1 && table.links(parent) === 0 && table.size(parent) < SHORTEST_ARTICLE)
    kept[parent] = 1;
  for (let row = title + 1; row < end; row++) if (table.hints(row) & HINT.control) setWhole(table, kept, row, 0);
}
