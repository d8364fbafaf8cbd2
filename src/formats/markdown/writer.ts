import type { ChildNode, Element, ParentNode } from '../dom/parse.js';
import { isElement, walk } from '../dom/tree.js';
import { codeOf, fenced } from './code.js';
import {
  ancestorsOf,
  attribute,
  findAll,
  hasClass,
  headingLevel,
  isBlock,
  isCodeBlock,
  textOfNode,
} from './elements.js';
import { type Block, Flow, LINE_BREAK, listOf, quotationOf, RULE } from './flow.js';
import { PLAIN, type Style } from './inline.js';
import { type Grid, gridOfCells, gridOfTable, markdownOfGrid } from './table.js';

/** Below this, elements give their text only. It keeps the recursion well inside the stack. */
const MAX_DEPTH = 600;
/** Lists and quotations nested deeper are not indented further, since each level copies the text inside it. */
const MAX_INDENTS = 12;
/** One long address can recur in every paragraph. Past this much in a page, links are written as text. */
const MAX_URL_CHARACTERS = 32_000_000;
const STYLE_FLAGS: Record<string, keyof Style> = {
  b: 'isStrong',
  strong: 'isStrong',
  i: 'isEmphasised',
  em: 'isEmphasised',
  cite: 'isEmphasised',
  dfn: 'isEmphasised',
  var: 'isEmphasised',
  s: 'isDeleted',
  del: 'isDeleted',
  strike: 'isDeleted',
  code: 'isCode',
  kbd: 'isCode',
  samp: 'isCode',
  tt: 'isCode',
};
const LINKED_SCHEME = /^(?:https?|ftp|mailto|tel|file):/;

/**
 * Writes a tree as blocks of GitHub Flavored Markdown. It is our own because sections need the blocks and their
 * anchors, and the pure JavaScript converters would parse the pruned page again at 1 to 2.4 MB/s.
 */
export function blocksOf(root: ParentNode, baseUrl: string): Block[] {
  return new Writer(root, baseUrl).write();
}

class Writer {
  private flow = new Flow('blocks');
  private style: Style = PLAIN;
  private depth = 0;
  private indents = 0;
  private urlCharacters = 0;
  /** An id that has been passed with no text since, and so leads to whatever comes next. */
  private anchor: string | undefined;
  /** Lists and tables with headings in them arrange the page, and are written as if they were not there. */
  private readonly holdsHeading: Set<Element>;
  private readonly holdsTable: Set<Element>;

  constructor(
    private readonly root: ParentNode,
    private readonly baseUrl: string,
  ) {
    const found = findAll(root, (element) => element.tagName === 'table' || headingLevel(element) > 0);
    this.holdsHeading = ancestorsOf(found.filter(({ tagName }) => tagName !== 'table'));
    this.holdsTable = ancestorsOf(found.filter(({ tagName }) => tagName === 'table'));
  }

  write(): Block[] {
    // What selectors have picked may be inline elements, which must not run together.
    for (const node of this.root.childNodes) {
      this.writeNode(node);
      this.flow.endParagraph();
    }
    return this.flow.finish();
  }

  private writeChildren(parent: ParentNode): void {
    for (const node of parent.childNodes) this.writeNode(node);
  }

  private writeNode(node: ChildNode): void {
    if (!isElement(node)) this.writeText(textOfNode(node));
    else if (this.depth >= MAX_DEPTH) walk(node, (inner) => this.writeText(textOfNode(inner)));
    else {
      const outer = this.anchor;
      const id = anchorOf(node);
      // The id of an enclosing section is usually better chosen than that of an empty marker inside it.
      if (id && (node.childNodes.length > 0 || !outer)) this.anchor = id;
      this.depth++;
      if (isBlock(node)) this.writeBlock(node);
      else this.writeInline(node);
      this.depth--;
    }
  }

  private writeText(text: string, style = this.style): void {
    if (this.flow.line.addText(text, this.withinBudget(style))) this.anchor = undefined;
  }

  private withinBudget(style: Style): Style {
    this.urlCharacters += style.href.length;
    return this.urlCharacters > MAX_URL_CHARACTERS ? { ...style, href: '' } : style;
  }

  private writeInline(element: Element): void {
    const { tagName } = element;
    if (tagName === 'br') this.flow.breakLine();
    else if (tagName === 'img') this.writeImage(element);
    else if (tagName === 'math') this.writeFormula(element);
    else if (tagName === 'input') this.writeText(checkboxOf(element));
    else if (tagName === 'sup' && element.childNodes.some((node) => /^[\w+−-]/.test(textOfNode(node)))) {
      // Without it, 2 to the 10th would read as 210.
      this.writeText('^');
      this.writeChildren(element);
    } else this.writeStyled(element, this.styleOf(element));
  }

  private writeStyled(element: Element, style: Style): void {
    const outer = this.style;
    this.style = style;
    this.writeChildren(element);
    this.style = outer;
  }

  private styleOf(element: Element): Style {
    if (element.tagName === 'a') return { ...this.style, href: this.resolve(attribute(element, 'href')) };
    const flag = STYLE_FLAGS[element.tagName];
    return typeof flag === 'string' ? { ...this.style, [flag]: true } : this.style;
  }

  private resolve(href: string | undefined): string {
    if (href === undefined || this.urlCharacters > MAX_URL_CHARACTERS) return '';
    this.urlCharacters += this.baseUrl.length;
    const url = URL.parse(href, this.baseUrl)?.href;
    return url && LINKED_SCHEME.test(url) ? url : '';
  }

