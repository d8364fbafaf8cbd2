import type { Element } from '../dom/parse.js';
import { isElement, walk } from '../dom/tree.js';
import { attribute, childElements, hasClass, isBlock, textOfNode } from './elements.js';
import { fenceFor, withoutInvisible } from './inline.js';

const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|sourceCode\s+|brush:\s?)([\w+#-]+)/;
const NO_LANGUAGE = /^(?:default|none|text|plain(?:text)?|sourcecode)$/;

/** The text of a listing, with its white space. */
export function codeOf(listing: Element): string {
  const isMadeOfLines = listing.tagName === 'div';
  let code = '';
  let isAtLineStart = true;
  const add = (text: string): void => {
    code += text;
    if (text !== '') isAtLineStart = text.endsWith('\n');
  };
  walk(
    listing,
    (node) => {
      const isBetweenLines = isMadeOfLines && node.parentNode === listing;
      if (isBetweenLines && !(isElement(node) && hasClass(node, 'line'))) return false;
      add(isElement(node) && node.tagName === 'br' ? '\n' : textOfNode(node));
      return true;
    },
    (element) => add(isBlock(element) && (isMadeOfLines || !isAtLineStart) ? '\n' : ''),
  );
  const lines = withoutInvisible(code).replaceAll('\u00a0', ' ').replace(/\r\n?/g, '\n').trimEnd();
  return lines.slice(lines.lastIndexOf('\n', lines.search(/\S/)) + 1);
}

export function fenced(code: string, listing: Element): string {
  const fence = fenceFor(code, 3);
  return `${fence}${languageOf(listing)}\n${code}\n${fence}`;
}

/** Highlighters name the language on the `code` element, the `pre`, or a wrapper or two further out. */
function languageOf(listing: Element): string {
  const parent = listing.parentNode && isElement(listing.parentNode) ? listing.parentNode : undefined;
  for (const element of [childElements(listing)[0], listing, parent, parent?.parentNode]) {
    if (!element || !isElement(element)) continue;
    const named = attribute(element, 'data-language') ?? attribute(element, 'data-lang');
    const language = (named ?? attribute(element, 'class')?.match(LANGUAGE_CLASS)?.[1])?.toLowerCase();
    if (language && /^[\w+#-]{1,30}$/.test(language) && !NO_LANGUAGE.test(language)) return language;
  }
  return '';
}
