// What surrounds and interrupts an article. Elsewhere the same names and shapes may be the content.
import { type ElementTable, isHeading, KIND, MARK } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import {
  HOLDS,
  holdsMark,
  keptProse,
  linkedSize,
  linkShare,
  listsFilesOrContacts,
  ownProse,
  PRICE,
  SHORTEST_ARTICLE,
} from '../measures.js';
import { type Page, textOf } from '../page.js';
import { type Kept, setWhole } from '../spans.js';
import { isTabList } from '../tabs/tabs.js';

const EXTRAS = HINT.promotion | HINT.comments | HINT.byline | HINT.side | HINT.menu;
const LONGEST_BYLINE = 150;
const LABELS = /^(?:[\s:,.|·•]|posted|published|written|filed|under|in|on|by|tags?|categor(?:y|ies))*$/i;
/** As "£19 at the shop". A headline may name a sum too. */
const LONGEST_OFFER = 30;
const LONGEST_TEASER = 500;
/** A blog or a help centre has a few, such as buttons for sharing and a list of related pages. */
const MOST_PLAIN_PROMOTIONS = 9;

/** Whether the page advertises. On one that does not, a picture or a link between the paragraphs is the author's. */
export function advertises(table: ElementTable, mostPlain = MOST_PLAIN_PROMOTIONS): boolean {
  let [promotions, end, hasAdvert] = [0, 0, false];
  for (let row = 1; row < table.length; row++) {
    if (!(table.hints(row) & HINT.promotion)) continue;
    hasAdvert ||= (table.hints(row) & HINT.advert) !== 0;
    if (row >= end) [promotions, end] = [promotions + 1, table.next(row)];
    if (promotions > (hasAdvert ? 1 : mostPlain)) return true;
  }
  return false;
}

/** A name is not believed of what holds most of the prose, unless it is the comments under an article. */
export function dropExtras(page: Page, root: number, isCommercial: boolean, kept: Kept): void {
  const { table, holds } = page;
  const prose = keptProse(page, root, kept);
  let total = prose[root] as number;
  let before = 0;
  let bodyEnd = 0;
  for (let row = root + 1; row < table.next(root); row++) {
    if (!kept[row]) continue;
    const own = prose[row] as number;
    const isComments =
      table.hints(row) & HINT.comments && before > SHORTEST_ARTICLE && !((holds[row] as number) & HOLDS.title);
    // On a plain site, a "date" or "bio" in the text, or a long one, is as likely an event's or a colleague's.
    const names = isCommercial || (row >= bodyEnd && table.size(row) < LONGEST_BYLINE) ? EXTRAS : EXTRAS & ~HINT.byline;
    // There, what the author put into the text is part of it, be it an aside, a form or a list of sponsors.
    const isInText = row < bodyEnd && own > 0;
    if (table.hints(row) & HINT.body) bodyEnd = Math.max(bodyEnd, table.next(row));
    const isOther =
      isExtra(page, row, names) ||
      (row >= bodyEnd && (isLabelledByline(page, row) || (isCommercial && isTeaser(page, row))));
    const isAuthors =
      isOther && !isCommercial && !(table.hints(row) & HINT.comments) && (isInText || givesFacts(page, row));
    if (isOther && !isAuthors && (isComments || 2 * own < total || own === 0)) {
      setWhole(table, kept, row, 0);
      total -= own;
      row = table.next(row) - 1;
    } else before += ownProse(table, prose, row);
  }
}

/** Fees, opening hours, forms, ingredients and the like. */
function givesFacts(page: Page, row: number): boolean {
  const { table, holds, prose } = page;
  const hints = table.hints(row);
  if (hints & HINT.advert) return false;
  if (!(hints & HINT.byline) && listsFilesOrContacts(table, row)) return true;
  if (linkShare(table, row) > 0.25) return false;
  if ((holds[row] as number) & HOLDS.table) return true;
  // Sentences with no figure are more likely about the author.
  const isPlainAside = table.kind(row) === KIND.aside && !(hints & EXTRAS);
  return isPlainAside && (prose[row] === 0 || /\d/.test(textOf(page, row)));
}

/** Once the comments have gone one by one, their heading only counts them. */
export function dropEmptyComments(page: Page, root: number, kept: Kept): void {
  const { table, prose, holds } = page;
  const left = keptProse(page, root, kept);
  for (let row = root + 1; row < table.next(root); row++) {
    const isEmptied = kept[row] && table.hints(row) & HINT.comments && prose[row] && !left[row];
    if (isEmptied && !((holds[row] as number) & HOLDS.title)) setWhole(table, kept, row, 0);
  }
}

