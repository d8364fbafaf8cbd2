import type { ChildNode, Document, Element, ParentNode } from '../dom/parse.js';
import { isElement, removeAll, walk } from '../dom/tree.js';

const BLOCK_TAG =
  /^(?:address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|dir|div|fieldset|figcaption|figure|footer|form|h[1-6r]|header|hgroup|legend|li|listing|main|menu|nav|[ou]l|p|plaintext|pre|search|section|summary|table|tbody|t[dhr]|tfoot|thead|xmp)$/;
const UNREAD_TAG = /^(?:head|title|script|style|svg|iframe|noembed|noframes|select|datalist|textarea|audio|video|rp)$/;
const LINE_NUMBERS = /(?:^|\s)(?:linenos?|line-numbers-rows|lnt|gutter)(?:\s|$)/;

/** An attribute of an HTML element, whose names the parser has put in lower case. */
export function attribute(element: Element, name: string): string | undefined {
  for (const each of element.attrs) if (each.name === name) return each.value;
  return undefined;
}

export function hasClass(element: Element, name: string): boolean {
  const classes = attribute(element, 'class');
  return classes?.includes(name) === true && classes.split(/\s+/).includes(name);
}

export function isBlock(element: Element): boolean {
  return BLOCK_TAG.test(element.tagName);
}

/** 1 to 6, or 0 for what is no heading. */
export function headingLevel({ tagName }: Element): number {
  return tagName.length === 2 && tagName[0] === 'h' ? Number(tagName[1]) || 0 : 0;
}

/** Doxygen writes its listings as a `div` of lines. */
export function isCodeBlock(element: Element): boolean {
  const { tagName } = element;
  if (tagName === 'div') return hasClass(element, 'fragment') && childElements(element).some(isCodeLine);
  return tagName === 'pre' || tagName === 'xmp' || tagName === 'listing' || tagName === 'plaintext';
}

/** Code, controls and decoration: what a reader of the page does not read. */
function isUnread(element: Element): boolean {
  const { tagName, parentNode } = element;
  if (UNREAD_TAG.test(tagName)) return true;
  if (tagName === 'template') return attribute(element, 'shadowrootmode') === undefined;
  // The button of an accordion is its heading.
  if (tagName === 'button') return !(parentNode && isElement(parentNode) && headingLevel(parentNode) > 0);
  if (element.attrs.length === 0) return false;
  if (tagName === 'a' && isPermalink(element)) return true;
  if (attribute(element, 'aria-hidden') === 'true' && !isBlock(element)) return true;
  return tagName !== 'pre' && tagName !== 'code' && LINE_NUMBERS.test(attribute(element, 'class') ?? '');
}

/** Takes out scripts, controls and decoration. A permalink leaves its target behind, for deep links. */
export function removeUnread(document: Document): void {
  const unread = new Set<Element>();
  walk(document, (node) => {
    if (!isElement(node) || !isUnread(node)) return true;
    if (node.tagName === 'a') node.childNodes = [];
    else unread.add(node);
    return false;
  });
  removeAll(unread);
}

export function childElements(parent: ParentNode): Element[] {
  return parent.childNodes.filter(isElement);
}

export function textOfNode(node: ChildNode): string {
  return 'value' in node ? node.value : '';
}

export function findAll(root: ParentNode, test: (element: Element) => boolean): Element[] {
  const found: Element[] = [];
  walk(root, (node) => {
    if (isElement(node) && test(node)) found.push(node);
  });
  return found;
}

/** The elements that have one of these somewhere inside them. */
export function ancestorsOf(elements: Element[]): Set<Element> {
  const ancestors = new Set<Element>();
  for (const element of elements) {
    let parent = element.parentNode;
    for (; parent && isElement(parent) && !ancestors.has(parent); parent = parent.parentNode) ancestors.add(parent);
  }
  return ancestors;
}

function isCodeLine(element: Element): boolean {
  return hasClass(element, 'line');
}

function isPermalink(link: Element): boolean {
  if (!attribute(link, 'href')?.includes('#')) return false;
  const [only, second] = link.childNodes;
  if (!only || second) return false;
  const text = textOfNode(only).trim();
  return /^[¶§#🔗◆⚓\u200b]$/u.test(text) || (text === 'Permalink' && link.attrs.length > 1);
}
