import type { Element, ParentNode } from './parse.js';
import { dataOf, innerMarkupOf, outerMarkupOf, ownTextOf, textOf } from './text.js';
import { attributeOf, attributeReader, hasTag, isElement, placeOf, walk } from './tree.js';

export interface Extract {
  /** An empty string when the element has no such value. `baseUrl` serves `attr(abs:name)`. */
  read(element: Element, baseUrl?: string): string;
  /** The attribute that `attr(name)` reads, in lower case. */
  attribute?: string;
}

const READERS = new Map<string, (element: Element) => string | undefined>([
  ['text', textOf],
  ['owntext', ownTextOf],
  ['html', innerMarkupOf],
  ['outerhtml', outerMarkupOf],
  ['data', dataOf],
  ['id', (element) => attributeOf(element, 'id')],
  ['tagname', (element) => element.tagName],
  ['val', (element) => (hasTag(element, 'textarea') ? textOf(element) : attributeOf(element, 'value'))],
  ['classname', (element) => attributeOf(element, 'class')?.trim()],
  ['cssselector', uniqueSelectorOf],
]);

/** Compiles a keyword such as `ownText` or `attr(href)`, in any case. An unknown one warns and acts as `text`. */
export function compileExtract(keyword = 'text', warn?: (message: string) => void): Extract {
  const key = keyword.trim().toLowerCase() || 'text';
  const name = /^attr\s*\(\s*(["']?)([^\s"']+)\1\s*\)$/.exec(key)?.[2];
  if (name) {
    const read = attributeReader(name);
    return { read: (element, baseUrl) => read(element, baseUrl) ?? '', attribute: name.replace(/^abs:/, '') };
  }
  if (!READERS.has(key)) warn?.(`Unknown extract keyword "${keyword}"; taking the text instead`);
  const read = READERS.get(key) ?? textOf;
  return { read: (element) => read(element) ?? '' };
}

function uniqueSelectorOf(element: Element): string {
  const path: Element[] = [];
  let root: ParentNode = element;
  for (let node: ParentNode | null = element; node; node = isElement(node) ? node.parentNode : null) {
    if (isElement(node)) path.push(node);
    root = node;
  }
  const idCounts = idCountsOf(root);
  const steps: string[] = [];
  for (const node of path) {
    const id = attributeOf(node, 'id');
    if (id && idCounts.get(id) === 1) return [`#${escaped(id)}`, ...steps].join(' > ');
    const classes = (attributeOf(node, 'class')?.match(/\S+/g) ?? []).map((name) => `.${escaped(name)}`);
    const { index, countOfType } = placeOf(node);
    const position = countOfType > 1 ? `:nth-child(${index + 1})` : '';
    const anchor = node === path.at(-1) && !hasTag(node, 'html') ? ':root' : '';
    steps.unshift(escaped(node.tagName).replace(/(?<=.)\\:(?=.)/, '|') + classes.join('') + position + anchor);
  }
  return steps.join(' > ');
}

const idCountsByRoot = new WeakMap<ParentNode, Map<string, number>>();

function idCountsOf(root: ParentNode): Map<string, number> {
  const known = idCountsByRoot.get(root);
  if (known) return known;
  const counts = new Map<string, number>();
  walk(root, (node) => {
    const id = isElement(node) && attributeOf(node, 'id');
    if (id) counts.set(id, (counts.get(id) ?? 0) + 1);
  });
  idCountsByRoot.set(root, counts);
  return counts;
}

function escaped(name: string): string {
  return name.replace(/[^\w\u0080-\uffff-]/g, '\\$&');
}
