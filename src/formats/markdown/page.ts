import { type Document, type Element, parseDom } from '../dom/parse.js';
import { isElement, removeAll, walk } from '../dom/tree.js';
import { attribute, isUnread } from './elements.js';

export interface Page {
  document: Document;
  baseHref: string | undefined;
}

export function parsePage(html: string): Page {
  const document = parseDom(html, 'html');
  let baseHref: string | undefined;
  if (/<base[\s/]/i.test(html)) {
    walk(document, (node) => {
      if (isElement(node) && node.tagName === 'base') baseHref ??= attribute(node, 'href');
    });
  }
  return { document, baseHref };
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
