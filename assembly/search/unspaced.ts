// Runs of Chinese, Japanese and Korean seldom recur, so the memo does not help with them.
import { foldedLetter, RUN_BYTES, runs, text } from './runs';

const FIRST_WIDE: u32 = 128;

function unitAt(index: u32): u32 {
  return load<u16>(text.start + 2 * index);
}

/** The folded form of the unit, or 0 unless it is a plain letter of an unspaced script. */
export function letterAt(index: u32): u32 {
  return foldedLetter(unitAt(index));
}

export function isUnspaced(start: u32, end: u32): bool {
  for (let at = start; at < end; at++) if (letterAt(at) === 0) return false;
  return true;
}

function isBorder(at: u32): bool {
  return (unitAt(at - 1) < FIRST_WIDE && letterAt(at) !== 0) || (unitAt(at) < FIRST_WIDE && letterAt(at - 1) !== 0);
}

function addRun(start: u32, end: u32): void {
  const run = runs.extend(RUN_BYTES);
  store<u32>(run, start);
  store<u32>(run, end, 4);
}

/** Cuts the runs where ASCII meets an unspaced letter, since no word spans that. */
export function splitRuns(): void {
  const wholeBytes = runs.length;
  for (let run: usize = 0; run < wholeBytes; run += RUN_BYTES) {
    let start = load<u32>(runs.start + run);
    const end = load<u32>(runs.start + run, 4);
    for (let at = start + 1; at < end; at++) {
      if (!isBorder(at)) continue;
      addRun(start, at);
      start = at;
    }
    addRun(start, end);
  }
  runs.length -= wholeBytes;
  memory.copy(runs.start, runs.start + wholeBytes, runs.length);
}
