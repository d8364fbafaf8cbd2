// A page may show a moment as its age, in any language, and give the moment itself in an attribute.

const DATED = /\s(datetime|title)=["']?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d)[^<>]{0,200}>([^<>]{1,60})</gi;
/** A `title` may also date a measurement or a headline. */
const DURATION = /^\d{1,3} (?:sec|min|hour|day|week|month|year)[a-z]*\.?$/i;
const DATE_OR_TIME = /\d{4}|\d[:/]\d/;

export interface DatedText {
  text: string;
  markup: string;
}

function agesIn(markup: string): { moment: string; age: string }[] {
  return Array.from(markup.matchAll(DATED)).flatMap(([, attribute = '', moment = '', written = '']) => {
    const age = written.replace(/(?:\s|&nbsp;)+/g, ' ').trim();
    const isAge = attribute.toLowerCase() === 'title' ? DURATION.test(age) : !DATE_OR_TIME.test(age);
    return isAge ? [{ moment, age }] : [];
  });
}

/** The later text, with the ages that the earlier one gave for the same moments. */
export function withEarlierAges(earlier: DatedText, later: DatedText): string {
  const before = agesIn(earlier.markup);
  const grown = agesIn(later.markup).flatMap(({ moment, age }, i) => {
    const old = before[i];
    return old?.moment === moment && old.age !== age ? [{ was: old.age, is: age }] : [];
  });
  const oldLines = earlier.text.split('\n');
  let next = 0;
  const restore = (line: string, i: number): string => {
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
