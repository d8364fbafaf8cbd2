// Inline elements with nothing between them, which only style sets apart.
import { areTwoWords } from '../html/wording.js';
import { type Element, isElement, type Node } from '../tree/element.js';

/** These may be any part of a word. */
const JOINING_TAGS = new Set('sup sub rt rp code kbd samp tt var'.split(' '));

/** The text at one end of an element, the target of the link that it is in, and whether it is in a `time`. */
function edgeOf(element: Element, end: 0 | -1): { text: string; href: string | undefined; isTime: boolean } {
  let isTime = false;
  let href: string | undefined;
  let node: Node | undefined = element;
  for (; isElement(node) && !node.isBlock; node = node.children.at(end)) {
    if (JOINING_TAGS.has(node.tag)) break;
    if (node.tag === 'a') href = node.attribute('href');
    isTime ||= node.tag === 'time';
  }
  return { text: typeof node === 'string' ? node : '', href, isTime };
}

/** `written` is the last character of `first`, as it was written. */
export function standApart(written: string, first: Element, second: Element): boolean {
  if (written <= ' ') return false;
  const [before, after] = [edgeOf(first, -1), edgeOf(second, 0)];
  const areDifferentLinks = before.href !== undefined && after.href !== undefined && before.href !== after.href;
  const isByTime = first.tag === 'time' || after.isTime;
  return before.text !== '' && areTwoWords(written, after.text, areDifferentLinks || isByTime);
}
