// A news story or a blog post is one run of paragraphs, amid much that no landmark sets apart.
import { isHeading, KIND, MARK } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import type { HtmlScan } from '../../html/scan.js';
import { DOWNLOAD } from '../markup.js';
import {
  contains,
  HOLDS,
  holdsMark,
  keptProse,
  linkShare,
  listsFilesOrContacts,
  SHORTEST_ARTICLE,
} from '../measures.js';
import type { Page } from '../page.js';
import { type Kept, setWhole } from '../spans.js';
import {
  advertises,
  dropCaptions,
  dropEmptyComments,
  dropEmptyHeadings,
  dropExtras,
  dropLinkBlocks,
} from './clutter.js';
import { declaredType, hasOtherMicrodata } from './page-type.js';

type ArticleKind = 'plain' | 'commercial';

/** The share of the prose that one child must hold for the article to be looked for inside it. */
const MOST = 0.7;
/** The same for the only child that is named as the article's text. */
const MOST_IF_NAMED = 0.3;
/** The news of a council or a university has no more. A newspaper's advertisements may have no name. */
const MOST_NEWS_PROMOTIONS = 4;
const SHORTEST_LEAD = 120;
const MOST_ATTACHMENTS = 50;

/**
 * How far a page is cut down to its article; not at all if undefined. Manuals, forums, products and lists are no
 * articles, whatever their pages claim. A `plain` one is on a site that does not advertise, and may be any page of it.
 */
export function articleKind(scan: HtmlScan, page: Page, root: number, kept: Kept): ArticleKind | undefined {
  const { table, holds, prose } = page;
  if ((prose[root] as number) < SHORTEST_ARTICLE) return undefined;
  const type = declaredType(scan);
  if (type === 'news') return advertises(table, MOST_NEWS_PROMOTIONS) ? 'commercial' : 'plain';
  if (type === 'other' || (holds[root] as number) & HOLDS.manual) return undefined;
  if (type === undefined) {
    const bodies = bodiesIn(page, root, kept);
    const isLong = !((holds[root] as number) & HOLDS.code) && (prose[root] as number) > 4 * SHORTEST_ARTICLE;
    // A firm's home page has many social buttons and dialogs too.
    if (bodies > 1 || (bodies === 0 && !(isLong && advertises(table, Infinity)))) return undefined;
  }
  if (hasOtherMicrodata(scan)) return undefined;
  return advertises(table) ? 'commercial' : 'plain';
}

function bodiesIn({ table, holds, prose }: Page, root: number, kept: Kept): number {
  let bodies = 0;
  for (let row = root; (holds[root] as number) & HOLDS.body && row < table.next(root); row++) {
    if (!(table.hints(row) & HINT.body) || !kept[row] || !prose[row]) continue;
    bodies++;
    row = table.next(row) - 1;
  }
  return bodies;
}

/** A page that would be left with next to nothing is a list of teasers or a thread, and stays as it is. */
export function narrowToArticle(page: Page, root: number, kind: ArticleKind, kept: Kept): void {
  const article = kept.slice();
  const before = proseBesideComments(page, root, kept);
  const after = narrow(page, root, kind === 'commercial', article);
  const isNamed = bodiesIn(page, root, article) === 1;
  if (isNamed || after > 3 * SHORTEST_ARTICLE || 4 * after > before) kept.set(article);
}

function proseBesideComments(page: Page, root: number, kept: Kept): number {
  const { table } = page;
  const prose = keptProse(page, root, kept);
  let total = prose[root] as number;
  for (let row = root + 1; row < table.next(root); row++) {
    if (!(table.hints(row) & HINT.comments)) continue;
    total -= prose[row] as number;
    row = table.next(row) - 1;
  }
  return total;
}

/** Returns the prose of the article's body. */
function narrow(page: Page, root: number, isCommercial: boolean, kept: Kept): number {
  const { table } = page;
  dropExtras(page, root, isCommercial, kept);
  dropEmptyComments(page, root, kept);
  const title = page.title();
  const start = isCommercial ? title : startOfArticle(page, title);
  dropBeforeTitle(page, root, start, kept);
  const prose = keptProse(page, root, kept);
  let body = articleAround(page, title, root, prose);
  kept.fill(0, 0, body);
  kept.fill(0, table.next(body));
  for (let inner = holderOfMost(page, body, prose); inner !== body; inner = holderOfMost(page, body, prose)) {
    const belongs = (row: number): boolean => {
      if (continues(page, row, inner, prose) || (table.next(row) > title && isAttachment(page, row))) return true;
      if (!isCommercial)
        return (
          table.next(row) > start &&
          (2 * table.linkSize(row) <= table.size(row) ||
            listsFilesOrContacts(table, row) ||
            holdsMark(table, row, MARK.fileLink) ||
            (table.hints(row) & HINT.note) !== 0)
        );
      // What stands between the title and the longest text is the lead, or the article itself above its comments.
      return title > 0 && row < inner && table.next(row) > title && (prose[row] as number) > SHORTEST_LEAD;
    };
    dropSiblings(page, inner, belongs, prose, kept);
    body = inner;
  }
  const size = prose[body] as number;
  if (isCommercial && !((page.holds[body] as number) & HOLDS.code)) {
    dropCaptions(page, root, size, kept);
    dropLinkBlocks(page, body, size, kept);
    dropEmptyHeadings(page, body, kept);
  }
  return size;
}

