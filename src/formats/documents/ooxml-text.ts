// Word and PowerPoint, and the drawings and comments of Excel, all keep text as runs (r, t) in paragraphs (p).
import type { ContentBuilder } from './content.js';
import type { Part } from './ooxml-package.js';
import { type Attributes, type PartVisitor, prefixed, visitPart } from './xml-part.js';

/** A second rendering of the same content, moved text, tab stops, phonetic guides and slide numbers. */
const SKIPPED = new Set(['Fallback', 'moveFrom', 'tabs', 'tabLst', 'rPh', 'rt', 'fld']);
const BREAKS = new Map([
  ['tab', ' '],
  ['ptab', ' '],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
  ['txbxContent', '\n'],
]);

export function readRuns(part: Part, content: ContentBuilder): void {
  visitPart(part.archive, part.path, new RunReader(part, content));
}

class RunReader implements PartVisitor {
  readonly skipped = SKIPPED;
  /** Word's complex fields, which nest and span runs. */
  private readonly fields: { instruction: string; mark: number }[] = [];
  private runLink: string | undefined;

  constructor(
    private readonly part: Part,
    private readonly content: ContentBuilder,
  ) {}

  text(text: string, parent: string): void {
    const field = this.fields.at(-1);
    if (parent === 't' || parent === 'text') this.content.write(text);
    else if (parent === 'instrText' && field) field.instruction += text;
  }

  open(name: string, attributes: Attributes, parent: string): (() => void) | undefined {
    const { content, part } = this;
    const mark = content.mark();
    switch (name) {
      case 'p':
      case 'text':
        return () => content.write('\n');
      case 'r':
        this.runLink = undefined;
        return () => this.runLink && content.linkSince(this.runLink, mark);
      case 'hyperlink':
        return () => content.linkSince(part.hyperlink(prefixed(attributes, 'id')), mark);
      case 'fldSimple':
        return () => content.linkSince(fieldTarget(prefixed(attributes, 'instr')), mark);
      case 'hlinkClick':
        if (parent === 'rPr') this.runLink = part.hyperlink(prefixed(attributes, 'id'));
        else content.link(part.hyperlink(prefixed(attributes, 'id')));
        break;
      case 'fldChar':
        this.fieldMark(prefixed(attributes, 'fldCharType'));
        break;
      default:
        content.write(BREAKS.get(name) ?? '');
    }
    return undefined;
  }

  private fieldMark(type: string | undefined): void {
    if (type === 'begin') this.fields.push({ instruction: '', mark: this.content.mark() });
    const field = type === 'end' && this.fields.pop();
    if (field) this.content.linkSince(fieldTarget(field.instruction), field.mark);
  }
}

/** `HYPERLINK \l "name"` has no target: it points into the document. */
function fieldTarget(instruction = ''): string | undefined {
  const match = /^\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]+))/i.exec(instruction);
  return match?.[1] ?? match?.[2];
}
