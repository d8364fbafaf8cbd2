// Word and PowerPoint, and the drawings and comments of Excel, all keep text as runs (r, t) in paragraphs (p).
import type { ContentBuilder } from './content.js';
import { Formula } from './ooxml-math.js';
import type { Part } from './ooxml-package.js';
import { isRaisedBy, type Position, positionOf } from './raised-text.js';
import { type Attributes, countOf, type PartVisitor, prefixed, visitPart } from './xml-part.js';

/** A second rendering of the same content, moved text, former styles, tab stops, phonetic guides and slide numbers. */
const SKIPPED = new Set(
  'Fallback moveFrom tabs tabLst rPh rt fld pPrChange rPrChange tcPrChange trPrChange'.split(' '),
);
const BREAKS = new Map([
  ['tab', ' '],
  ['ptab', ' '],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
  ['txbxContent', '\n'],
]);

/** By the ids of Word's styles. */
export interface Styles {
  /** Without these the part has no headings, as a note or a footer has not. */
  levels?: ReadonlyMap<string | undefined, number>;
  positions?: ReadonlyMap<string | undefined, Position>;
}

export function readRuns(part: Part, content: ContentBuilder, styles: Styles = {}): void {
  visitPart(part.archive, part.path, new RunReader(part, content, styles));
}

/** A built-in style's id is in the writer's language, and its name in English. */
export function readStyles(document: Part): Required<Styles> {
  const levels = new Map<string | undefined, number>();
  const positions = new Map<string | undefined, Position>();
  let id: string | undefined;
  for (const { archive, path } of document.related('styles')) {
    visitPart(archive, path, {
      open(name, attributes) {
        const value = prefixed(attributes, 'val');
        if (name === 'style') id = prefixed(attributes, 'styleId');
        else if (name === 'name' && /^heading \d$/i.test(value ?? '')) levels.set(id, Number(value?.at(-1)));
        else if (name === 'basedOn' && levels.has(value) && !levels.has(id)) levels.set(id, levels.get(value) ?? 0);
        else if (name === 'outlineLvl' && id) levels.set(id, Number(value) + 1);
        else if (name === 'vertAlign' && id) positions.set(id, positionOf(value));
        if (name === 'basedOn') positions.set(id, positions.get(value) ?? 'baseline');
        return undefined;
      },
    });
  }
  return { levels, positions };
}

class RunReader implements PartVisitor {
  readonly skipped = SKIPPED;
  /** Word's complex fields, which nest and span runs. */
  private readonly fields: { instruction: string; mark: number }[] = [];
  private runLink: string | undefined;
  private position: Position = 'baseline';
  /** The columns that Word's present cell covers. PowerPoint writes the covered cells out. */
  private cell = { span: 1 };
  private formula: Formula | undefined;

  constructor(
    private readonly part: Part,
    private readonly content: ContentBuilder,
    private readonly styles: Styles,
  ) {}

  text(text: string, parent: string): void {
    const field = this.fields.at(-1);
    if (this.formula) this.formula.text(text, parent);
    else if (parent === 't' || parent === 'text') this.content.write(text, this.position);
    else if (parent === 'instrText' && field) field.instruction += text;
  }

  open(name: string, attributes: Attributes, parent: string): (() => void) | undefined {
    const { content, part } = this;
    if (this.formula) return this.formula.open(name, attributes);
    const { levels } = this.styles;
    const mark = content.mark();
    switch (name) {
      case 'p':
      case 'text':
        this.position = 'baseline';
        return () => content.flow.endParagraph();
      case 'r':
        this.runLink = undefined;
        this.position = 'baseline';
        return () => this.runLink && content.linkSince(this.runLink, mark);
      case 'oMath':
        return this.openFormula(parent === 'oMathPara');
      case 'hyperlink':
        return () => content.linkSince(part.hyperlink(prefixed(attributes, 'id')), mark);
      case 'fldSimple':
        return () => content.linkSince(fieldTarget(prefixed(attributes, 'instr')), mark);
      case 'hlinkClick':
        // Slides have no footnotes, so a mark is raised text that leads to another slide.
        if (this.position === 'superscript' && attributes.action?.includes('hlinksldjump')) this.position = 'note';
        if (parent === 'rPr') this.runLink = part.hyperlink(prefixed(attributes, 'id'));
        else content.link(part.hyperlink(prefixed(attributes, 'id')));
        break;
      case 'pStyle':
        content.heading(levels?.get(prefixed(attributes, 'val')) ?? 0);
        break;
      case 'outlineLvl':
        if (levels) content.heading(Number(prefixed(attributes, 'val')) + 1);
        break;
      case 'ph':
        if (levels && (attributes.type === 'title' || attributes.type === 'ctrTitle')) content.heading(1);
        break;
      case 'fldChar':
        this.fieldMark(prefixed(attributes, 'fldCharType'));
        break;
      default:
        content.write(BREAKS.get(name) ?? '');
        this.readPosition(name, attributes);
        return this.openInTable(name, attributes);
    }
    return undefined;
  }

  private readPosition(name: string, attributes: Attributes): void {
    if (name === 'rPr') this.position = positionOf(attributes.baseline);
    else if (name === 'vertAlign') this.position = positionOf(prefixed(attributes, 'val') ?? attributes.val);
    else if (name === 'position' && isRaisedBy(Number(prefixed(attributes, 'val')))) this.position = 'shifted';
    else if (name === 'rStyle') this.position = this.styles.positions?.get(prefixed(attributes, 'val')) ?? 'baseline';
  }

  private openInTable(name: string, attributes: Attributes): (() => void) | undefined {
    const { flow } = this.content;
    if (name === 'tr') {
      flow.startRow();
      return () => flow.endRow();
    }
    if (name === 'tc') {
      const cell = { span: 1 };
      this.cell = cell;
      return () => flow.endCells(cell.span);
    }
    if (name === 'gridSpan') this.cell.span = countOf(prefixed(attributes, 'val'));
    else if (name === 'gridBefore') flow.endCells(Number.parseInt(prefixed(attributes, 'val') ?? '', 10));
    return undefined;
  }

  private openFormula(isDisplayed: boolean): () => void {
    const formula = new Formula();
    this.formula = formula;
    return () => {
      const tex = formula.tex();
      this.formula = undefined;
      if (tex) this.content.write(isDisplayed ? ` $$${tex}$$ ` : `$${tex}$`);
    };
  }

  private fieldMark(type: string | undefined): void {
    if (type === 'begin') this.fields.push({ instruction: '', mark: this.content.mark() });
    const field = type === 'end' && this.fields.pop();
    if (field) this.content.linkSince(fieldTarget(field.instruction), field.mark);
  }
}

/** `HYPERLINK \l "name"` has no target: it points into the document. */
export function fieldTarget(instruction = ''): string | undefined {
  const match = /^\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]+))/i.exec(instruction);
  return match?.[1] ?? match?.[2];
}