  private writeImage(image: Element): void {
    const alt = attribute(image, 'alt') ?? '';
    // A lazily loaded image has a placeholder as its src.
    const url = this.resolve(attribute(image, 'data-src') || attribute(image, 'src') || undefined);
    if (url) this.flow.line.addImage(url, alt, this.withinBudget(this.style));
    else this.writeText(alt);
  }

  private writeFormula(math: Element): void {
    const [annotation] = findAll(math, (element) => attribute(element, 'encoding') === 'application/x-tex');
    const source = annotation?.childNodes.map(textOfNode).join('') ?? attribute(math, 'alttext');
    if (source) this.writeText(source, { ...this.style, isCode: true });
    else this.writeChildren(math);
  }

  private writeBlock(element: Element): void {
    const { tagName } = element;
    if (tagName === 'td' || tagName === 'th') {
      this.writeChildren(element);
      this.flow.line.addSpace();
      return;
    }
    this.flow.endParagraph();
    if (isCodeBlock(element)) this.writeCode(element);
    // Sphinx sets signatures in a code font by style alone.
    else if (hasClass(element, 'sig')) this.writeStyled(element, { ...this.style, isCode: true });
    else if (this.flow.holds !== 'blocks' || !this.writeStructure(element)) this.writeChildren(element);
    this.flow.endParagraph();
  }

  /** Returns false for an element that Markdown has no form for. */
  private writeStructure(element: Element): boolean {
    const { tagName } = element;
    if (headingLevel(element) > 0) this.writeHeading(element);
    else if (tagName === 'hr') this.flow.add({ markdown: RULE });
    else if (this.holdsHeading.has(element) || this.indents >= MAX_INDENTS) return false;
    else if (tagName === 'blockquote') this.flow.add(quotationOf(this.nested('blocks', element.childNodes)));
    else if (tagName === 'ul' || tagName === 'ol' || tagName === 'dl' || tagName === 'menu') this.writeList(element);
    else if (this.holdsTable.has(element)) return false;
    else return this.writeGrid(element, tagName === 'table' ? gridOfTable(element) : gridOfCells(element));
    return true;
  }

  private nested(holds: Flow['holds'], nodes: ChildNode[]): Block[] {
    return this.nestedFlow(holds, nodes).finish();
  }

  private nestedFlow(holds: Flow['holds'], nodes: ChildNode[]): Flow {
    const outer = this.flow;
    const inner = new Flow(holds);
    this.flow = inner;
    this.indents++;
    for (const node of nodes) this.writeNode(node);
    this.indents--;
    this.flow = outer;
    return inner;
  }

  private writeHeading(element: Element): void {
    const level = headingLevel(element);
    const inside = findAll(element, (inner) => Boolean(anchorOf(inner)))[0];
    const anchor = anchorOf(element) ?? (inside && anchorOf(inside)) ?? this.anchor;
    const { line } = this.nestedFlow('one line', element.childNodes);
    if (line.isEmpty) return;
    const markdown = `${'#'.repeat(level)} ${line.toMarkdown().replace(/ (#+)$/, ' \\$1')}`;
    this.flow.add({ markdown, heading: { level, text: line.toPlainText(), anchor } });
  }

  private writeCode(listing: Element): void {
    const code = codeOf(listing);
    if (code === '') return;
    this.anchor = undefined;
    if (this.flow.holds === 'blocks') this.flow.add({ markdown: fenced(code, listing) });
    else {
      for (const line of code.split('\n')) {
        this.writeText(line, { ...this.style, isCode: true });
        this.flow.breakLine();
      }
    }
  }

  /** GFM has no definition lists, so each term becomes an item with its definitions under it. */
  private writeList(list: Element): void {
    const items = itemsOf(list).map((nodes) => this.nested('blocks', nodes));
    const start = Number.parseInt(attribute(list, 'start') ?? '', 10);
    const firstNumber = list.tagName === 'ol' ? (start >= 0 && start < 1e8 ? start : 1) : null;
    const filled = items.filter((blocks) => blocks.length > 0);
    this.flow.add(listOf(filled, firstNumber));
  }

  private writeGrid(table: Element, grid: Grid | null): boolean {
    if (!grid) return false;
    for (const node of table.childNodes) if (node.nodeName === 'caption') this.writeNode(node);
    const markdown = markdownOfGrid(grid, (cell) =>
      this.nested('lines', cell.childNodes)
        .map((block) => block.markdown.replaceAll(LINE_BREAK, '<br>'))
        .join('<br>'),
    );
    this.flow.add({ markdown });
    return true;
  }
}

function anchorOf(element: Element): string | undefined {
  return attribute(element, 'id') || (element.tagName === 'a' && attribute(element, 'name')) || undefined;
}

function checkboxOf(input: Element): string {
  if (attribute(input, 'type') !== 'checkbox' || input.parentNode?.nodeName !== 'li') return '';
  return attribute(input, 'checked') === undefined ? '☐ ' : '☑ ';
}

/** What follows an item without being one, such as a definition or a misplaced list, belongs to that item. */
function itemsOf(list: Element): ChildNode[][] {
  const items: ChildNode[][] = [[]];
  let previous = '';
  for (const node of list.childNodes) {
    const name = node.nodeName;
    if (name === 'li' || (list.tagName === 'dl' && (name === 'div' || (name === 'dt' && previous !== 'dt')))) {
      items.push([]);
    }
    items.at(-1)?.push(node);
    if (isElement(node)) previous = name;
  }
  return items;
}
