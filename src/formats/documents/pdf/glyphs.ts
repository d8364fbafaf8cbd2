// The glyphs that a page draws. They tell more than PDF.js's text does, but cost as much again to read.
import { getResolvedPDFJS } from 'unpdf';
import type { Pdf } from './bookmarks.js';
import { type Place, placeOf } from './text-item.js';

export type Page = Awaited<ReturnType<Pdf['getPage']>>;

export interface Glyph extends Place {
  text: string;
  /** The lowest and the highest point of its outline, in ems. Undefined if the file does not hold the font. */
  heights(): [number, number] | undefined;
}

/** A number among them is a step back, in thousandths of an em. */
type Shown = number | { unicode: string; fontChar: string; width: number; isSpace: boolean };
type Matrix = number[];

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];
const WITHOUT_ANNOTATIONS = 0;
/** In ems. */
const [LEAST_SPACE, LEAST_LEADING] = [0.12, 0.6];

export const isLevel = (one: Glyph, other: Glyph): boolean =>
  Math.abs(one.baseline - other.baseline) < LEAST_LEADING * other.size;

export const touches = (one: Glyph | undefined, other: Glyph | undefined): boolean =>
  !!one && !!other && isLevel(one, other) && Math.abs(other.start - one.end) < LEAST_SPACE * other.size;

/** Node 20 lacks this method, without which PDF.js draws no text. */
function supplyTransfer(): void {
  if ('transferToFixedLength' in ArrayBuffer.prototype) return;
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    configurable: true,
    writable: true,
    value(this: ArrayBuffer, length: number = this.byteLength): ArrayBuffer {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)));
      return copy.buffer;
    },
  });
}

/** PDF.js gives an outline as an SVG path, in which every second number is a height. */
function heightsOf({ commonObjs }: Page, id: string): [number, number] | undefined {
  if (!commonObjs.has(id)) return undefined;
  const numbers = String(commonObjs.get(id)).match(/-?[\d.]+(?:e-?\d+)?/g) ?? [];
  const heights = numbers.filter((_, index) => index % 2 === 1).map(Number);
  return heights.length > 0
    ? [heights.reduce((a, b) => Math.min(a, b)), heights.reduce((a, b) => Math.max(a, b))]
    : [0, 0];
}

/** Follows the operators that place text (ISO 32000-1, 9.3 and 9.4). */
export async function readGlyphs(page: Page): Promise<Glyph[]> {
  supplyTransfer();
  const { OPS, Util } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: WITHOUT_ANNOTATIONS });
  const glyphs: Glyph[] = [];
  let state = { matrix: IDENTITY, font: '', size: 0, leading: 0, letterGap: 0, wordGap: 0, stretch: 1 };
  const saved: (typeof state)[] = [];
  let [line, advance] = [IDENTITY, 0];

  const startLine = (matrix: Matrix): void => {
    [line, advance] = [matrix, 0];
  };
  const move = (x: number, y: number): void => startLine(Util.transform(line, [1, 0, 0, 1, x, y]));
  const show = (shown: readonly Shown[]): void => {
    const { font, size, letterGap, wordGap, stretch } = state;
    const transform: Matrix = Util.transform(state.matrix, line);
    const origin = placeOf({ transform, width: 0 });
    const scale = Math.hypot(transform[0] ?? 1, transform[1] ?? 0) * stretch;
    for (const each of shown) {
      if (typeof each === 'number') {
        advance -= (each * size) / 1000;
        continue;
      }
      const width = (each.width * size) / 1000;
      glyphs.push({
        text: each.unicode,
        start: origin.start + advance * scale,
        end: origin.start + (advance + width) * scale,
        baseline: origin.baseline,
        size: origin.size * size,
        heights: () => heightsOf(page, `${font}_path_${each.fontChar}`),
      });
      advance += width + letterGap + (each.isSpace ? wordGap : 0);
    }
  };

  for (const [index, operator] of fnArray.entries()) {
    const args = argsArray[index];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push({ ...state });
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) state = saved.pop() ?? state;
    else if (operator === OPS.paintFormXObjectBegin) state.matrix = Util.transform(state.matrix, args[0] ?? IDENTITY);
    else if (operator === OPS.transform) state.matrix = Util.transform(state.matrix, args);
    else if (operator === OPS.setFont) [state.font, state.size] = args;
    else if (operator === OPS.setLeading) state.leading = args[0];
    else if (operator === OPS.setCharSpacing) state.letterGap = args[0];
    else if (operator === OPS.setWordSpacing) state.wordGap = args[0];
    else if (operator === OPS.setHScale) state.stretch = args[0] / 100;
    else if (operator === OPS.beginText) startLine(IDENTITY);
    else if (operator === OPS.setTextMatrix) startLine(args[0]);
    else if (operator === OPS.moveText || operator === OPS.setLeadingMoveText) move(args[0], args[1]);
    else if (operator === OPS.nextLine) move(0, -state.leading);
    else if (operator === OPS.showText) show(args[0]);
    if (operator === OPS.setLeadingMoveText) state.leading = -args[1];
  }
  return glyphs;
}
