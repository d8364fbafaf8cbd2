// A row of tabs comes before all of its panels. In reading order, each label belongs before its own.
import { type Element, isElement } from '../tree/element.js';
import { type Traits, traitsOf } from './class-names.js';

/** How far out from the row of tabs its panels may lie. */
const MAX_WRAPPERS = 4;
/** Elements that the searches of one page may look at. Past that, labels stay where they stand. */
const MAX_STEPS = 2_000_000;
const LONGEST_LABEL = 60;

const isPanel = (element: Element): boolean => element.attribute('role') === 'tabpanel' || traitsOf(element).isTabPanel;

function targetOf(tab: Element): string | undefined {
  const pointer = tab.attribute('data-bs-target') ?? tab.attribute('data-target') ?? tab.attribute('href');
  return tab.attribute('aria-controls') ?? (pointer?.startsWith('#') ? pointer.slice(1) : undefined);
}

const isSelected = (tab: Element): boolean => tab.attribute('aria-selected') === 'true' || traitsOf(tab).isSelected;

/** Its children, if each is named as a label. Some name their panels so, but those hold more. */
function namedLabels(row: Element): Element[] {
  const first = row.children.find(isElement);
  const labels = first && traitsOf(first).isTab ? row.elements : [];
  const isLabel = (label: Element): boolean =>
    traitsOf(label).isTab && label.headings === 0 && label.text.trim().length <= LONGEST_LABEL && !leadsAway(label);
  return labels.length > 1 && labels.every(isLabel) ? labels : [];
}

function leadsAway(label: Element): boolean {
  const isLink = (element: Element): boolean => /^(?!#|javascript:)./.test(element.attribute('href') ?? '');
  return isLink(label) || label.find(isLink) !== undefined;
}

/** jQuery UI names only the wrapper. */
export const isTabList = (element: Element, traits: Traits): boolean =>
  traits.isTabList ||
  namedLabels(element).length > 0 ||
  (element.className === 'tab' && element.elements.filter(({ tag }) => tag === 'button').length > 1) ||
  element.attribute('role') === 'tablist' ||
  (element.tag === 'ul' && element.parent?.attribute('id')?.endsWith('tabs') === true);

export class Tabs {
  private readonly labels = new Map<Element, string>();
  private steps = 0;

  labelOf(panel: Element): string | undefined {
    return this.labels.size === 0 ? undefined : this.labels.get(panel);
  }

  /** Returns whether the row's labels now stand before their panels, so that the row itself can go. */
  take(row: Element): boolean {
    if (this.steps > MAX_STEPS || row.listings + row.tables > 0) return false;
    const tabs = labelsIn(row);
    // Accordions are also written as tab lists, with their panels inside.
    if (tabs.length === 0 || row.find(isPanel) || lettersOf([row]) > lettersOf(tabs) + 40) return false;
    let inner = row;
    for (let count = 0; inner.parent && count < MAX_WRAPPERS; count++, inner = inner.parent) {
      const panels = this.panelsAfter(inner, tabs, count === 0);
      if (!panels.some(Boolean)) continue;
      for (const [at, panel] of panels.entries()) {
        if (panel && !this.labels.has(panel)) this.labels.set(panel, tabs[at]?.text ?? '');
      }
      return true;
    }
    return false;
  }

  /** The panel of each tab: the one that it names, or else the one in its place. */
  private panelsAfter(inner: Element, tabs: Element[], isRow: boolean): (Element | undefined)[] {
    const siblings = inner.parent?.elements ?? [];
    const following = siblings.slice(siblings.indexOf(inner) + 1);
    const targets = new Set(tabs.map(targetOf).filter(Boolean));
    const isWanted = (element: Element): boolean => {
      this.steps++;
      return isPanel(element) || targets.has(element.attribute('id'));
    };
    this.steps += siblings.length;
    const found: Element[] = [];
    for (const sibling of following) {
      if (found.length >= tabs.length || sibling.attribute('role') === 'tablist') break;
      if (isWanted(sibling)) found.push(sibling);
      else sibling.outermost(isWanted, found);
    }
    const byId = new Map(found.map((panel) => [panel.attribute('id') ?? null, panel]));
    const byLabel = new Map(found.map((panel) => [panel.attribute('aria-labelledby') ?? null, panel]));
    const named = tabs.map((tab) => byId.get(targetOf(tab) ?? '') ?? byLabel.get(tab.attribute('id') ?? ''));
    if (named.some(Boolean)) return named;
    if (found.length >= tabs.length) return found.slice(0, tabs.length);
    if (found.length === 1) return selectedWith(tabs, found[0]);
    if (tabs.some(({ tag }) => tag === 'a')) return [];
    const unmarked = [following[0]?.elements ?? [], following].find(({ length }) => length === tabs.length);
    if (unmarked) return isRow ? unmarked : [];
    const [box] = following;
    const isOnly = found.length === 0 && siblings.length === 2 && box?.tag === 'div' && !wrapsBoxes(box, tabs.length);
    return isOnly ? selectedWith(tabs, box) : [];
  }
}

/** Whether its wrappers come down to so many `div` elements, which may be a panel for each label. */
function wrapsBoxes(outer: Element, count: number): boolean {
  let { elements } = outer;
  for (let depth = 0; elements.length === 1 && depth < MAX_WRAPPERS; depth++) elements = elements[0]?.elements ?? [];
  return elements.length === count && elements.every(({ tag }) => tag === 'div');
}

function labelsIn(row: Element): Element[] {
  const marked = row.outermost((element) => element.attribute('role') === 'tab');
  if (marked.length > 0) return marked;
  const controls = row.outermost(({ tag }) => /^(?:label|button|a)$/.test(tag));
  return controls.length > 0 ? controls : namedLabels(row);
}

/** Many components write only the selected tab's panel. */
function selectedWith(tabs: Element[], panel: Element | undefined): (Element | undefined)[] {
  return tabs.filter(isSelected).length === 1 ? tabs.map((tab) => (isSelected(tab) ? panel : undefined)) : [];
}

function lettersOf(elements: Element[]): number {
  return elements.reduce((sum, { text }) => sum + text.replace(/\s/g, '').length, 0);
}
