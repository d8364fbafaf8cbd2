// A row of tabs comes before all of its panels. In reading order, each label belongs before its own.
import { type ElementTable, isHeading, KIND, MARK } from '../../html/element-table.js';
import { HINT } from '../../html/hints.js';
import type { HtmlScan } from '../../html/scan.js';
import { holdsMark } from '../measures.js';
import { isDeclaredTab, isSelected, labelRowsOf, leadsAway, targetOf } from './labels.js';
import { barOf, isSection, onlyMarkedPanel, onlyUnmarkedPanel, panelsAfter, rowsById } from './panels.js';

/** `panel` is 0 for a label that need not move: a script has yet to make its panel, or that has the label again. */
export type Tab = readonly [label: number, panel: number];

export interface Tabs {
  /** In the order of the panels. */
  all: readonly Tab[];
  /** Labels, the wrappers of their rows, and hidden panels: none of these is frame. */
  parts: ReadonlySet<number>;
}

const MOST_LABEL_LINES = 2;
const NO_TABS: Tabs = { all: [], parts: new Set() };

class TabFinder {
  private readonly all: Tab[] = [];
  private readonly parts = new Set<number>();
  private ids: Map<string, number> | undefined;

  constructor(
    private readonly table: ElementTable,
    private readonly text: string,
  ) {}

  find(labelRows: readonly number[][]): Tabs {
    const { table, all, parts } = this;
    const panels = new Set<number>();
    for (const labels of labelRows) {
      const tabs = labels.length === 1 ? this.alone(labels[0] as number) : this.withPanels(labels);
      if (tabs.length === 0 || tabs.some(([label, panel]) => panels.has(label) || panels.has(panel))) continue;
      if (tabs.some(([label, panel]) => panel > 0 && this.wordsOf(label).split('\n').length > MOST_LABEL_LINES))
        continue;
      if (labels.length > 1 && tabs.every((tab) => this.isRepeated(tab))) {
        for (const [label] of tabs) all.push([label, 0]);
        continue;
      }
      const bar = barOf(table, labels);
      for (let row = Math.min(bar, labels[0] as number); row < table.next(bar); row++)
        if (!(table.hints(row) & HINT.control)) parts.add(row);
      for (const [label, panel] of tabs) {
        const isWritten = panel > 0 && (table.size(panel) > 0 || holdsMark(table, panel, MARK.media));
        all.push([label, isWritten ? panel : 0]);
        if (panel > 0) panels.add(panel);
        if (table.hints(panel) & HINT.hidden) parts.add(panel);
      }
    }
    return all.length === 0 ? NO_TABS : { all: all.sort(([, one], [, other]) => one - other), parts };
  }

  /** The only tab, or one of those that are written each before its panel and drawn in a row by style. */
  private alone(label: number): Tab[] {
    const { table } = this;
    const next = table.next(label);
    // The question of an accordion stays a heading.
    for (let row = label; row < next; row++) if (isHeading(table.kind(row))) return [];
    if (table.kind(label) === KIND.item) {
      const panel = leadsAway(table, label) ? 0 : onlyMarkedPanel(table, label);
      return panel > 0 && table.textStart(panel) <= table.textEnd(label) + 1 ? [[label, panel]] : [];
    }
    const isPair = table.kind(label) === KIND.button && next < table.next(table.parent(label));
    const areNamed = isPair && (table.hints(label) & table.hints(next) & HINT.tab) !== 0;
    return areNamed && table.kind(next) === KIND.block ? [[label, next]] : [];
  }

  private withPanels(labels: readonly number[]): Tab[] {
    const { table } = this;
    const [first, last] = [labels[0] as number, labels.at(-1) as number];
    const target = targetOf(table, first);
    // Labels that name one panel are filters of it, and the first stands for all that it holds.
    if (target !== undefined && target === targetOf(table, last))
      return isDeclaredTab(table, first) ? labels.slice(1).map((label) => [label, 0]) : [];
    const named = this.withNamedPanels(labels);
    if (named.length > 1) return named;
    const panels = panelsAfter(table, labels);
    if (panels.length === 0) return this.withOnlyPanel(labels);
    if (labels.some((label) => leadsAway(table, label) && !isDeclaredTab(table, label))) return [];
    return labels.map((label, i) => [label, panels[i] as number]);
  }

  /** A label that is disabled, or leads to another page, has none. */
  private withNamedPanels(labels: readonly number[]): Tab[] {
    const { table } = this;
    const end = table.next(labels.at(-1) as number);
    const byPanel = new Map<number, Tab>();
    for (const label of labels) {
      const target = targetOf(table, label);
      if (target === undefined) continue;
      this.ids ??= rowsById(table);
      const panel = this.ids.get(target) ?? 0;
      if (panel >= end && (isDeclaredTab(table, label) || !isSection(table, panel))) byPanel.set(panel, [label, panel]);
    }
    return [...byPanel.values()];
  }

  private withOnlyPanel(labels: readonly number[]): Tab[] {
    const { table } = this;
    const [selected, another] = labels.filter((label) => isSelected(table, label));
    if (selected === undefined || another !== undefined || labels.some((label) => leadsAway(table, label))) return [];
    const marked = onlyMarkedPanel(table, labels.at(-1) as number);
    if (marked > 0) return labels.map((label) => [label, label === selected ? marked : 0]);
    const unmarked = onlyUnmarkedPanel(table, labels);
    return unmarked > 0 ? [[selected, unmarked]] : [];
  }

  private wordsOf(label: number): string {
    return this.text.slice(this.table.textStart(label), this.table.textEnd(label)).trim();
  }

  /** For narrow screens, some write each label again with its panel. */
  private isRepeated([label, panel]: Tab): boolean {
    if (panel === 0) return false;
    const { table, text } = this;
    const line = `\n${this.wordsOf(label)}\n`;
    const start = table.textStart(panel);
    const isOwnLine = (at: number): boolean => at >= table.textEnd(label) && text.startsWith(line, at);
    return isOwnLine(start - 1) || isOwnLine(start - line.length);
  }
}

export function tabsOf({ elements: table, text }: Pick<HtmlScan, 'elements' | 'text'>): Tabs {
  const labelRows = labelRowsOf(table);
  return labelRows.length === 0 ? NO_TABS : new TabFinder(table, text).find(labelRows);
}

/** Whether a row that looks like a menu is one of tabs that stay on the page, with or without their panels. */
export function isTabList(table: ElementTable, row: number): boolean {
  if (table.linkSize(row) > 0) return false;
  const next = table.next(row);
  for (let inner = row + 1; inner < Math.min(next, row + 4); inner++) if (isDeclaredTab(table, inner)) return true;
  const hasPanels =
    next + 1 < table.next(table.parent(row)) && (table.hints(next) & table.hints(next + 1) & HINT.panel) !== 0;
  return hasPanels && table.localLinkSize(row) > 0;
}
