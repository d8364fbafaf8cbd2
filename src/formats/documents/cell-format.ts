// A spreadsheet stores a date as a count of days, and only the cell's number format tells the two apart
// (ECMA-376 part 1, 18.8.30 and 18.17.4).

type CellKind = 'number' | 'code' | 'percent' | 'date' | 'time' | 'date-time' | 'duration';

export interface CellFormat {
  kind: CellKind;
  /** The digits after a second's point. */
  decimals: number;
  /** For a `code`, such as a postcode or an invoice's number: its digits' places, as `0` and `#`, amid literal texts. */
  parts: string[];
}

const DAY_MS = 86_400_000;
/** Days from each system's day 0 to 1970. */
const EPOCH_DAYS = { 1900: 25_569, 1904: 24_107 };
/** The years 1 and 9999. Excel has no days before 1900, but other programs write them. */
const [FIRST_DAY, LAST_DAY] = [-693_593, 2_958_465];
const BUILT_IN_WITH_TENTHS = [47, 80];
const LONGEST_CODE = 60;
const NOT_CODES = /"[^"]*"|\[[^\]]*\]|[\\_*].|general|am\/pm|e[+-]/gi;
const PART = /"[^"]*"|\\.|./gs;

/** The formats that a file does not spell out, with those of East Asia and Thailand. */
const BUILT_IN: [CellKind, number[]][] = [
  ['percent', [9, 10, 67, 68]],
  ['date', [14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 81]],
  ['time', [18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56, 75, 76, 78, 80]],
  ['date-time', [22, 77]],
  ['duration', [46, 79]],
];

function kindOf(format: string): CellKind {
  if (/\[(?:h+|m+|s+)\]/i.test(format)) return 'duration';
  const codes = format.replace(NOT_CODES, '').split(';')[0] as string;
  // Beside a digit's place, letters are a unit or a currency.
  if (/[0#?]/.test(codes) && !/yy|dd|mm|h:m|:s|s[.,]0/i.test(codes.replace(/(?<=[0#?] )[a-z]+$/i, ''))) {
    if (codes.includes('%')) return 'percent';
    const isCode = format.length <= LONGEST_CODE && /^[0# ()-]+$/.test(codes) && /0.*0/.test(codes);
    return isCode && !/[_*[;]/.test(format) ? 'code' : 'number';
  }
  const hasTime = /[hs]/i.test(codes);
  if (/[dye]|mmm/i.test(codes) || (!hasTime && /m/i.test(codes))) return hasTime ? 'date-time' : 'date';
  return hasTime ? 'time' : 'number';
}

/** `format` is a format's code, or the number of a built-in one. */
export function cellFormatOf(format: string | number = 0): CellFormat {
  if (typeof format === 'number') {
    const kind = BUILT_IN.find(([, ids]) => ids.includes(format))?.[0] ?? 'number';
    return { kind, decimals: Number(BUILT_IN_WITH_TENTHS.includes(format)), parts: [] };
  }
  const kind = kindOf(format);
  const decimals = /s\]?[.,](0{1,3})/i.exec(format)?.[1]?.length ?? 0;
  return { kind, decimals, parts: kind === 'code' ? (format.match(PART) ?? []) : [] };
}

/** Excel shows 15 digits, and the rest is the noise of binary fractions. */
const shown = (value: number): string => String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

const isPlace = (part: string): boolean => part === '0' || part === '#';

/** The digits fill their places from the right, and the first place takes all that are left. */
function codeText(value: number, parts: readonly string[]): string {
  const digits = [...String(value)];
  const first = parts.findIndex(isPlace);
  return parts.reduceRight((text, part, at) => {
    if (!isPlace(part)) return part.replace(/^\\|^"|"$/g, '') + text;
    return (digits.splice(at === first ? 0 : -1).join('') || part.replace('#', '')) + text;
  }, '');
}

/** Dates are written as in ISO 8601, since a built-in format's order of day and month is the reader's. */
export function cellText(value: number, format: CellFormat, system: keyof typeof EPOCH_DAYS): string {
  const { kind, decimals } = format;
  if (kind === 'percent') return `${shown(value * 100)}%`;
  if (kind === 'code') return Number.isSafeInteger(value) && value >= 0 ? codeText(value, format.parts) : shown(value);
  const day = value + (system === 1904 ? 1462 : 0);
  if (kind === 'number' || !(day >= FIRST_DAY && day < LAST_DAY + 1)) return shown(value);
  if (value < 0 && (kind === 'duration' || kind === 'time')) return `-${cellText(-value, format, system)}`;
  const step = 10 ** (3 - decimals);
  const ms = Math.round((value * DAY_MS) / step) * step;
  // The system of 1900 counts a 29 February in that year.
  const days = EPOCH_DAYS[system] - (system === 1900 && value >= 0 && value < 60 ? 1 : 0);
  const iso = new Date(ms - days * DAY_MS).toISOString();
  const date = iso.slice(0, 10);
  const time = decimals > 0 ? iso.slice(11, 20 + decimals) : iso.slice(11, 19).replace(/:00$/, '');
  if (kind === 'duration') return Math.floor(ms / 3_600_000) + time.slice(2);
  return kind === 'date' ? date : kind === 'time' ? time : `${date} ${time}`;
}
