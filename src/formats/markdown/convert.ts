import { parseDom } from '../dom/parse.js';
import { compileSelector } from '../dom/selector.js';
import { baseHrefOf, keepOnly, removeAll } from '../dom/tree.js';
import { removeUnread } from './elements.js';
import { type Block, joinBlocks, RULE } from './flow.js';
import { keepMainContent } from './main-content.js';
import type { Template } from './template.js';
import { blocksOf } from './writer.js';

export interface MarkdownOptions {
  /** The page's address, which makes links and images absolute. */
  url: string;
  /** Leave out menus, sidebars and footers. Without a template, they are told by the page's own markup. */
  mainContent: boolean;
  template?: Template | undefined;
  /** Selectors for the content. On a page where any matches, they take the place of `mainContent`. */
  keep?: readonly string[] | undefined;
  /** Selectors for what is left out in every case. */
  drop?: readonly string[] | undefined;
}

/** A page as GitHub Flavored Markdown that ends in a line feed, or empty. Throws a UsageError for a bad selector. */
export function toMarkdown(html: string, options: MarkdownOptions): string {
  const blocks = toBlocks(html, options);
  return blocks.length === 0 ? '' : `${joinBlocks(blocks)}\n`;
}

export function toBlocks(html: string, options: MarkdownOptions): Block[] {
  const document = parseDom(html, 'html');
  const baseHref = /<base[\s/]/i.test(html) && baseHrefOf(document);
  const baseUrl = (baseHref && URL.parse(baseHref, options.url)?.href) || options.url;
  const select = (selectors: readonly string[] = []) =>
    new Set(selectors.flatMap((selector) => compileSelector(selector).select(document, baseUrl)));
  const kept = select(options.keep);
  removeAll(select(options.drop));
  if (kept.size > 0) keepOnly(document, kept);
  removeUnread(document);
  if (kept.size === 0 && options.mainContent) keepMainContent(document, options.template);
  const blocks = blocksOf(document, baseUrl);
  // A rule at either end only set the content off from a frame.
  const isContent = (block: Block): boolean => block.markdown !== RULE;
  return blocks.slice(Math.max(0, blocks.findIndex(isContent)), blocks.findLastIndex(isContent) + 1);
}
