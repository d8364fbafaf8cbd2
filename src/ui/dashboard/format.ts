const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const BRIEF = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const formatCount = (count: number): string => WHOLE.format(count);
export const formatBrief = (count: number): string => BRIEF.format(count);
export const formatRate = (rate: number): string => (rate < 10 && rate > 0 ? rate.toFixed(1) : formatCount(rate));
export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
export const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** A line never breaks between a number and its unit. */
const measure = (count: number, unit: string): string => `${count}\u00a0${unit}`;

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return measure(ms < 9950 ? +(ms / 1000).toFixed(1) : seconds, 's');
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${measure(minutes, 'min')} ${measure(seconds % 60, 's')}`;
  if (minutes < 2880) return `${measure(Math.floor(minutes / 60), 'h')} ${measure(minutes % 60, 'min')}`;
  return measure(Math.round(minutes / 1440), 'days');
}

export const formatTime = (time: number | string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const withoutScheme = (url: string): string => url.replace(/^https?:\/\//, '');
