// What a sitemap's date says about a page that was fetched before.

import type { SitemapEntry } from '../../formats/sitemap/sitemap.js';
import type { FoundLink } from '../contract.js';

const HOUR_MS = 3_600_000;
/** A date begins this long before UTC's in the first time zone, and ends this long after it in the last. */
const FIRST_ZONE_MS = 14 * HOUR_MS;
const LAST_ZONE_MS = 12 * HOUR_MS;

/**
 * A date without a time stands for any moment of that day, month or year, in an unknown zone. While that lasts, the
 * page can be edited again and keep its date, so the link carries a note of when it ends.
 */
export function datesOf(
  { lastModified, periodEnd }: SitemapEntry,
  sitemap: string,
  now: number,
): Pick<FoundLink, 'modifiedAt' | 'notes'> {
  // A date that has begun nowhere would call for a revisit at every reading.
  if (lastModified === null || lastModified - FIRST_ZONE_MS > now) return {};
  if (periodEnd === undefined) return { modifiedAt: lastModified };
  const endsAt = periodEnd + LAST_ZONE_MS;
  if (endsAt <= now) return { modifiedAt: endsAt };
  return { modifiedAt: lastModified - FIRST_ZONE_MS, notes: { openDate: { endsAt, sitemap } } };
}
