import type { ChildNode, Element, ParentNode } from './parse.js';

/** Where an element stands among its element siblings, counted from 0. */
export interface Place {
  index: number;
  count: number;
  indexOfType: number;
  countOfType: number;
}

export function isElement(node: ChildNode | ParentNode): node is Element {
  return 'tagName' in node;
}

/** Visits the descendants in document order, without recursion. `enter` returns false to skip a node's children. */
export function walk(root: ParentNode, enter: (node: ChildNode) => unknown, leave?: (element: Element) => void): void {
  const path = [{ parent: root, next: 0 }];
  for (let step = path.at(-1); step; step = path.at(-1)) {
    const node = step.parent.childNodes[step.next++];
    if (!node) {
      path.pop();
      if (path.length > 0) leave?.(step.parent as Element);
    } else if (enter(node) !== false && isElement(node)) {
      path.push({ parent: node, next: 0 });
    }
  }
}

/** The name as written: parse5 keeps the prefix of `xlink:href` apart. */
export function attributeName({ prefix, name }: Element['attrs'][number]): string {
  return prefix ? `${prefix}:${name}` : name;
}

/** Names ignore case. */
export function attributeOf(element: Element, lowerCaseName: string): string | undefined {
  for (const attribute of element.attrs) {
    const name = attributeName(attribute);
    if (name.length === lowerCaseName.length && name.toLowerCase() === lowerCaseName) return attribute.value;
  }
  return undefined;
}

/** Reads an attribute. After jsoup's prefix `abs:`, its value is resolved, and absent if that fails. */
export function attributeReader(name: string): (element: Element, baseUrl?: string) => string | undefined {
  const key = name.toLowerCase();
  if (!key.startsWith('abs:')) return (element) => attributeOf(element, key);
  return (element, baseUrl) => {
    const value = attributeOf(element, key.slice('abs:'.length));
    return value === undefined ? undefined : URL.parse(value, baseUrl)?.href;
  };
}

export function hasTag(element: Element, lowerCaseName: string): boolean {
  return element.tagName.length === lowerCaseName.length && element.tagName.toLowerCase() === lowerCaseName;
}

/** The `href` of the first `<base>` that has one. */
export function baseHrefOf(root: ParentNode): string | undefined {
  let href: string | undefined;
  walk(root, (node) => {
    if (isElement(node) && hasTag(node, 'base')) href ??= attributeOf(node, 'href');
    return href === undefined;
  });
  return href;
}

/** Keyed by the list of children, so that replacing the list drops what is known of it. */
const placesBySiblings = new WeakMap<ChildNode[], Map<Element, Place>>();

export function placeOf(element: Element): Place {
  const siblings = element.parentNode?.childNodes ?? [element];
  const places = placesBySiblings.get(siblings) ?? placesOf(siblings.filter(isElement));
  placesBySiblings.set(siblings, places);
  return places.get(element) as Place;
}

function placesOf(elements: Element[]): Map<Element, Place> {
  const places = new Map<Element, Place>();
  const counts = new Map<string, number>();
  for (const element of elements) {
    const type = element.tagName.toLowerCase();
    const indexOfType = counts.get(type) ?? 0;
    counts.set(type, indexOfType + 1);
    places.set(element, { index: places.size, count: elements.length, indexOfType, countOfType: 0 });
  }
  for (const [element, place] of places) place.countOfType = counts.get(element.tagName.toLowerCase()) ?? 0;
  return places;
}

/** Makes the outermost of these elements the only children of the root. */
export function keepOnly(root: ParentNode, elements: ReadonlySet<ChildNode>): void {
  const kept: ChildNode[] = [];
  walk(root, (node) => {
    if (elements.has(node)) kept.push(node);
    return !elements.has(node);
  });
  for (const node of kept) node.parentNode = root;
  root.childNodes = kept;
}

export function removeAll(elements: ReadonlySet<ChildNode>): void {
  for (const parent of new Set(Array.from(elements, (element) => element.parentNode))) {
    if (!parent) continue;
    parent.childNodes = parent.childNodes.filter((node) => !elements.has(node));
    if ('content' in parent) parent.content.childNodes = parent.childNodes;
  }
}
