// Marks in a Word file's text, which is addressed by position and so must keep its length.
import { isRaisedBy, type Position, type Run } from '../raised-text.js';

/** A stretch of the text, and where the stream holds it. */
export interface Piece {
  text: string;
  startFilePos: number;
  /** Bytes to a character. */
  bpc: number;
}

interface Range {
  start: number;
  end: number;
  position: Position;
}

/** A noncharacter, which no text holds. */
export const CELL_END = '\ufdd0';
/** Nor does any hold a high surrogate alone. */
const [FIRST_STAND_IN, MOST_STAND_INS] = [0xd800, 0x400];
const STAND_IN = /([\ud800-\udbff])/u;
const PRINTABLE = /[ -\ud7ff]/g;

/** Where the file's first block points to the list of pages with character properties ([MS-DOC], PlcBteChpx). */
const [PAGE_LIST_START, PAGE_LIST_LENGTH] = [0xfa, 0xfe];
const PAGE_BYTES = 512;
/** sprmCIss and sprmCHpsPos. */
const [SCRIPT, RISE] = [0x2a48, 0x4845];
const SCRIPTS: readonly Position[] = ['baseline', 'superscript', 'subscript'];
/** By a property's top three bits. The one left out gives its own length. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, undefined, 3];

function positionIn(properties: Buffer): Position {
  let position: Position = 'baseline';
  for (let at = 0; at + 2 < properties.length; ) {
    const [property, first] = [properties.readUInt16LE(at), properties.readUInt8(at + 2)];
    if (property === SCRIPT) position = SCRIPTS[first] ?? 'baseline';
    if (property === RISE && at + 3 < properties.length && isRaisedBy(properties.readInt16LE(at + 2)))
      position = position === 'baseline' ? 'shifted' : position;
    at += 2 + (OPERAND_BYTES[property >> 13] ?? first + 1);
  }
  return position;
}

/** A page (ChpxFkp) has its runs' bounds, then where their properties are, and ends with their count. */
function* raisedRanges(stream: Buffer, table: Buffer): Generator<Range> {
  const list = table.subarray(stream.readUInt32LE(PAGE_LIST_START));
  const pages = (stream.readUInt32LE(PAGE_LIST_LENGTH) - 4) / 8;
  for (let number = 0; number < pages; number++) {
    const page = stream.subarray(list.readUInt32LE(4 * (pages + 1 + number)) * PAGE_BYTES);
    const runs = page.readUInt8(PAGE_BYTES - 1);
    for (let run = 0; run < runs; run++) {
      const at = 2 * page.readUInt8(4 * (runs + 1) + run);
      const position = at === 0 ? 'baseline' : positionIn(page.subarray(at + 1, at + 1 + page.readUInt8(at)));
      if (position !== 'baseline')
        yield { start: page.readUInt32LE(4 * run), end: page.readUInt32LE(4 * run + 4), position };
    }
  }
}

/** Puts another character in the place of each raised or lowered one, and later tells what it stood for. */
export class StandIns {
  private readonly byRun = new Map<string, string>();
  private readonly runs = new Map<string, Run>();

  mark(pieces: readonly Piece[], stream: Buffer, table: Buffer): void {
    const ranges = [...raisedRanges(stream, table)];
    for (const piece of pieces) {
      const { text, startFilePos, bpc } = piece;
      let [marked, done] = ['', 0];
      for (const { start, end, position } of ranges) {
        const from = Math.max(done, (start - startFilePos) / bpc);
        const to = Math.min(text.length, (end - startFilePos) / bpc);
        if (from >= to) continue;
        marked += text.slice(done, from) + text.slice(from, to).replace(PRINTABLE, (each) => this.of(each, position));
        done = to;
      }
      piece.text = (marked + text.slice(done)).replaceAll('\x07', CELL_END);
    }
  }

  runsOf(text: string): Run[] {
    return text.split(STAND_IN).map((part) => this.runs.get(part) ?? { text: part, position: 'baseline' });
  }

  private of(text: string, position: Position): string {
    const known = this.byRun.get(position + text);
    if (known || this.runs.size === MOST_STAND_INS) return known ?? text;
    const standIn = String.fromCharCode(FIRST_STAND_IN + this.runs.size);
    this.byRun.set(position + text, standIn);
    this.runs.set(standIn, { text, position });
    return standIn;
  }
}
