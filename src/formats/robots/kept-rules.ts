import type { RobotsRecord } from '../../model/records.js';
import { parseRobots } from './robots.js';

/** RFC 9309, section 2.3.1.4, gives this as a long time to be without the file. */
const KEPT_MS = 30 * 86_400_000;

/** A firewall that turns the crawler away, or a maintenance page in place of robots.txt, has not lifted the site's rules. */
export const isWithheld = (status: number, body: Uint8Array | string): boolean =>
  status === 401 || status === 403 || parseRobots(body, []).isOtherText;

/** Whether the rules of `stored` stand in for a file that is withheld. That answer is not stored while they do. */
export function keepsRules(stored: RobotsRecord | null, now: number): stored is RobotsRecord {
  if (!stored?.body || now - stored.fetchedAt >= KEPT_MS) return false;
  return !isWithheld(stored.status, Buffer.from(stored.body, 'base64'));
}

export function keptRulesWarning({ origin, fetchedAt }: RobotsRecord, status: number): string {
  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  return `${origin}/robots.txt answers ${status < 300 ? 'with another page' : `HTTP ${status}`}, so its rules of ${day(fetchedAt)} hold until ${day(fetchedAt + KEPT_MS)}.`;
}
