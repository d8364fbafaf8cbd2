// OpenDocument text, spreadsheets, presentations and drawings share one vocabulary.
import { posix } from 'node:path';
import { DraglineError } from '../../model/errors.js';
import { mathText } from '../html/wording.js';
import type { ContentBuilder } from './content.js';
import { TextStyles } from './open-document-styles.js';
import { type Position, placedText } from './raised-text.js';
import { type Attributes, countOf, type PartVisitor, prefixed, readProperties, visitPart } from './xml-part.js';
import type { ZipArchive } from './zip.js';

const PROPERTIES = new Map([
  ['title', 'title'],
  ['language', 'language'],
  ['initial-creator', 'author'],
  ['creator', 'author'],
  ['subject', 'subject'],
  ['description', 'description'],
  ['keyword', 'keywords'],
  ['creation-date', 'created'],
  ['date', 'modified'],
  ['generator', 'generator'],
]);
/** Deleted text, embedded data, and the placeholders that would stick to words. */
const SKIPPED = new Set(['tracked-changes', 'binary-data', 'page-number', 'page-count']);
const HEADER_OR_FOOTER = /^(?:header|footer)(?:-left|-first)?$/;
const MANIFEST = 'META-INF/manifest.xml';

export function readOpenDocument(archive: ZipArchive, content: ContentBuilder): void {
  if (archive.has(MANIFEST) && archive.read(MANIFEST).includes('encryption-data')) {
    throw new DraglineError('it is encrypted');
  }
  readProperties(archive, 'meta.xml', PROPERTIES, content);
  const styles = new TextStyles();
  const read = (path: string, startsRegion: (name: string) => boolean): void =>
    visitPart(archive, path, new ParagraphReader(archive, content, styles, startsRegion));
  // The body needs the styles, and comes before the headers that are stored with them.
  if (archive.has('styles.xml')) read('styles.xml', () => false);
  read('content.xml', () => true);
  // The rest of a master page is placeholder text.
  if (archive.has('styles.xml')) read('styles.xml', (name) => HEADER_OR_FOOTER.test(name));
}

type OnEnd = (() => void) | undefined;

class ParagraphReader implements PartVisitor {
  readonly skipped = SKIPPED;
  private isInStyles = false;
  private isInRegion = false;
  private isSpreadsheet = false;
  private paragraphs = 0;
  private position: Position = 'baseline';
  private citation = '';

  constructor(
    private readonly archive: ZipArchive,
    private readonly content: ContentBuilder,
    private readonly styles: TextStyles,
    private readonly startsRegion: (name: string) => boolean,
  ) {}

  text(text: string, parent: string): void {
    if (parent === 'note-citation') this.citation += text;
    else if (this.paragraphs > 0 && parent !== 'creator' && parent !== 'date')
      this.content.write(text.replace(/\s+/g, ' '), this.position);
  }

  open(name: string, attributes: Attributes, parent: string): OnEnd {
    if (this.isInStyles) {
      this.styles.define(name, attributes, parent);
      return undefined;
    }
    if (name === 'styles' || name === 'automatic-styles') {
      this.isInStyles = true;
      return () => (this.isInStyles = false);
    }
    if (this.isInRegion) return this.openInTable(name, attributes, parent) ?? this.openInText(name, attributes);
    this.isInRegion = this.startsRegion(name) && prefixed(attributes, 'display') !== 'false';
    return this.isInRegion ? () => (this.isInRegion = false) : undefined;
  }

  /** Spreadsheets end in a million blank rows, which cost nothing here. */
  private openInTable(name: string, attributes: Attributes, parent: string): OnEnd {
    const { flow } = this.content;
    const mark = flow.mark();
    if (name === 'table' && parent === 'spreadsheet') {
      this.isSpreadsheet = true;
      this.content.heading(1);
      flow.write(`${prefixed(attributes, 'name') ?? ''}\n`);
    } else if (name === 'table-row') {
      const more = countOf(prefixed(attributes, 'number-rows-repeated')) - 1;
      flow.startRow();
      return () => {
        flow.endRow();
        const row = more > 0 ? flow.textSince(mark) : '';
        if (row.trim()) flow.repeat(row, more);
      };
    } else if (name === 'table-cell' || name === 'covered-table-cell') {
      const count = countOf(prefixed(attributes, 'number-columns-repeated'));
      return () => {
        const cell = count > 1 ? flow.textSince(mark).trim() : '';
        if (cell) flow.repeat(` | ${cell}`, count - 1);
        flow.endCells(cell ? 1 : count);
      };
    }
    return undefined;
  }

  private openInText(name: string, attributes: Attributes): OnEnd {
    const { content } = this;
    const mark = content.mark();
    if (name === 'h') content.heading(countOf(prefixed(attributes, 'outline-level')));
    if (name === 'p' || name === 'h') return this.openParagraph();
    if (name === 'span') return this.openSpan(prefixed(attributes, 'style-name'));
    if (name === 'note-body' || name === 'annotation') return this.openNote();
    if (name === 'a') return () => content.linkSince(hrefOf(attributes), mark);
    if (name === 's') content.flow.repeat(' ', countOf(prefixed(attributes, 'c')));
    else if (name === 'tab') content.write(' ');
    else if (name === 'line-break') content.write('\n');
    else if (name === 'frame' && prefixed(attributes, 'class') === 'title') content.heading(1);
    else if (name === 'object') content.write(formulaText(this.archive, prefixed(attributes, 'href')));
    else if (name === 'event-listener' && prefixed(attributes, 'action') === 'show') content.link(hrefOf(attributes));
    return undefined;
  }

  private openParagraph(): OnEnd {
    const { flow } = this.content;
    if (this.paragraphs++ > 0) flow.write(' ');
    return () => {
      if (--this.paragraphs > 0 || (this.isSpreadsheet && flow.openRows > 0)) flow.write(' ');
      else flow.endParagraph();
    };
  }

  private openSpan(style: string | undefined): OnEnd {
    const outer = this.position;
    this.position = this.styles.positionOf(style) ?? outer;
    return () => (this.position = outer);
  }

  private openNote(): OnEnd {
    const { content, citation, paragraphs, position } = this;
    const mark = placedText(citation.trim(), 'note', '');
    content.write(mark);
    const endNote = content.startNote();
    content.write(`${mark} `);
    [this.citation, this.paragraphs, this.position] = ['', 0, 'baseline'];
    return () => {
      endNote();
      [this.paragraphs, this.position] = [paragraphs, position];
    };
  }
}

/** An embedded object is a folder, and a formula's content is MathML. Empty for any other object. */
function formulaText(archive: ZipArchive, folder: string | undefined): string {
  const path = posix.join(folder ?? '', 'content.xml');
  if (path === 'content.xml' || !archive.has(path)) return '';
  const xml = archive.read(path).toString();
  const root = /<(?![?!])(?:[\w-]+:)?([\w-]+)/.exec(xml);
  // The file may call a formula a block though it stands in a sentence.
  return root?.[1] === 'math' ? mathText(xml.slice(root.index)).replace(/^\$(\$.*\$)\$$/, '$1') : '';
}

/** A relative link starts inside the package, so its first `../` only steps out of the file. */
function hrefOf(attributes: Attributes): string | undefined {
  return prefixed(attributes, 'href')?.replace(/^\.\.\//, '');
}
