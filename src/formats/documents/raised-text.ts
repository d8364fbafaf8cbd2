// Raised and lowered text is written as it is for HTML.
import { ENDING_LENGTH, noteText, raisedFigures, subscriptText, superscriptText } from '../html/wording.js';

/** `note` is known to be a footnote's mark. `shifted` is raised at its full size, which may be only for the looks. */
export type Position = 'baseline' | 'superscript' | 'subscript' | 'note' | 'shifted';

export interface Run {
  text: string;
  position: Position;
}

const LEAST_RISE_IN_HALF_POINTS = 5;
/** In percent of the font's height. */
const [LEAST_SHIFT, LEAST_RISE_AT_FULL_SIZE, FULL_SIZE] = [5, 20, 90];
const LONGEST_SHIFTED = 2;

/** `ending` is the end of the text in front. */
export function placedText(text: string, position: Position, ending: string): string {
  const before = ending.slice(-1) || ' ';
  if (position === 'baseline') return text;
  if (position === 'note') return noteText(text);
  if (position === 'subscript') return subscriptText(text, before);
  if (position === 'shifted' && (/\s/.test(before) || text.length > LONGEST_SHIFTED)) return text;
  return raisedFigures(text, ending, '') ?? superscriptText(text, before);
}

/** Neighbours in one position count as one run. */
export function joinRuns(runs: readonly Run[]): string {
  let [joined, pending, before] = ['', '', ''];
  for (const [index, { text, position }] of runs.entries()) {
    pending += text;
    if (runs[index + 1]?.position === position) continue;
    joined += placedText(pending, position, before);
    [before, pending] = [(before + pending.slice(-ENDING_LENGTH)).slice(-ENDING_LENGTH), ''];
  }
  return joined;
}

/** From a name, from DrawingML's thousandths of a percent, or from OpenDocument's rise and size, such as `-33% 58%`. */
export function positionOf(value = ''): Position {
  if (value.startsWith('su')) return value.startsWith('super') ? 'superscript' : 'subscript';
  const [distance = 0, size = 0] = value.split(' ').map(Number.parseFloat);
  const rise = value.includes('%') ? distance : distance / 1000;
  if (size >= FULL_SIZE) return rise >= LEAST_RISE_AT_FULL_SIZE ? 'shifted' : 'baseline';
  return rise >= LEAST_SHIFT ? 'superscript' : rise <= -LEAST_SHIFT ? 'subscript' : 'baseline';
}

/** Word can also move text by a distance. A small one only lines it up with its neighbours. */
export const isRaisedBy = (halfPoints: number): boolean => halfPoints >= LEAST_RISE_IN_HALF_POINTS;
