import type { OutlineEntry } from '../../model/document.js';
import { type ElementTable, isHeading, KIND, MARK } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import type { Excerpt } from './ranges.js';
import type { Kept } from './spans.js';

/** A heading that is never closed holds the rest of the page. */
const LONGEST_ENTRY = 400;
/** A longer cell or paragraph with an id is prose that can be linked to, not the name of something. */
const LONGEST_NAMED_BLOCK = 160;
const COLON = 0x3a;
const MOST_NEARBY_MARKS = 16;

/** The headings and defined terms among the kept rows. `content` is the text of `excerpt`. */
export function outlineOf(table: ElementTable, kept: Kept, excerpt: Excerpt, content: string): OutlineEntry[] {
  const outline: OutlineEntry[] = [];
  /** The ends of the definition lists that the row is in. */
  const lists: number[] = [];
  for (let row = 1; row < table.length; row++) {
    if (!kept[row]) continue;
    const kind = table.kind(row);
    if (kind === KIND.terms) {
      while (lists.length > 0 && (lists.at(-1) as number) <= row) lists.pop();
      lists.push(table.next(row));
    }
    if (!isHeading(kind) && !isTerm(table, row, kind)) continue;
    let end = excerpt.endOf(table.textEnd(row));
    while (content.charCodeAt(end - 1) <= 0x20) end--;
    // "Parameters:" labels a field, and defines nothing.
    if (kind === KIND.term && content.charCodeAt(end - 1) === COLON && !startsWithId(table, row)) continue;
    let start = excerpt.startOf(table.textStart(row));
    while (content.charCodeAt(start) <= 0x20) start++;
    const text = entryText(content, start, end);
    if (text === '' || (start === outline.at(-1)?.start && !isHeading(kind))) continue;
    const anchor = anchorOf(table, row);
    if (start === outline.at(-1)?.start) outline.pop();
    while (lists.length > 0 && (lists.at(-1) as number) <= row) lists.pop();
    const level = isHeading(kind) ? kind - KIND.heading1 + 1 : Math.max(1, lists.length);
    const entry: OutlineEntry = { kind: isHeading(kind) ? 'heading' : 'term', level, text, anchor, start };
    if (table.linkSize(row) >= table.size(row) - 1 && table.linkSize(row) > 0) entry.linked = true;
    outline.push(entry);
  }
  return outline;
}

function isTerm(table: ElementTable, row: number, kind: number): boolean {
  if (kind === KIND.term || kind === KIND.definition || table.hints(row) & HINT.term) return true;
  if (kind !== KIND.cell && kind !== KIND.paragraph && kind !== KIND.summary) return false;
  const parent = table.parent(row);
  if (table.size(row) > LONGEST_NAMED_BLOCK || startsWithCode(table, row)) return false;
  if (kind === KIND.cell && parent === row - 1 && table.hints(parent) & HINT.hasId) return true;
  return startsWithId(table, row);
}

/** The lines of a listing may have ids too. */
function startsWithCode(table: ElementTable, row: number): boolean {
  for (let inner = row; inner < Math.min(table.next(row), row + 4); inner++)
    if (table.hints(inner) & HINT.preformatted) return true;
  return false;
}

function startsWithId(table: ElementTable, row: number): boolean {
  const mark = table.firstMark(row);
  return (
    isInside(table, mark, row) && table.markType(mark) === MARK.id && table.markTextAt(mark) === table.textStart(row)
  );
}

const isInside = (table: ElementTable, mark: number, row: number): boolean =>
  mark < table.markCount && table.markStart(mark) < table.markupEnd(row);

function entryText(content: string, start: number, end: number): string {
  let text = content.slice(start, Math.min(end, start + LONGEST_ENTRY));
  if (end > start + LONGEST_ENTRY) text = (text.split('\n', 1)[0] as string).replace(/[\ud800-\udbff]$/, '');
  return text.includes('\n') ? text.replaceAll('\n', ' ') : text;
}

/**
 * The id that the page itself links to, if it does; else the element's own, one at the start of its text, the nearest
 * with no text between them, or one further inside.
 */
function anchorOf(table: ElementTable, row: number): string | null {
  const first = table.firstMark(row);
  const start = table.textStart(row);
  const ids: number[] = [];
  const later: number[] = [];
  let permalink = -1;
  for (let mark = first; mark < first + MOST_NEARBY_MARKS && isInside(table, mark, row); mark++) {
    if (table.markType(mark) === MARK.id) (table.markTextAt(mark) === start ? ids : later).push(mark);
    else if (table.markType(mark) === MARK.permalink) permalink = mark;
  }
  const earliest = Math.max(0, first - MOST_NEARBY_MARKS);
  for (let mark = first - 1; mark >= earliest && table.markTextAt(mark) >= start - 1; mark--)
    if (table.markType(mark) === MARK.id) ids.push(mark);
  const best = ids[0] ?? later[0];
  if (best === undefined) return null;
  if (permalink < 0 || ids.length + later.length === 1) return table.markValue(best);
  const href = table.markValue(permalink);
  const names = [...ids, ...later].map((mark) => table.markValue(mark));
  const isLinked = (name: string) => href.endsWith(`#${name}`) || href.endsWith(`#${encodeURI(name)}`);
  return names.find(isLinked) ?? table.markValue(best);
}
