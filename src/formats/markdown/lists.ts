import { type Element, isElement, type Node } from '../tree/element.js';

/** What follows an item without being one, such as a definition or a misplaced list, belongs to that item. */
export function itemsOf(list: Element): Node[][] {
  const items: Node[][] = [[]];
  let previous = '';
  for (const node of list.children) {
    const tag = isElement(node) ? node.tag : '';
    if (tag === 'li' || (list.tag === 'dl' && (tag === 'div' || (tag === 'dt' && previous !== 'dt')))) items.push([]);
    items.at(-1)?.push(node);
    previous = tag || previous;
  }
  return items;
}

/** As a browser counts them (HTML, "ordinal value"). Markdown has no negative ones. */
export function numbersOf(list: Element, entries: readonly Node[][]): number[] {
  const stated = (element: Node | undefined, name: string): number | undefined => {
    const number = Number.parseInt((isElement(element) && element.attribute(name)) || '', 10);
    return number >= 0 && number < 1e8 ? number : undefined;
  };
  const isItem = (node: Node | undefined): boolean => isElement(node) && node.tag === 'li';
  const step = list.attribute('reversed') === undefined ? 1 : -1;
  let next = stated(list, 'start') ?? (step > 0 ? 1 : list.elements.filter(isItem).length);
  return entries.map(([item]) => {
    const number = stated(item, 'value') ?? Math.max(0, next);
    if (isItem(item)) next = number + step;
    return number;
  });
}

/** Confluence and rich-text editors have no checkbox, and mark the item itself. */
export function tickOf(item: Node | undefined, list: Element): boolean | undefined {
  if (!isElement(item)) return undefined;
  const stated = item.attribute('data-checked');
  if (stated !== undefined) return stated === 'true';
  return list.hasClass('inline-task-list') ? item.hasClass('checked') : undefined;
}
