import { type ElementTable, KIND, MARK } from '../html/element-table.js';
import { HINT, isSelected } from '../html/hints.js';
import type { Kept } from './spans.js';

/** The panels start within this many rows of the last label. */
const MOST_ROWS_BETWEEN = 8;
const TARGET = /\s(?:aria-controls=["']?|(?:href|data-(?:bs-)?target)=["']?#)([^\s"'>]+)/;
const SELECTED = /^<[^>]*\saria-selected=["']?true/;
const CLASSES = /^<[^>]*?\sclass=(?:"([^"]*)|'([^']*)|([^\s>]*))/;
const LONGEST_LABEL_MARKUP = 600;
/** Some name a panel as others name a label. */
const LONGEST_LABEL = 200;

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

/** Some name the row of labels as they name each label. */
function isBar(table: ElementTable, row: number): boolean {
  if (!(table.hints(row) & HINT.tab) || row + 1 === table.next(row)) return false;
  const isLabel = (inner: number): boolean =>
    table.kind(inner) === KIND.button || (table.hints(inner) & HINT.tab) !== 0;
  const second = table.next(row + 1);
  return isLabel(row + 1) && second < table.next(row) && isLabel(second);
}

function isTab(table: ElementTable, row: number): boolean {
  const kind = table.kind(row);
  if (kind === KIND.item && table.localLinkSize(row) > 0 && isTabList(table, table.parent(row))) return true;
  if (kind === KIND.button && isBar(table, table.parent(row))) return true;
  return table.hints(row) & HINT.tab ? table.size(row) <= LONGEST_LABEL && !isBar(table, row) : kind === KIND.label;
}

/** A label's row, and where its panel starts in the page's text. */
type Tab = [label: number, panelStart: number];

/** Each label that stands in a row of labels, with its panel, in the order of the panels. */
export function tabsOf(table: ElementTable, kept: Kept): Tab[] {
  const bars: number[][] = [];
  for (let row = 1, end = Number.NEGATIVE_INFINITY; row < table.length; row++) {
    const kind = table.kind(row);
    const mayBeTab = kind === KIND.item || kind === KIND.button || kind === KIND.label || table.hints(row) & HINT.tab;
    if (!mayBeTab || !kept[row] || !isTab(table, row) || table.size(row) === 0) continue;
    if (table.textStart(row) > end + 1) bars.push([]);
    bars.at(-1)?.push(row);
    end = table.textEnd(row);
    row = table.next(row) - 1;
  }
  const tabs: Tab[] = [];
  for (const labels of bars) if (labels.length > 1) for (const tab of withPanels(table, labels, kept)) tabs.push(tab);
  // Sorting an empty list here could have V8 leave its optimised code again on every page.
  return tabs.length < 2 ? tabs : tabs.sort(([, one], [, other]) => one - other);
}

function withPanels(table: ElementTable, labels: readonly number[], kept: Kept): Tab[] {
  const panels = panelsAfter(table, labels.at(-1) as number, labels.length);
  if (panels.length === 0) return withOnlyPanel(table, labels, kept);
  const places = new Map(labels.map((label, i) => [targetOf(table, label) ?? null, i]));
  const named = panels.map((panel) => places.get(idOf(table, panel) ?? '') ?? -1);
  const isNamed = !named.includes(-1) && new Set(named).size === named.length;
  return panels
    .map((panel, i): Tab => [labels[isNamed ? (named[i] as number) : i] as number, table.textStart(panel)])
    .filter((_, i) => kept[panels[i] as number]);
}

/** Many components write only the selected tab's panel. One that has no name starts where the labels end. */
function withOnlyPanel(table: ElementTable, labels: readonly number[], kept: Kept): Tab[] {
  const last = labels.at(-1) as number;
  const [panel] = panelsAfter(table, last, 1);
  const isOnly =
    panel === undefined
      ? labels.every((label) => table.hints(label) & HINT.tab && table.linkSize(label) === 0)
      : kept[panel] && isOnlyPanel(table, last, panel);
  const [label, another] = isOnly ? labels.filter((each) => isSelectedLabel(table, each)) : [];
  if (label === undefined || label === last || another !== undefined) return [];
  return [[label, panel === undefined ? table.textEnd(last) : table.textStart(panel)]];
}

/** Labels that all name one panel are filters of it. */
function isOnlyPanel(table: ElementTable, lastLabel: number, panel: number): boolean {
  if ((targetOf(table, lastLabel) ?? null) === idOf(table, panel)) return false;
  let box = table.parent(lastLabel);
  while (table.next(box) <= panel) box = table.parent(box);
  for (let row = table.next(lastLabel); row < table.next(box); row++)
    if (row !== panel && (table.hints(row) & HINT.panel || isTab(table, row))) return false;
  return true;
}

function isSelectedLabel(table: ElementTable, label: number): boolean {
  const markup = table.markupHead(label, LONGEST_LABEL_MARKUP);
  return SELECTED.test(markup) || isSelected(CLASSES.exec(markup)?.slice(1).join('') ?? '');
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
