// Tells a page that changed, or differs from another, from one that only shows the time.

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MONTH = `(?:${MONTHS.join('|')})[a-z]{0,6}\\.?`;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?';
const DAY = '\\d{1,2}(?:st|nd|rd|th|\\.)?';
const DATE = `${WEEKDAY}(?:\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4}|${DAY}[ -]${MONTH},?[ -]\\d{4}|${MONTH} ${DAY}(?:,? \\d{4})?)`;
const TIME = '\\d{1,2}:(\\d\\d)(:\\d\\d(?:[.,]\\d{1,9})?)?(?:\\s?[ap]m)?';
const MOMENT = new RegExp(`\\b(?:${DATE}(?:T|,? (?:at )?))?${TIME}`, 'gi');
const DATE_ALONE = new RegExp(`\\b${DATE}`, 'gi');
const EPOCH = /\b\d{10}(?:\d{3})?\b/g;
/** As MediaWiki writes a time into a link. */
const DIGITS_ONLY = /\b(\d{4})(\d\d)(\d\d)\d{6}\b/g;
/** "Generated every 30 seconds" is a rule, and no measurement. */
const DURATION = '(?!\\D{0,20}\\b(?:every|within|up to)\\b)\\D{1,20}[\\d.,]{1,20} ?(?:ms|s|sec|(?:milli)?seconds)\\b';
const AGE = [
  '(?<!\\b(?:at least|at most|up to) )\\b(?:(?:about|over|almost|less than|half) )?(?:\\d{1,4}|an?) (?:second|minute|hour|day|week|month|year)s? ago\\b',
  '\\b\\d{1,3} ?(?:[smhdwy]|(?:sec|min|hr|mo|yr)s?\\.?) ago\\b',
  '\\b(?:vor|il y a|hace) (?:\\d{1,3}|eine[rm]|une?|una) (?:se[ckg]|minut|stund|tag|woch|monat|heure|jour|semain|mois|hora|día|seman|mes)[a-z]*',
].join('|');
/** As Gitea and its kin end each page. */
const FOOTER_TIMES = '\\bpage: \\d+ms template: \\d+ms';
const ELAPSED = new RegExp(
  `\\b(?:generated|rendered|served|loaded|processed|(?:query|search|request|page) took|took(?= \\d+(?:[.,]\\d| ?ms)))${DURATION}|${FOOTER_TIMES}|${AGE}`,
  'gi',
);
const OWN_ELAPSED = new RegExp(`\\b(?:generated|rendered)${DURATION}|\\b\\d{1,2} (?:second|minute)s? ago\\b`, 'gi');
/** What a page says before the time at which it was made. */
const MADE_AT =
  /\b(?:generated|rendered|printed|retrieved|(?:page|request) (?:was )?served|served(?= by| on)|(?:current|server|local) time|time now|the time is|it is now)\b[^.\d]{0,20}$/i;

/** What else stands before a time that no author wrote. */
const STAMPED =
  /(?<!(?:start|end|finish|winning|lap|race|best|opening|closing|arrival|departure|running) )time|\bnow\b|clock|date|as of|generat|render|modifi|built|build|print|served|cache|\b20\d\d\b/i;

const MARK = '\0';
const DAY_MS = 86_400_000;

/** Time zones differ by whole quarter hours, and a page may be a couple of minutes old. */
function isCurrentMinute(minute: number, now: number): boolean {
  return (new Date(now).getUTCMinutes() - minute + 61) % 15 <= 3;
}

function isToday(date: string, now: number): boolean {
  const numbers = new Set(date.match(/\d+/g)?.map(Number));
  const days = [now - DAY_MS / 2, now + DAY_MS / 2].map((time) => new Date(time));
  return days.some((day) => {
    const month = MONTHS[day.getUTCMonth()] as string;
    const hasMonth = numbers.has(day.getUTCMonth() + 1) || date.toLowerCase().includes(month);
    return hasMonth && numbers.has(day.getUTCFullYear()) && numbers.has(day.getUTCDate());
  });
}

