import { Line } from './inline.js';

export interface Heading {
  level: number;
  text: string;
  /** The id or name that leads to it, if the page has one. */
  anchor: string | undefined;
}

export interface Block {
  markdown: string;
  isParagraph?: boolean;
  isList?: boolean;
  heading?: Heading;
}

export const RULE = '***';
const LINE_BREAK = '  \n';

/** The blocks of a page, list item, quotation or cell, and the paragraph being written. */
export class Flow {
  line = new Line();
  /** Set in a list item that starts with a checkbox. */
  isTicked: boolean | undefined;
  private lines: string[] = [];
  private readonly blocks: Block[] = [];

  /** A cell holds only lines, and a heading only one. */
  constructor(readonly holds: 'blocks' | 'lines' | 'one line') {}

  get isEmpty(): boolean {
    return this.line.isEmpty && this.lines.length + this.blocks.length === 0;
  }

  /** A second break in a row ends the paragraph. */
  breakLine(): void {
    if (this.line.isEmpty) this.endParagraph();
    else this.endLine();
  }

  endParagraph(): void {
    if (!this.line.isEmpty) this.endLine();
    if (this.lines.length === 0 || this.holds === 'lines') return;
    this.blocks.push({ markdown: this.lines.join(LINE_BREAK), isParagraph: true });
    this.lines = [];
  }

  add(block: Block): void {
    this.endParagraph();
    if (block.markdown !== '') this.blocks.push(block);
  }

  finish(): Block[] {
    this.endParagraph();
    const [first] = this.blocks;
    if (first && this.isTicked !== undefined) {
      const box = this.isTicked ? '[x]' : '[ ]';
      if (first.isParagraph) first.markdown = `${box} ${first.markdown}`;
      else this.blocks.unshift({ markdown: box });
    }
    return this.blocks;
  }

  finishCell(): string {
    this.endParagraph();
    return this.lines.join('<br>');
  }

  private endLine(): void {
    if (this.holds === 'one line') {
      this.line.addSpace();
      return;
    }
    this.lines.push(this.line.toMarkdown());
    this.line = new Line();
  }
}

export function joinBlocks(blocks: Block[]): string {
  return blocks.map((block) => block.markdown).join('\n\n');
}

export function headingOf(line: Line, level: number, anchor: string | undefined): Block {
  const markdown = `${'#'.repeat(Math.min(level, 6))} ${line.toMarkdown().replace(/ (#+)$/, ' \\$1')}`;
  return { markdown, heading: { level, text: line.toPlainText(), anchor } };
}

/** Items of a single paragraph, with or without a list under it, are set without blank lines. */
export function listOf(items: Block[][], numbers: readonly number[] | null): Block {
  const isTight = items.every(
    ([, second, third]) => !third && (!second || (second.isList && /^(?:-|1\.) /.test(second.markdown))),
  );
  const gap = isTight ? '\n' : '\n\n';
  const lines = items.map((blocks, index) => {
    const marker = numbers === null ? '- ' : `${numbers[index]}. `;
    const text = blocks.map((block) => block.markdown).join(gap);
    return marker + text.replace(/\n(?!\n)/g, `\n${' '.repeat(marker.length)}`);
  });
  return { markdown: lines.join(gap), isList: true };
}

export function quotationOf(blocks: Block[]): Block {
  if (blocks.length === 0) return { markdown: '' };
  // GitHub's mark of an alert, where the site's generator did not know it.
  const lines = joinBlocks(blocks)
    .replace(/^\\\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\\\]\s*/, '[!$1]\n')
    .split('\n');
  return { markdown: lines.map((line) => (line === '' ? '>' : `> ${line}`)).join('\n') };
}
