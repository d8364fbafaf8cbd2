// Raised and lowered text is written as it is for HTML.
import { noteText, subscriptText, superscriptText } from '../html/wording.js';

/** `note` is raised text that is known to be a footnote's mark. */
export type Position = 'baseline' | 'superscript' | 'subscript' | 'note';

export interface Run {
  text: string;
  position: Position;
}

const LEAST_RISE_IN_HALF_POINTS = 5;

/** `before` is the character in front, if there is one. */
export function placedText(text: string, position: Position, before: string): string {
  if (position === 'baseline') return text;
  if (position === 'note') return noteText(text);
  return (position === 'superscript' ? superscriptText : subscriptText)(text, before || ' ');
}

/** Neighbours in one position count as one run. */
export function joinRuns(runs: readonly Run[]): string {
  let [joined, pending, before] = ['', '', ''];
  for (const [index, { text, position }] of runs.entries()) {
    pending += text;
    if (runs[index + 1]?.position === position) continue;
    joined += placedText(pending, position, before);
    [before, pending] = [pending.slice(-1) || before, ''];
  }
  return joined;
}

/** From a name, or from a distance above the baseline such as `30000` or `-33%`. */
export function positionOf(value = ''): Position {
  const rise = Number.parseFloat(value);
  if (value.startsWith('super') || rise > 0) return 'superscript';
  return value.startsWith('sub') || rise < 0 ? 'subscript' : 'baseline';
}

/** Word can also move text by a distance. A small one only lines it up with its neighbours. */
export const isRaisedBy = (halfPoints: number): boolean => halfPoints >= LEAST_RISE_IN_HALF_POINTS;
