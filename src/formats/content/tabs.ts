import { type ElementTable, KIND, MARK } from '../html/element-table.js';
import { HINT } from '../html/hints.js';
import type { Kept } from './spans.js';

/** The panels start within this many rows of the last label. */
const MOST_ROWS_BETWEEN = 8;
const TARGET = /\s(?:aria-controls=["']?|(?:href|data-(?:bs-)?target)=["']?#)([^\s"'>]+)/;
const SELECTED = /^<[^>]*\saria-selected=["']?true/;
const LONGEST_LABEL_MARKUP = 600;

/** The id of the panel that a label names. */
function targetOf(table: ElementTable, label: number): string | undefined {
  return TARGET.exec(table.markupHead(label, LONGEST_LABEL_MARKUP, 'utf8'))?.[1];
}

const idOf = (table: ElementTable, row: number): string | undefined =>
  table.hints(row) & HINT.hasId && table.markType(table.firstMark(row)) === MARK.id
    ? table.markValue(table.firstMark(row))
    : undefined;

/** jQuery UI names only the wrapper of its list and panels. */
const isBareTabList = (table: ElementTable, list: number): boolean =>
  table.kind(list) === KIND.list && idOf(table, table.parent(list))?.endsWith('tabs') === true;

/** Whether a row that looks like a menu leads nowhere but to the panels after it. */
export function isTabList(table: ElementTable, row: number): boolean {
  const next = table.next(row);
  const end = table.next(table.parent(row));
  const hasPanels = next + 1 < end && (table.hints(next) & table.hints(next + 1) & HINT.panel) !== 0;
  const isLocal = table.linkSize(row) === 0;
  // Tabs that a script handles may have any address, such as `#` or none.
  for (let inner = row + 1; inner < Math.min(next, row + 4); inner++)
    if (table.hints(inner) & HINT.tab) return isLocal || hasPanels;
  return isLocal && table.localLinkSize(row) > 0 && (hasPanels || isBareTabList(table, row));
}

/** Some name the row of labels "tab". */
function isButtonBar(table: ElementTable, row: number): boolean {
  if (!(table.hints(row) & HINT.tab) || row + 1 === table.next(row)) return false;
  const second = table.next(row + 1);
  return table.kind(row + 1) === KIND.button && second < table.next(row) && table.kind(second) === KIND.button;
}

function isTab(table: ElementTable, row: number): boolean {
  const kind = table.kind(row);
  if (kind === KIND.item && table.localLinkSize(row) > 0 && isTabList(table, table.parent(row))) return true;
  if (kind === KIND.button && isButtonBar(table, table.parent(row))) return true;
  if (isButtonBar(table, row)) return false;
  return kind === KIND.label || (table.hints(row) & HINT.tab) !== 0;
}

type Tab = [label: number, panel: number];

/** Each label that stands in a row of labels, with its panel, in the order of the panels. */
export function tabsOf(table: ElementTable, kept: Kept): Tab[] {
  const bars: number[][] = [];
  for (let row = 1, end = Number.NEGATIVE_INFINITY; row < table.length; row++) {
    if (!kept[row] || !isTab(table, row) || table.size(row) === 0) continue;
    if (table.textStart(row) > end + 1) bars.push([]);
    bars.at(-1)?.push(row);
    end = table.textEnd(row);
    row = table.next(row) - 1;
  }
  const tabs: Tab[] = [];
  for (const labels of bars) for (const tab of withPanels(table, labels)) if (kept[tab[1]]) tabs.push(tab);
  // Sorting an empty list here could have V8 leave its optimised code again on every page.
  return tabs.length < 2 ? tabs : tabs.sort(([, one], [, other]) => one - other);
}

function withPanels(table: ElementTable, labels: readonly number[]): Tab[] {
  if (labels.length < 2) return [];
  const panels = panelsAfter(table, labels.at(-1) as number, labels.length);
  if (panels.length === 0) return withOnlyPanel(table, labels);
  const places = new Map(labels.map((label, i) => [targetOf(table, label) ?? null, i]));
  const named = panels.map((panel) => places.get(idOf(table, panel) ?? '') ?? -1);
  const isNamed = !named.includes(-1) && new Set(named).size === named.length;
  return panels.map((panel, i) => [labels[isNamed ? (named[i] as number) : i] as number, panel]);
}

/** Many components write only the selected tab's panel. Labels that all name one panel are filters of it. */
function withOnlyPanel(table: ElementTable, labels: readonly number[]): Tab[] {
  const last = labels.at(-1) as number;
  const [panel] = panelsAfter(table, last, 1);
  if (panel === undefined || (targetOf(table, last) ?? null) === idOf(table, panel)) return [];
  let box = table.parent(last);
  while (table.next(box) <= panel) box = table.parent(box);
  for (let row = table.next(last); row < table.next(box); row++)
    if (row !== panel && (table.hints(row) & HINT.panel || isTab(table, row))) return [];
  const [label, another] = labels.filter((each) => SELECTED.test(table.markupHead(each, LONGEST_LABEL_MARKUP)));
  return label === undefined || label === last || another !== undefined ? [] : [[label, panel]];
}

function panelsAfter(table: ElementTable, label: number, count: number): number[] {
  const first = table.next(label);
  const mark = isBareTabList(table, table.parent(label)) ? HINT.hasId : HINT.panel;
  for (let row = first; row < Math.min(first + MOST_ROWS_BETWEEN, table.length); row++) {
    const panels: number[] = [];
    const end = table.next(table.parent(row));
    for (let each = row; each < end && panels.length <= count && table.hints(each) & mark; each = table.next(each))
      panels.push(each);
    if (panels.length === count) return panels;
  }
  // Panels with no name: the children of what follows the labels.
  const bar = table.parent(label);
  if (first === table.length || table.next(bar) !== first || table.parent(first) !== table.parent(bar)) return [];
  const children: number[] = [];
  for (let row = first + 1; row < table.next(first) && children.length <= count; row = table.next(row))
    children.push(row);
  return children.length === count && children.every((row) => table.kind(row) === KIND.block) ? children : [];
}