/** A deadline lies ahead, and a result or a duration has neither a date nor the words of a clock. */
function isStamp(moment: string, before: string, fetchedAt: number): boolean {
  if (/^\d{1,2}:/.test(moment)) return STAMPED.test(before);
  const [, one, other, year] = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d+)/.exec(moment) ?? [];
  // Two digits may be the year or the day, and other calendars count other years.
  if (year && !/^20\d\d$/.test(year)) return true;
  // Day and month may be in either order.
  const readings = year ? [`${one}/${other}/${year}`, `${other}/${one}/${year}`] : [moment.replace(' at ', ' ')];
  const times = readings.map(Date.parse).filter(Number.isFinite);
  return times.length === 0 || Math.min(...times) <= fetchedAt + 2 * DAY_MS;
}

/**
 * For a time that may be that of the fetch, the quarter hours by which its zone is ahead. A clock keeps them from one
 * fetch to the next, but for daylight saving, and an opening time that has moved does not.
 */
function zoneOf(moment: string, fetchedAt: number): number | undefined {
  const [, date = '', hour, minute] = /^(.*?)(\d{1,2}):(\d\d)/.exec(moment) ?? [];
  const days = [fetchedAt - DAY_MS / 2, fetchedAt + DAY_MS / 2].map((time) => new Date(time).getUTCDate());
  const isOtherDay = date !== '' && !date.match(/\d+/g)?.some((number) => days.includes(Number(number)));
  if (isOtherDay || !isCurrentMinute(Number(minute), fetchedAt)) return undefined;
  const ahead = Number(hour) * 60 + Number(minute) - ((fetchedAt / 60_000) % 720);
  return (Math.round(ahead / 15) + 48) % 48;
}

/** Opening hours and other dates stay: a time goes only if it is a stamp with seconds, or the time of the fetch. */
function withoutClocks(text: string, fetchedAt: number, otherVersion: string): string {
  const nearFetch = (digits: string): boolean => Math.abs(Number(digits.padEnd(13, '0')) - fetchedAt) < DAY_MS;
  const unchanged = new Set(otherVersion.match(MOMENT));
  return text
    .replace(MOMENT, (moment, _, seconds, at) => {
      const before = text.slice(Math.max(0, at - 40), at);
      if (seconds && isStamp(moment, before, fetchedAt)) return MARK;
      const zone = unchanged.has(moment) ? undefined : zoneOf(moment, fetchedAt);
      if (zone === undefined) return moment;
      return MADE_AT.test(before) ? MARK : MARK.repeat(1 + zone);
    })
    .replace(DATE_ALONE, (date) => (isToday(date, fetchedAt) ? MARK : date))
    .replace(EPOCH, (digits) => (nearFetch(digits) ? MARK : digits))
    .replace(DIGITS_ONLY, (digits, year, month, day) => (isToday(`${year}-${month}-${day}`, fetchedAt) ? MARK : digits))
    .replace(ELAPSED, MARK);
}

/** Minutes and seconds agree with the fetch, in any time zone. */
function isThisSecond(minute: number, second: number, now: number): boolean {
  const apart = (Math.floor(now / 1000) - minute * 60 - second) % 900;
  return apart <= 5 || apart >= 898;
}

/**
 * For comparing two pages, where a time that differs is more likely data, as in a timetable or a race's results. Only
 * what is plainly the time of the fetch goes.
 */
export function withoutOwnClocks(line: string, fetchedAt: number): string {
  const isClock = (moment: string, minute: string, seconds: string | undefined, at: number): boolean =>
    MADE_AT.test(line.slice(Math.max(0, at - 40), at)) ||
    (seconds !== undefined && isThisSecond(Number(minute), Number(seconds.slice(1, 3)), fetchedAt)) ||
    (seconds !== undefined && isCurrentMinute(Number(minute), fetchedAt) && isToday(moment, fetchedAt));
  return line
    .replace(MOMENT, (moment, minute, seconds, at) => (isClock(moment, minute, seconds, at) ? MARK : moment))
    .replace(EPOCH, (digits) => (Math.abs(Number(digits.padEnd(13, '0')) - fetchedAt) < 60_000 ? MARK : digits))
    .replace(OWN_ELAPSED, MARK);
}

export interface Version {
  text: string;
  fetchedAt: number;
}

export function differsBeyondClocks(before: Version, after: Version): boolean {
  if (before.text === after.text) return false;
  const [oldLines, newLines] = [before.text.split('\n'), after.text.split('\n')];
  if (oldLines.length !== newLines.length) return true;
  return oldLines.some((line, i) => {
    const other = newLines[i] ?? '';
    return (
      line !== other && withoutClocks(line, before.fetchedAt, other) !== withoutClocks(other, after.fetchedAt, line)
    );
  });
}
