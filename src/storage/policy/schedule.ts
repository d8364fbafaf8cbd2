// When a page is due again: Nutch's DefaultFetchSchedule and AdaptiveFetchSchedule.
import type { Settings } from '../../config/schema.js';

type Schedule = Settings['schedule'];

export interface History {
  intervalSeconds: number;
  /** `unknown` on a first fetch. */
  content: 'changed' | 'unchanged' | 'unknown' | 'gone';
  /** When the page last changed. */
  changedAt: number;
  /** The seed list or a plugin fixed the interval. */
  fixed: boolean;
}

export interface NextVisit {
  intervalSeconds: number;
  dueAt: number;
}

const after = (start: number, intervalSeconds: number): NextVisit => ({
  intervalSeconds,
  dueAt: Math.round(start + intervalSeconds * 1000),
});

function adapt(schedule: Schedule, history: History, now: number): NextVisit {
  const factors = { changed: 1 - schedule.decreaseRate, unchanged: 1 + schedule.increaseRate, unknown: 1, gone: 1 };
  let interval = history.intervalSeconds * factors[history.content];
  let start = now;
  if (schedule.syncDelta) {
    const quietSeconds = (now - history.changedAt) / 1000;
    interval = Math.max(interval, quietSeconds);
    start -= quietSeconds * schedule.syncDeltaRate * 1000;
  }
  const next = after(start, Math.min(Math.max(interval, schedule.adaptiveMin), schedule.adaptiveMax));
  // A page that has been quiet for far longer than the longest interval would otherwise be due in the past, always.
  return next.dueAt > now ? next : after(now, next.intervalSeconds);
}

export function nextVisit(schedule: Schedule, history: History, now: number): NextVisit {
  const { maxInterval } = schedule;
  if (history.fixed) return after(now, history.intervalSeconds);
  if (history.content === 'gone') {
    const longer = history.intervalSeconds * 1.5;
    return after(now, longer >= maxInterval ? maxInterval * 0.9 : longer);
  }
  if (schedule.type === 'adaptive') return adapt(schedule, history, now);
  return after(now, history.intervalSeconds > maxInterval ? maxInterval * 0.9 : history.intervalSeconds);
}
