import { type Element, headingLevel, type Node } from '../tree/element.js';
import { admonitionKind, admonitionOf } from './admonitions.js';
import { type Traits, traitsOf } from './class-names.js';
import { codeOf, fenced, isLanguageLabel, isLineInCell, isListing, isNumberColumn, titleOf } from './code.js';
import { type Block, Flow, headingOf, listOf, quotationOf, RULE } from './flow.js';
import { PLAIN } from './inline.js';
import { itemsOf, numbersOf, tickOf } from './lists.js';
import { formulaOf } from './maths.js';
import {
  arrangesListings,
  type Grid,
  gridOfCells,
  gridOfTable,
  isHeadedTable,
  markdownOfGrid,
  outsideCells,
} from './table.js';
import { type PageFacts, TextWriter } from './text-writer.js';
import { isUnread } from './unread.js';

/** Lists and quotations nested deeper are not indented further, since each level copies the text inside it. */
const MAX_INDENTS = 12;

/**
 * Writes a tree as blocks of GitHub Flavored Markdown. It is our own because sections need the blocks and their
 * anchors, and the pure JavaScript converters read only 1 to 2.4 MB/s.
 */
export function blocksOf(root: Element, page: PageFacts): Block[] {
  return new Writer(page).write(root);
}

class Writer extends TextWriter {
  private indents = 0;
  /** The call-out box being written, whose heading is its title and starts no section. */
  private box: Element | undefined;

  write(root: Element): Block[] {
    this.writeNodes(root.children);
    return this.flow.finish();
  }

  protected writeElement(element: Element, next: Node | undefined): void {
    const traits = traitsOf(element);
    const id = anchorOf(element);
    // The id of an enclosing section is usually better chosen than that of an empty marker inside it.
    if (id && (element.characters > 1 || !this.anchor)) this.anchor = id;
    const formula = formulaOf(element, traits);
    if (formula) this.writeFormula(formula);
    else if (!this.isLeftOut(element, traits)) {
      if (element.isBlock) this.writeBlock(element, traits);
      else if (isLineInCell(element)) this.writeCode(element);
      else if (traits.isBadge || (traits.isSeparator && element.characters === 0))
        this.writeBadge(element, traits, next);
      else this.writeInline(element, traits, next);
    }
  }

  private isLeftOut(element: Element, traits: Traits): boolean {
    if (isUnread(element, traits) || isLanguageLabel(element, traits)) return true;
    return element.tag === 'td' && isNumberColumn(element);
  }

  private writeLabel(label: string): void {
    this.flow.endParagraph();
    this.writeText(label, { ...PLAIN, isStrong: true });
    this.flow.endParagraph();
  }

  private writeBlock(element: Element, traits: Traits): void {
    const { tag } = element;
    if (tag === 'td' || tag === 'th') {
      this.writeNodes(element.children);
      this.flow.line.addSpace();
      return;
    }
    this.flow.endParagraph();
    if (isListing(element, traits)) this.writeCode(element);
    else if (traits.isSignature) this.writeStyled(element, { ...this.style, isCode: true });
    else if (this.flow.holds !== 'blocks' || !this.writeStructure(element, traits)) this.writeNodes(element.children);
    this.flow.endParagraph();
  }

  /** Returns false for an element that Markdown has no form for. */
  private writeStructure(element: Element, traits: Traits): boolean {
    const { tag } = element;
    const mayIndent = this.indents < MAX_INDENTS;
    const kind = mayIndent && admonitionKind(element, traits);
    if (kind && (!this.box || element.characters + 200 < this.box.characters)) this.writeAdmonition(element, kind);
    else if (headingLevel(tag) > 0) this.writeHeading(element);
    else if (tag === 'hr') this.flow.add({ markdown: RULE });
    else if (mayIndent && isHeadedTable(element)) return this.writeGrid(element, gridOfTable(element));
    // Lists and tables with headings in them arrange the page, and are written as if they were not there.
    else if (element.headings > 0 || !mayIndent) return false;
    else if (tag === 'blockquote') this.flow.add(quotationOf(this.nested('blocks', element.children).finish()));
    else if (tag === 'ul' || tag === 'ol' || tag === 'dl' || tag === 'menu') this.writeList(element);
    else if (element.tables > 0 || (tag === 'table' && element.parent === this.box)) return false;
    else return this.writeGrid(element, tag === 'table' ? gridOfTable(element) : gridOfCells(element));
    return true;
  }

