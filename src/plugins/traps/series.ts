// Series that count on for ever: calendars, pagination and numbered pages.

import {
  type CalendarView,
  calendarViewOf,
  folderOf,
  isPager,
  numbersOf,
  shapeOf,
  targetOf,
} from '../../formats/url/shape.js';
import type { Page } from '../contract.js';
import { Chain, cut, otherHrefs, type Step, TINY_TEXT, type TrapMemory, textOf, WIDE } from './chain.js';
import { contentHashOf, isNumber, saysEmpty, withoutDates, withoutEchoes, wordsOf } from './content-hash.js';
import { hasOtherFigures, hasOwnFile } from './details.js';

/** How far a chain may go with nothing new. The less a series looks like a trap, the further. */
const REACH = { calendarMonths: 30, undated: 120, saysEmpty: 25, pager: 60, copies: 100, other: 200, catalogue: 2000 };
/** The months, or steps, that an archive may be empty for. */
const GAP = { usual: 72, afterContent: 200 };
/** How far a chain may go on details alone. Tide tables are published a year or two ahead. */
const DETAILS_REACH = { pages: 5000, months: 1200, monthsAhead: 24 };
/** Stale pages in a row after which a page's many links to more of their kind are cut. */
const BARREN_RUN = 40;
/** The same in the past of an archive whose days have had content: three years of them. */
const GAP_RUN = 1100;
/** A mirror has a few copies of a page, and a session id makes any number. */
const MANY_COPIES = 10;
const CATALOGUE = /product|item|article|part|model|sku|catalog|record|photo|[?&]id=/i;
const PLACE_IN_TOTAL = /\b(\d{1,4}) (?:of|von|sur|de|di|van|\/) (\d{1,4})\b/g;
const FRUITFUL_RUN = -3;
const MONTH_MS = 2_629_746_000;

const monthsFromNow = ({ months }: CalendarView): number =>
  months === null ? 0 : months - (1970 * 12 + Date.now() / MONTH_MS);

const isPast = (view: CalendarView): boolean => monthsFromNow(view) <= 0;

/** An archive of old news may have a box that says "no upcoming events". */
const withoutUpcoming = (text: string): string => text.replace(/\bno upcoming/gi, '');

function monthsBetween(from: CalendarView, to: CalendarView): number {
  if (from.months === null || to.months === null) return 1;
  return Math.abs(from.months - to.months) / (from.isWholeYear || to.isWholeYear ? 4 : 1);
}

/** Empty months ahead are the end of a calendar. In the past, they may be a gap in an archive. */
function calendarReachOf(view: CalendarView, hadContent: boolean, isCourse: boolean): number {
  if (view.months === null) return hadContent || isCourse ? REACH.undated : REACH.calendarMonths;
  if (!isPast(view) || view.isWholeYear) return REACH.calendarMonths;
  return hadContent ? GAP.afterContent : GAP.usual;
}

/** Catches the calendar whose pages all differ, by a changing quotation. An event's number may look like a year. */
function isBeyondBelief(view: CalendarView, text: string): boolean {
  if (view.isWholeYear && !/year|[?&]y=/.test(view.shape)) return false;
  const years = monthsFromNow(view) / 12;
  if (years < -2) return saysEmpty(withoutUpcoming(text));
  return years > 25 || (years > 2 && saysEmpty(text));
}

/** False if the page is no view of a calendar. */
export function judgeCalendar(page: Page, links: readonly Step[], memory: TrapMemory): boolean {
  const own = calendarViewOf(page.url);
  if (!own) return false;
  const steps = links.flatMap((step) => {
    const view = calendarViewOf(step.url);
    return view ? [{ ...step, view }] : [];
  });
  const text = textOf(page);
  const chain = new Chain(page);
  const numbers = [page.url, ...steps.map(({ url }) => url)].flatMap(numbersOf);
  const hash = contentHashOf(withoutDates(text, numbers), otherHrefs(page, steps));
  const isRepeat = !memory.add(`content ${own.stem} ${hash}`) || chain.has(hash);
  const isKnown = isRepeat || isBeyondBelief(own, text);
  const hasDetails =
    isKnown &&
    chain.sameness < DETAILS_REACH.months &&
    monthsFromNow(own) <= DETAILS_REACH.monthsAhead &&
    !saysEmpty(withoutUpcoming(text)) &&
    (hasOtherFigures(page, own.shape, numbers, memory) || hasOwnFile(page, memory));
  if (memory.countRun(own.shape, isKnown && !hasDetails) <= FRUITFUL_RUN) memory.add(`fruitful ${own.shape}`);
  memory.set(`details ${own.shape}`, Number(hasDetails));

  const widths = new Map<string, number>();
  for (const { view } of steps) widths.set(view.shape, (widths.get(view.shape) ?? 0) + 1);
  // The months of an archive are bare grids of numbers, and its days have the content.
  const fruitful = [...widths.keys()].filter((shape) => isPast(own) && memory.runOf(shape) <= FRUITFUL_RUN);
  const leadsToText = fruitful.some((shape) => !memory.get(`details ${shape}`));
  const isFresh = !isKnown || leadsToText;
  const isStale = !isFresh && !hasDetails && !(fruitful.length > 0 && chain.sameness < DETAILS_REACH.months);
  // "Day 5" of a course has no date, and too few words to prove anything.
  const isCourse = text.length < TINY_TEXT && !saysEmpty(text) && steps.length <= 2;
  for (const { link, view } of steps) {
    const months = monthsBetween(own, view);
    const wasFruitful = memory.get(`fruitful ${view.shape}`) !== undefined;
    const hadContent = (isRepeat || !isKnown) && (chain.hadContent || wasFruitful);
    // Each step uses up its share of the reach that holds where it leads.
    const share = REACH.calendarMonths / calendarReachOf(view, hadContent, isCourse);
    const distance = (isStale ? chain.distance : 0) + Math.max(1, months) * share;
    const sameness = isFresh ? 0 : chain.sameness + Math.max(months, DETAILS_REACH.months / DETAILS_REACH.pages);
    const isGap = isPast(view) && wasFruitful;
    const isBarren = (widths.get(view.shape) ?? 0) > WIDE && memory.runOf(view.shape) >= (isGap ? GAP_RUN : BARREN_RUN);
    if (isStale && (distance > REACH.calendarMonths || isBarren)) cut(link, `calendar ${own.stem}*`);
    else chain.extend(link, hash, distance, sameness);
  }
  return steps.length > 0;
}