function isExtra({ table, holds, prose, tabs }: Page, row: number, names: number): boolean {
  const kind = table.kind(row);
  const hints = table.hints(row);
  if (kind === KIND.heading1 || kind === KIND.cell || kind === KIND.tableRow || hints & HINT.note) return false;
  if (hints & HINT.menu && (tabs.parts.has(row) || isTabList(table, row))) return false;
  const inside = holds[row] as number;
  if (!(hints & HINT.comments) && inside & (HOLDS.code | HOLDS.quote) && kind !== KIND.aside) return false;
  // A name or a date in a sentence.
  if (kind < KIND.noscript && (prose[table.parent(row)] || table.kind(table.parent(row)) === KIND.cell)) return false;
  return (hints & names) !== 0 || kind === KIND.aside || kind === KIND.footer || kind === KIND.form;
}

/** "Posted" and "in" say nothing without the date and the category. */
function isLabelledByline({ table, text, holds }: Page, row: number): boolean {
  if (
    table.kind(row) !== KIND.block ||
    table.size(row) >= LONGEST_BYLINE ||
    holds[row] ||
    holdsMark(table, row, MARK.media)
  )
    return false;
  let [labels, from] = ['', table.textStart(row)];
  for (let child = row + 1; child < table.next(row); child = table.next(child)) {
    if (!(table.hints(child) & HINT.byline)) continue;
    labels += text.slice(from, table.textStart(child));
    from = table.textEnd(child);
  }
  return from > table.textStart(row) && LABELS.test(labels + text.slice(from, table.textEnd(row)));
}

/** The pictures stay. So do the captions of a story that is told in pictures. */
export function dropCaptions({ table }: Page, root: number, prose: number, kept: Kept): void {
  const captions: number[] = [];
  let [size, figureEnd] = [0, 0];
  for (let row = root + 1; row < table.next(root); row++) {
    if (!kept[row]) continue;
    const kind = table.kind(row);
    if (kind === KIND.quote || kind === KIND.table || kind === KIND.heading1) row = table.next(row) - 1;
    else if (row >= figureEnd && !(kind === KIND.caption || kind === KIND.figure || table.hints(row) & HINT.caption))
      continue;
    else if (holdsMark(table, row, MARK.media)) figureEnd = Math.max(figureEnd, table.next(row));
    else if (kind !== KIND.figure) {
      captions.push(row);
      size += table.size(row);
      row = table.next(row) - 1;
    }
  }
  if (size < 0.8 * prose) for (const row of captions) setWhole(table, kept, row, 0);
}

/** Links to other articles, between the paragraphs. A page that is mainly links keeps them. */
export function dropLinkBlocks(page: Page, body: number, prose: number, kept: Kept): void {
  const { table } = page;
  const teasers: number[] = [];
  let size = 0;
  for (let row = body + 1; row < table.next(body); row++) {
    const kind = table.kind(row);
    if (!kept[row] || kind < KIND.paragraph || table.size(row) === 0) continue;
    if (kind === KIND.table || kind === KIND.quote || kind === KIND.preformatted) row = table.next(row) - 1;
    else if (!isHeading(kind) && table.linkSize(row) > 0.7 * table.size(row)) {
      const isOffer = table.links(row) === 1 && table.size(row) < LONGEST_OFFER && PRICE.test(textOf(page, row));
      if (!isOffer && !holdsMark(table, row, MARK.fileLink) && !listsFilesOrContacts(table, row)) teasers.push(row);
      size += linkedSize(table, row);
      row = table.next(row) - 1;
    }
  }
  if (size < prose) for (const row of teasers) setWhole(table, kept, row, 0);
}

/** A heading of what was dropped, such as "Related stories", has nothing under it. */
export function dropEmptyHeadings({ table }: Page, body: number, kept: Kept): void {
  for (let row = body + 1; row < table.next(body); row++) {
    const kind = table.kind(row);
    if (!kept[row] || !isHeading(kind) || kind === KIND.heading1) continue;
    let next = table.next(row);
    while (next < table.next(body) && table.size(next) === 0) next = table.next(next);
    const isLast = table.textEnd(row) + 1 >= table.textEnd(body);
    const headsDropped = next < table.next(body) && !kept[next] && table.linkSize(next) > 0.5 * table.size(next);
    if (isLast || headsDropped) setWhole(table, kept, row, 0);
  }
}

/** A heading that links to another page, with a few lines about it. */
function isTeaser({ table, holds, prose }: Page, row: number): boolean {
  const inside = holds[row] as number;
  if (!(inside & HOLDS.heading) || inside & HOLDS.title || !prose[row] || table.size(row) > LONGEST_TEASER)
    return false;
  let heading = row;
  while (!isHeading(table.kind(heading)) || table.size(heading) === 0) heading++;
  return heading > row && table.linkSize(heading) >= table.size(heading) - 1;
}
