// A font may call its hyphen U+00AD. PDF.js takes that for an invisible mark and leaves it out, though the page shows it.
import { constants, inflateSync } from 'node:zlib';
import type { GlyphMatch } from './glyph-match.js';
import type { Glyph } from './glyphs.js';
import { isBlank, type TextItem } from './text-item.js';

/** What to write around a glyph. */
interface Hyphens {
  before: string;
  after: string;
  /** The gap before it is filled by a hyphen, and is no space. */
  isJoined: boolean;
}

/** Enough of a packed stream to see what it is. */
const HEAD_BYTES = 300;
const LONGEST_CMAP = 1 << 21;
/** In ems. */
const [LEAST_SPACE, LEAST_LEADING] = [0.12, 0.6];

function unpacked(stream: Buffer): string {
  try {
    return inflateSync(stream, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: LONGEST_CMAP }).toString(
      'latin1',
    );
  } catch {
    return stream.toString('latin1', 0, LONGEST_CMAP);
  }
}

/** Whether a ToUnicode table (ISO 32000-1, 9.10.3) names U+00AD. Few do, and only their files are read twice. */
export function namesSoftHyphen(file: Buffer): boolean {
  for (let from = 0, end = file.indexOf('endstream'); end >= 0; end = file.indexOf('endstream', from)) {
    const keyword = file.indexOf('stream', from) + 'stream'.length;
    const stream = file.subarray(keyword + (file[keyword] === 0x0d ? 2 : 1), end);
    const isCMap = /CIDInit|CMap/i.test(unpacked(stream.subarray(0, HEAD_BYTES)));
    if (isCMap && /[>[][ \t]*<00ad>/i.test(unpacked(stream))) return true;
    from = end + 'endstream'.length;
  }
  return false;
}

const isLevel = (one: Glyph, other: Glyph): boolean =>
  Math.abs(one.baseline - other.baseline) < LEAST_LEADING * other.size;
const touches = (one: Glyph | undefined, other: Glyph | undefined): boolean =>
  !!one && !!other && isLevel(one, other) && Math.abs(other.start - one.end) < LEAST_SPACE * other.size;

/** One with no width or no outline only marks where a word could be broken. */
const isDrawnHyphen = (glyph: Glyph): boolean =>
  glyph.text === '\u00ad' && glyph.end > glyph.start && glyph.heights()?.[1] !== 0;

/** By the index of the glyph that they stand beside. */
function hyphensOf(glyphs: readonly Glyph[]): Map<number, Hyphens> {
  const found = new Map<number, Hyphens>();
  const beside = (index: number): Hyphens => {
    const hyphens = found.get(index) ?? { before: '', after: '', isJoined: false };
    found.set(index, hyphens);
    return hyphens;
  };
  const run: Glyph[] = [];
  let last = -1;
  const placeRun = (next: number): void => {
    const [left, first, right, text] = [glyphs[last], run[0], glyphs[next], '-'.repeat(run.length)];
    if (!first) return;
    const touchesRight = touches(run.at(-1), right);
    if (touches(left, first)) {
      beside(last).after = text;
      beside(next).isJoined = touchesRight;
    } else if (!touchesRight && left && isLevel(left, first)) beside(last).after = ` ${text}`;
    else beside(next).before = touchesRight ? text : `${text} `;
    run.length = 0;
  };
  for (const [index, glyph] of glyphs.entries()) {
    if (isDrawnHyphen(glyph)) run.push(glyph);
    else if (/[^\s\p{Cf}]/u.test(glyph.text)) {
      placeRun(index);
      last = index;
    }
  }
  placeRun(glyphs.length);
  return found;
}

/** They come back as plain hyphens, since the same glyph serves `part-time` and a broken word. */
export function restoreHyphens(items: readonly TextItem[], glyphs: readonly Glyph[], match: GlyphMatch): void {
  const found = hyphensOf(glyphs);
  if (found.size === 0) return;
  for (const [number, item] of items.entries()) {
    const indexes = match.get(item) ?? [];
    let text = '';
    for (const [at, character] of [...item.str].entries()) {
      const index = indexes[at];
      const hyphens = index === undefined ? undefined : found.get(index);
      // A ligature is one glyph for several characters.
      if (hyphens && indexes[at - 1] !== index) {
        const gap = items[number - 1];
        if (hyphens.isJoined && text.trim() === '' && gap && isBlank(gap)) gap.str = '';
        text = (hyphens.isJoined ? text.trimEnd() : text) + hyphens.before;
      }
      text += character;
      if (hyphens && indexes[at + 1] !== index) text += hyphens.after;
    }
    item.str = text;
  }
}
