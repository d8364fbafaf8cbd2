import type { RobotsRecord } from '../../model/records.js';

/** RFC 9309, section 2.3.1.4, gives this as a long time to be without the file. */
const KEPT_MS = 30 * 86_400_000;

/** A firewall that turns the crawler away from robots.txt has not lifted the site's rules. */
export const isRefusal = (status: number): boolean => status === 401 || status === 403;

/** Whether the rules of `stored` stand in for a file that is refused. A refusal is not stored while they do. */
export function keepsRules(stored: RobotsRecord | null, now: number): stored is RobotsRecord {
  return stored !== null && stored.body !== '' && now - stored.fetchedAt < KEPT_MS;
}

export function keptRulesWarning({ origin, fetchedAt }: RobotsRecord, status: number): string {
  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  return `${origin}/robots.txt answers HTTP ${status}, so its rules of ${day(fetchedAt)} hold until ${day(fetchedAt + KEPT_MS)}.`;
}