/** An event's date and place may stand above its title, in the same `article`. */
function startOfArticle({ table }: Page, title: number): number {
  for (let row = title; row > 0; row = table.parent(row)) if (table.kind(row) === KIND.article) return row;
  return title;
}

/** The `article` element that has the title and a fair part of the prose, or else `root`. */
function articleAround({ table, holds }: Page, title: number, root: number, prose: Int32Array): number {
  for (let row = title; row > root && contains(table, root, row); row = table.parent(row)) {
    if (table.kind(row) !== KIND.article) continue;
    const isNamedElsewhere = (holds[root] as number) & ~(holds[row] as number) & HOLDS.body;
    if (
      !isNamedElsewhere &&
      (prose[row] as number) > Math.max(2 * SHORTEST_ARTICLE, MOST_IF_NAMED * (prose[root] as number))
    )
      return row;
  }
  return root;
}

/** Tickers and teasers stand above the title. The article does not, though its picture may. */
function dropBeforeTitle(page: Page, root: number, title: number, kept: Kept): void {
  const { table, holds } = page;
  if (!contains(table, root, title) || title === root) return;
  const prose = keptProse(page, root, kept);
  const earlier: number[] = [];
  let after = prose[root] as number;
  for (let row = root + 1; row < title; row++) {
    if (table.next(row) > title) continue;
    if (prose[row] && (holds[row] as number) & HOLDS.body) return;
    if (table.size(row) > 0) earlier.push(row);
    after -= prose[row] as number;
    row = table.next(row) - 1;
  }
  if (after > SHORTEST_ARTICLE && 5 * after > (prose[root] as number))
    for (const row of earlier) setWhole(table, kept, row, 0);
}

function holderOfMost(page: Page, outer: number, prose: Int32Array): number {
  const { table, holds } = page;
  const total = prose[outer] as number;
  const named: number[] = [];
  let holder = outer;
  for (let child = outer + 1; child < table.next(outer); child = table.next(child)) {
    if ((prose[child] as number) > MOST * total) holder = child;
    if (prose[child] && (holds[child] as number) & HOLDS.body) named.push(child);
  }
  const [only = outer] = named;
  if (named.length === 1 && (prose[only] as number) > Math.max(MOST_IF_NAMED * total, SHORTEST_ARTICLE)) holder = only;
  const kind = table.kind(holder);
  const isPart = (kind >= KIND.paragraph && kind <= KIND.summary) || kind === KIND.list || kind === KIND.terms;
  return isPart || isFlow(page, outer, holder) ? outer : holder;
}

function dropSiblings(page: Page, holder: number, belongs: (row: number) => boolean, prose: Int32Array, kept: Kept) {
  const { table } = page;
  const parent = table.parent(holder);
  let inChildren = 0;
  let hasMore = false;
  for (let row = parent + 1; row < table.next(parent); row = table.next(row)) {
    inChildren += prose[row] as number;
    if (row === holder) continue;
    if (belongs(row)) hasMore ||= kept[row] === 1 && table.size(row) > 0;
    else setWhole(table, kept, row, 0);
  }
  if (inChildren === prose[parent] && !hasMore) kept[parent] = 0;
}

/** Whether a sibling of what holds most of an article is more of it, even amid advertisements. */
function continues({ table, holds }: Page, row: number, holder: number, prose: Int32Array): boolean {
  const inside = holds[row] as number;
  if (inside & HOLDS.code) return true;
  if (linkShare(table, row) > 0.25) return false;
  const [kind, hasProse] = [table.kind(row), (prose[row] as number) > 0];
  if (kind === table.kind(holder)) {
    if (hasProse && table.nameHash(row) === table.nameHash(holder)) return true;
    // The posts of a thread, or the entries of a log.
    if ((kind === KIND.article || (kind === KIND.section && inside & HOLDS.heading)) && !(inside & HOLDS.title))
      return true;
  }
  if (hasProse && inside & HOLDS.body) return true;
  if ((holds[holder] as number) & HOLDS.body) return false;
  if (hasProse && kind === KIND.paragraph) return true;
  return table.size(row) > 100 && (inside & (HOLDS.table | HOLDS.heading)) !== 0 && !(inside & HOLDS.title);
}

function isAttachment({ table }: Page, row: number): boolean {
  if (table.links(row) === 0 || table.links(row) > MOST_ATTACHMENTS || table.size(row) === 0) return false;
  const end = table.markupEnd(row);
  for (let mark = table.firstMark(row); mark < table.markCount && table.markStart(mark) < end; mark++) {
    const isLink = table.markType(mark) === MARK.pageLink || table.markType(mark) === MARK.fileLink;
    if (isLink && !DOWNLOAD.test(table.markValue(mark))) return false;
  }
  return true;
}

/** Whether a row's children are the author's own flow of text, in which a long part is no more than a part. */
function isFlow({ table, holds }: Page, outer: number, holder: number): boolean {
  if ((holds[holder] as number) & HOLDS.body) return false;
  if (table.hints(outer) & HINT.body) return true;
  for (let row = outer + 1; row < holder; row = table.next(row))
    if (table.kind(row) > KIND.heading1 && isHeading(table.kind(row)) && table.next(row) === holder) return true;
  return false;
}