  private nested(holds: Flow['holds'], nodes: readonly Node[], isItem = false): Flow {
    const { flow, isInItem } = this;
    const inner = new Flow(holds);
    this.flow = inner;
    this.isInItem = isItem;
    this.indents++;
    this.writeNodes(nodes);
    this.indents--;
    this.flow = flow;
    this.isInItem = isInItem;
    return inner;
  }

  private writeAdmonition(element: Element, kind: string): void {
    const outer = this.box;
    this.box = element;
    this.flow.add(admonitionOf(kind, this.nested('blocks', element.children).finish()));
    this.box = outer;
  }

  private writeHeading(element: Element): void {
    if (this.box) {
      this.writeStyled(element, { ...this.style, isStrong: true });
      return;
    }
    const anchor = anchorOf(element) ?? anchorOf(element.find(anchorOf) ?? element) ?? this.anchor;
    const { line } = this.nested('one line', element.children);
    if (!line.isEmpty) this.flow.add(headingOf(line, headingLevel(element.tag), anchor));
  }

  private writeCode(listing: Element): void {
    const title = titleOf(listing);
    if (title) this.writeElement(title, undefined);
    const code = codeOf(listing);
    if (code === '') return;
    this.anchor = undefined;
    if (this.flow.holds === 'blocks') this.flow.add({ markdown: fenced(code, listing) });
    else {
      const keepsIndentation = this.flow.holds === 'lines' && this.style.href === '';
      for (const line of code.split('\n')) {
        if (keepsIndentation) this.flow.line.addIndentation(/^[ \t]*(?=\S)/.exec(line)?.[0] ?? '');
        this.writeText(line.trimStart(), { ...this.style, isCode: true });
        this.flow.breakLine();
      }
    }
  }

  /** GFM has no definition lists, so each term becomes an item with its definitions under it. */
  private writeList(list: Element): void {
    const entries = itemsOf(list);
    const items = entries.map((nodes) => {
      const flow = this.nested('blocks', nodes, true);
      flow.isTicked ??= tickOf(nodes[0], list);
      return flow.finish();
    });
    const isFilled = (_: unknown, at: number): boolean => (items[at] as Block[]).length > 0;
    const numbers = list.tag === 'ol' ? numbersOf(list, entries).filter(isFilled) : null;
    this.flow.add(listOf(items.filter(isFilled), numbers));
  }

  /** One below the other, each under its column's header. */
  private writeCells([header = [], ...rows]: Grid): void {
    for (const cells of rows) {
      for (const [column, cell] of cells.entries()) {
        this.writeLabel(header[column]?.text ?? '');
        this.writeNodes(cell?.children ?? []);
      }
    }
  }

  private writeGrid(table: Element, grid: Grid | null): boolean {
    if (!grid) return false;
    if (table.tag === 'table') this.writeNodes(outsideCells(table));
    if (arrangesListings(grid)) this.writeCells(grid);
    else this.flow.add({ markdown: markdownOfGrid(grid, (cell) => this.markdownOfCell(cell)) });
    return true;
  }

  /** A tick may have no other words than its name for screen readers. */
  private markdownOfCell(cell: Element): string {
    const markdown = this.nested('lines', cell.children).finishCell();
    if (markdown !== '' || cell.find(({ tag }) => tag === 'a' || tag === 'button')) return markdown;
    const isIcon = (icon: Element) => /^(?:i|span|svg)$/.test(icon.tag) && icon.attribute('aria-label') !== undefined;
    const name = cell.find(isIcon)?.attribute('aria-label');
    return name ? this.nested('lines', [name]).finishCell() : '';
  }
}

function anchorOf(element: Element): string | undefined {
  return element.attribute('id') || (element.tag === 'a' && element.attribute('name')) || undefined;
}
