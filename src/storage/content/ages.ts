// A page may show a moment as its age, in any language, and give the moment itself in an attribute.
import type { Version } from '../policy/clocks.js';

const DATED =
  /<([a-z-]+)[^<>]{0,200}?\s(?:datetime|title)=["']?(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)[^<>]{0,200}>([^<>]{1,60})</gi;
/** Other elements than those for a time may also date a measurement, a headline or an edit. */
const DURATION = /^\d{1,3} (?:sec|min|hour|day|week|month|year)[a-z]*\.?$/i;
/** How far the earliest time zone is ahead. */
const AHEAD_MS = 14 * 3_600_000;
/** Each age in a line takes a search of it. */
const LONGEST_LINE = 2000;
const DATE_OR_TIME = /\d{4}|\d[:/]\d/;

interface DatedText extends Version {
  markup: string;
}

function agesIn(markup: string, fetchedAt: number): { moment: number; age: string }[] {
  return Array.from(markup.matchAll(DATED)).flatMap(([, tag = '', day, time, written = '']) => {
    const moment = Date.parse(`${day}T${time}Z`);
    const age = written.replace(/(?:\s|&nbsp;)+/g, ' ').trim();
    const isAge = /time/i.test(tag) ? !DATE_OR_TIME.test(age) : DURATION.test(age);
    return isAge && moment < fetchedAt + AHEAD_MS ? [{ moment, age }] : [];
  });
}

/** The later text, with the ages that the earlier one gave for the same moments. */
export function withEarlierAges(earlier: DatedText, later: DatedText): string {
  const before = agesIn(earlier.markup, earlier.fetchedAt);
  const grown = agesIn(later.markup, earlier.fetchedAt).flatMap(({ moment, age }, i) => {
    const old = before[i];
    return old?.moment === moment && old.age !== age ? [{ was: old.age, is: age }] : [];
  });
  const oldLines = earlier.text.split('\n');
  let next = 0;
  const restore = (line: string, i: number): string => {
    if (line.length > LONGEST_LINE) return line;
    let restored = line;
    for (let age = grown[next]; age && restored !== oldLines[i]; age = grown[++next]) {
      const { was, is } = age;
      if (!restored.includes(is) || !oldLines[i]?.includes(was)) break;
      restored = restored.replace(is, () => was);
    }
    return restored;
  };
  return grown.length === 0 ? later.text : later.text.split('\n').map(restore).join('\n');
}
