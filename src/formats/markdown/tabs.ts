// A row of tabs comes before all of its panels. In reading order, each label belongs before its own.
import type { Element } from '../tree/element.js';
import { type Traits, traitsOf } from './class-names.js';

/** How far out from the row of tabs its panels may lie. */
const MAX_WRAPPERS = 4;
/** Elements that the searches of one page may look at. Past that, labels stay where they stand. */
const MAX_STEPS = 2_000_000;

const isPanel = (element: Element): boolean => element.attribute('role') === 'tabpanel' || traitsOf(element).isTabPanel;

function targetOf(tab: Element): string | undefined {
  const pointer = tab.attribute('data-bs-target') ?? tab.attribute('data-target') ?? tab.attribute('href');
  return tab.attribute('aria-controls') ?? (pointer?.startsWith('#') ? pointer.slice(1) : undefined);
}

/** jQuery UI names only the wrapper. */
export const isTabList = (element: Element, traits: Traits): boolean =>
  traits.isTabList ||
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
    const marked = row.outermost((element) => element.attribute('role') === 'tab');
    const tabs = marked.length > 0 ? marked : row.outermost(({ tag }) => /^(?:label|button|a)$/.test(tag));
    // Accordions are also written as tab lists, with their panels inside.
    if (tabs.length === 0 || row.find(isPanel) || lettersOf([row]) > lettersOf(tabs) + 40) return false;
    let inner = row;
    for (let count = 0; inner.parent && count < MAX_WRAPPERS; count++, inner = inner.parent) {
      const panels = this.panelsAfter(inner, tabs, count === 0 && tabs.every((tab) => tab.tag !== 'a'));
      if (!panels.some(Boolean)) continue;
      for (const [at, panel] of panels.entries()) {
        if (panel && !this.labels.has(panel)) this.labels.set(panel, tabs[at]?.text ?? '');
      }
      return true;
    }
    return false;
  }

  /** The panel of each tab: the one that it names, or else the one in its place. */
  private panelsAfter(inner: Element, tabs: Element[], mayBeUnmarked: boolean): (Element | undefined)[] {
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
    if (found.length === 1)
      return tabs.map((tab) => (tab.attribute('aria-selected') === 'true' ? found[0] : undefined));
    const unmarked = [following[0]?.elements ?? [], following].find(({ length }) => length === tabs.length);
    return mayBeUnmarked && unmarked ? unmarked : [];
  }
}

function lettersOf(elements: Element[]): number {
  return elements.reduce((sum, { text }) => sum + text.replace(/\s/g, '').length, 0);
}
