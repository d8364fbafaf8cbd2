// What a page says once the echoes of its own URL are taken out. Two pages with one content hash bring the same.
import { hash } from 'node:crypto';
import { dateWordsOf, unwrapped } from '../../formats/url/shape.js';

const WORD = /\p{L}+|\d+(?:[.,]\d+(?![.,]?\d))?/gu;
const CLOCK =
  /\d\d?:\d\d:\d\d(?:[.,]\d+)?|\d[.,]\d+ ?(?:ms|s|sec|seconds)\b|(?<=\b(?:page:|template:|took|(?:generated|rendered|served) in) )\d+ ?ms\b|\b1\d{9}(?:\d{3})?\b/g;
const DOTTED_DATE = /\b\d\d?\.\d\d?\.\d{2,4}\b/g;
const ORDINAL = /(?<=\d)(?:st|nd|rd|th)\b/g;
const NUMERIC_DATE = /\b(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[-/.]\d{4})\b/g;
const YEAR = /^(?:1[5-9]|2\d)\d\d$/;
/** Words whose number is a place in the calendar. */
const DATE_UNIT =
  /^(?:days?|weeks?|wk|w|cw|months?|years?|q|quarter|tage?|kw|woche|jours?|semaine|días?|semana|settimana|de|of|[年月日년월일周週])$/;
/** So many numbers that count upwards are the days of a week or a month. */
const GRID_RUN = 5;
/** A shop's header says "0 items" or "no products in the cart" on every page. */
const SAYS_EMPTY =
  /\b(?:no|0(?! items?\b(?! found))) (?:more |matching |upcoming |further )?(?:events?|results?|items?|posts?|entries|products?|articles?|records?|matches)\b(?! in (?:your |the )?(?:cart|basket|bag))|\bnothing (?:was )?(?:found|here|scheduled|planned|to (?:show|see|display|list))|\bkeine (?:termine|ergebnisse|einträge|veranstaltungen|treffer)|\baucun (?:résultat|événement)|\bno hay (?:eventos|resultados)/i;

export const saysEmpty = (text: string): boolean => SAYS_EMPTY.test(text);

export function wordsOf(text: string): string[] {
  return text.toLowerCase().replace(CLOCK, ' ').match(WORD) ?? [];
}

export const isNumber = (word: string): boolean => word.charCodeAt(0) <= 0x39;

/** Short, since it is stored with queued URLs. A collision only makes one page of a chain count as stale. */
export function contentHashOf(words: Iterable<string>, hrefs: readonly string[]): string {
  return hash('sha1', `${[...words].join(' ')}\n${hrefs.join(' ')}`, 'base64url').slice(0, 6);
}

/** Without the numbers that a page takes from these, which may count from 0 or 1. */
export function withoutEchoes(words: readonly string[], numbers: readonly number[]): string[] {
  const echoes = new Set(numbers.flatMap((number) => [String(number), String(number + 1)]));
  return words.filter((word) => !isNumber(word) || !echoes.has(word));
}

/** Each word once, since months differ in length, and without whatever may be part of a date. */
export function withoutDates(text: string, numbers: readonly number[]): string[] {
  const { months, weekdays } = dateWordsOf();
  const words = new Set(wordsOf(text.replace(DOTTED_DATE, ' ').replace(ORDINAL, '')));
  const isDatePart = (word: string): boolean =>
    isNumber(word) ? /^(?:[0-4]?\d|5[0-3]|(?:1[5-9]|2\d)\d\d)$/.test(word) : months.has(word) || weekdays.has(word);
  return withoutEchoes([...words], numbers)
    .filter((word) => !isDatePart(word))
    .sort();
}

function isGrid(numbers: readonly string[]): boolean {
  let run = 0;
  return numbers.some((number, i) => {
    run = Number(number) === Number(numbers[i - 1]) + 1 ? run + 1 : 1;
    return run >= GRID_RUN;
  });
}

/** The numbers of a dated page that are no part of a date or a grid of days, each with the words that it stands between. */
export function figuresOf(text: string, echoes: readonly number[]): { place: string; value: number }[] {
  const { months, weekdays } = dateWordsOf();
  const isDateWord = (word: string): boolean => months.has(word) || weekdays.has(word) || DATE_UNIT.test(word);
  const words = wordsOf(text.replace(NUMERIC_DATE, ' ').replace(ORDINAL, ''));
  const figures: { place: string; value: number }[] = [];
  const uses = new Map<string, number>();
  for (let start = 0, end = 0; start < words.length; start = ++end) {
    while (end < words.length && isNumber(words[end] as string)) end++;
    const numbers = words.slice(start, end);
    if (isGrid(numbers)) continue;
    const [before = '', after = ''] = [words[start - 1], words[end]];
    const [followsDate, leadsToDate] = [isDateWord(before), isDateWord(after)];
    const label = `${followsDate ? '' : before} ${leadsToDate ? '' : after}`;
    numbers.forEach((number, i) => {
      if (YEAR.test(number) || (followsDate && i === 0) || (leadsToDate && i === numbers.length - 1)) return;
      const use = (uses.get(label) ?? 0) + 1;
      uses.set(label, use);
      const value = Number(number.replace(',', '.'));
      if (!echoes.includes(value)) figures.push({ place: `${label} ${use}`, value });
    });
  }
  return figures;
}

/** Each word once, without those of the URL, which breadcrumbs and search boxes repeat. */
export function withoutUrlWords(text: string, url: string): string[] {
  const words = new Set(wordsOf(unwrapped(text)));
  for (const word of wordsOf(unwrapped(url))) words.delete(word);
  return [...words].sort();
}