/** Whether one number is one more or one less, and the others are the same. */
function isNeighbour(numbers: readonly number[], url: string): boolean {
  const others = numbersOf(url);
  if (others.length !== numbers.length) return false;
  return others.reduce((sum, number, i) => sum + Math.abs(number - (numbers[i] ?? 0)), 0) === 1;
}

/** With no number to count by, the series is the whole folder. */
const isWordy = (url: string): boolean => !/[\d?]/.test(targetOf(url));

function stepsInSeries(page: Page, links: readonly Step[], isCopy: boolean): Step[] {
  if (isWordy(page.url)) {
    return links.filter(({ url }) => folderOf(url) === folderOf(page.url) && isWordy(url));
  }
  // A series may go through a redirect, whose source is then the referrer.
  const members = page.notes.hops && page.referrer ? [page.url, page.referrer] : [page.url];
  return members.flatMap((member) => {
    const numbers = numbersOf(member);
    const takesAny = isCopy || isPager(member);
    const near = takesAny ? links : links.filter(({ url }) => isNeighbour(numbers, url));
    const shape = near.length > 0 ? shapeOf(member) : '';
    return near.filter(({ url }) => shapeOf(url) === shape);
  });
}

function reachOf(page: Page, isEmpty: boolean, isCopy: boolean): number {
  const isPaged = isPager(page.url);
  if ((isEmpty && isPaged) || /[=/]-\d/.test(targetOf(page.url))) return REACH.saysEmpty;
  if (isEmpty || isCopy) return isPaged ? REACH.pager : REACH.copies;
  const { title, text } = page.document;
  if (text.length < TINY_TEXT) return isPaged && !/\d/.test(title + text) ? REACH.other : REACH.catalogue;
  if (isPaged) return REACH.pager;
  return CATALOGUE.test(`${targetOf(page.url)} ${title} ${text.slice(0, 40)}`) ? REACH.catalogue : REACH.other;
}

/** Whether the page says "5 of 120", and so that its series has an end that is still ahead. */
function countsToAnEnd(text: string, numbers: readonly number[]): boolean {
  return [...text.matchAll(PLACE_IN_TOTAL)].some(([, place, total]) => {
    const isOwn = numbers.includes(Number(place)) || numbers.includes(Number(place) - 1);
    // A list without end may always promise one page more.
    return isOwn && Number(total) > Number(place) + 1;
  });
}

/** `isCopy` says that another page had the very same text. */
export function judgeSeries(page: Page, links: readonly Step[], memory: TrapMemory, isCopy: boolean): void {
  const steps = stepsInSeries(page, links, isCopy);
  if (steps.length === 0) return;
  const text = textOf(page);
  const numbers = [page.url, ...steps.map(({ url }) => url)].flatMap(numbersOf);
  const words = wordsOf(text);
  const isEmptyList = isPager(page.url) && text.length < 4 * TINY_TEXT && saysEmpty(text);
  const said = isEmptyList ? words.filter((word) => !isNumber(word)) : withoutEchoes(words, numbers);
  const hash = contentHashOf(said, otherHrefs(page, steps));
  const chain = new Chain(page);
  const isNamed = isWordy(page.url);
  const shape = isNamed ? `${folderOf(page.url)}*` : shapeOf(page.url);
  const isCommon = isCopy && memory.count(`copies ${folderOf(page.url)} ${hash}`) > MANY_COPIES;
  const isKnown = isCommon || chain.has(hash);
  // Links that multiply are bounded by the count of their pages, and a plain sequence by the length of its chain.
  const isInReach = (): boolean =>
    chain.sameness < DETAILS_REACH.pages &&
    (steps.every(({ url }) => isPager(url) || isNeighbour(numbersOf(page.url), url)) ||
      memory.count(`details ${shape}`) <= DETAILS_REACH.pages);
  const isStale = isKnown && (isEmptyList || !hasOwnFile(page, memory) || !isInReach());
  const isEmpty = isStale && saysEmpty(text);
  const hasEnd = isStale && !isEmpty && !isCopy && countsToAnEnd(text, numbersOf(page.url));
  const reach = hasEnd ? REACH.catalogue : reachOf(page, isEmpty, isCopy);
  const run = memory.countRun(shape, isStale);
  const distance = isStale ? chain.distance + 1 : 0;
  // Links to random numbers multiply, so a chain's length alone does not bound them.
  const isBarren =
    (steps.length > WIDE || isCopy) && run >= Math.max(isCommon && steps.length > 2 ? 0 : reach, BARREN_RUN);
  for (const { link, url } of steps) {
    if (isStale && (distance > reach || isBarren)) cut(link, `endless series ${isNamed ? shape : shapeOf(url)}`);
    else chain.extend(link, hash, distance, isKnown ? chain.sameness + 1 : 0);
  }
}
