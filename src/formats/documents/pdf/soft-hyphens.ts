// A font may call its hyphen U+00AD. PDF.js takes that for an invisible mark and leaves it out, though the page shows it.
import { constants, inflateSync } from 'node:zlib';
import type { Edits } from './glyph-edits.js';
import { type Glyph, isLevel, touches } from './glyphs.js';

/** Enough of a packed stream to see what it is. */
const HEAD_BYTES = 300;
const LONGEST_CMAP = 1 << 21;
/** pdfTeX lists every place in such a font, with a spare hyphen that TeX does not use. */
const NAMES_USED_SOFT_HYPHEN = /^(?!.*\/TeX-[\w-]+-builtin).*[>[][ \t]*<00ad>/is;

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
    if (isCMap && NAMES_USED_SOFT_HYPHEN.test(unpacked(stream))) return true;
    from = end + 'endstream'.length;
  }
  return false;
}

/** One with no width or no outline only marks where a word could be broken. */
const isDrawnHyphen = (glyph: Glyph): boolean =>
  glyph.text === '\u00ad' && glyph.end > glyph.start && glyph.heights()?.[1] !== 0;

/** They come back as plain hyphens, since the same glyph serves `part-time` and a broken word. */
export function restoreHyphens(glyphs: readonly Glyph[], edits: Edits): void {
  let runs: Glyph[][] = [];
  let last = -1;
  const placeRuns = (next: number): void => {
    for (const run of runs) {
      const [left, first, text] = [glyphs[last], run[0] as Glyph, '-'.repeat(run.length)];
      const touchesRight = touches(run.at(-1), glyphs[next]);
      if (touches(left, first)) {
        edits.at(last).after += text;
        edits.at(next).isJoined = touchesRight;
      } else if (!touchesRight && left && isLevel(left, first)) edits.at(last).after += ` ${text}`;
      else edits.at(next).before += touchesRight ? text : `${text} `;
    }
    [runs, last] = [[], next];
  };
  for (const [index, glyph] of glyphs.entries()) {
    if (!isDrawnHyphen(glyph)) {
      if (/[^\s\p{Cf}]/u.test(glyph.text)) placeRuns(index);
    } else if (touches(runs.at(-1)?.at(-1), glyph)) runs.at(-1)?.push(glyph);
    else runs.push([glyph]);
  }
  placeRuns(glyphs.length);
}
