// A run of paragraphs and tables as it is written: a document's body, or one of its notes.
import { ENDING_LENGTH } from '../html/wording.js';
import { type Position, placedText } from './raised-text.js';

export interface Heading {
  level: number;
  /** Without one, the line that it is in. */
  text: string | undefined;
  anchor: string | null;
  /** In the text as it was written. */
  at: number;
}

/** A sparse sheet may have thousands of empty cells between two values. */
const MOST_BARS = 10;
const LONGEST_RAISED_TEXT = 200;

function bars(count: number): string {
  return count > MOST_BARS ? ` |×${count} ` : count > 0 ? `${' |'.repeat(count)} ` : '';
}

/** A bar ends each cell that has text after it in its row, so that a value's column can be told. */
export class TextFlow {
  readonly headings: Heading[] = [];
  private readonly pieces: string[] = [''];
  private length = 0;
  /** For each open row, from the outermost: the cells that have ended since its last text. */
  private readonly endedCells: number[] = [];
  /** How many rows were open when a paragraph ended whose line has yet to, or 0. */
  private lineDueAt = 0;
  private headingInCell: { heading: Heading; mark: number } | undefined;
  /** The last piece, if it is raised or lowered. Editors cut one exponent into several runs. */
  private raised: { text: string; position: Position; before: string } | undefined;

  /** `spend` is told of all growth before it happens. */
  constructor(private readonly spend: (length: number) => void) {}

  get openRows(): number {
    return this.endedCells.length;
  }

  write(text: string, position: Position = 'baseline'): void {
    if (text === '') return;
    if (this.openRows > 0 && /\S/.test(text)) this.separate();
    if (position === 'baseline') this.push(text);
    else this.writeRaised(text, position);
  }

  /** Checks the length first, since a file may ask for any count. */
  repeat(text: string, times: number): void {
    if (text === '' || times < 1) return;
    this.spend(text.length * (times - 1));
    this.push(text.repeat(times), text.length);
  }

  /** In a cell, the line ends only if the cell has more text. */
  endParagraph(): void {
    if (this.headingInCell) this.headingInCell.heading.text = this.textSince(this.headingInCell.mark);
    this.headingInCell = undefined;
    this.lineDueAt = Math.min(this.lineDueAt || this.openRows, this.openRows);
    if (this.openRows === 0) this.push('\n');
  }

  startRow(): void {
    // The bars before the row's first text join this piece.
    this.push('');
    this.endedCells.push(0);
  }

  endCells(count = 1): void {
    if (this.openRows === 0 || !(count > 0)) return;
    this.endedCells.push((this.endedCells.pop() ?? 0) + count);
    if (this.lineDueAt >= this.openRows) this.lineDueAt = 0;
  }

  endRow(): void {
    this.endedCells.pop();
    this.endParagraph();
  }

  heading(level: number, text: string | undefined, anchor: string | null): void {
    const heading: Heading = { level, text, anchor, at: this.length };
    this.headings.push(heading);
    // Its line has the row's other cells too.
    if (this.openRows > 0 && text === undefined) this.headingInCell ??= { heading, mark: this.mark() };
  }

  /** The present position in the text. */
  mark(): number {
    return this.pieces.length;
  }

  textSince(mark: number, mostPieces = Number.POSITIVE_INFINITY): string {
    return this.pieces.slice(mark, mark + mostPieces).join('');
  }

  private push(text: string, cost = text.length): void {
    this.spend(cost);
    this.length += text.length;
    this.pieces.push(text);
    this.raised = undefined;
  }

  private pop(): string {
    const text = this.pieces.pop() ?? '';
    this.spend(-text.length);
    this.length -= text.length;
    return text;
  }

  /** What is due joins the piece before, so that it is no part of a link's text. */
  private separate(): void {
    let due = this.lineDueAt > 0 ? '\n' : '';
    for (const count of this.endedCells) due += bars(count);
    if (due === '') return;
    this.endedCells.fill(0);
    this.lineDueAt = 0;
    this.push(this.pop() + due);
    if (this.headingInCell) this.headingInCell.heading.at = this.length;
  }

  private writeRaised(more: string, position: Position): void {
    const { raised } = this;
    const goesOn = raised?.position === position && raised.text.length < LONGEST_RAISED_TEXT;
    if (goesOn) this.pop();
    const text = goesOn ? raised.text + more : more;
    const before = goesOn
      ? raised.before
      : this.pieces
          .slice(-3)
          .map((piece) => piece.slice(-ENDING_LENGTH))
          .join('');
    this.push(placedText(text, position, before));
    this.raised = { text, position, before };
  }
}
