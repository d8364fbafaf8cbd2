import type { Sites } from '../../config/sites.js';
import type { UrlRecord } from '../../model/records.js';
import type { Referral } from '../../storage/policy/attachments.js';
import type { CrawlReader } from '../../storage/store/reader.js';

/** By number, where those stored URLs were found whose verdict depends on the settings of that page's seed. */
export async function referralsOf(
  records: readonly UrlRecord[],
  reader: CrawlReader,
  scope: Sites,
): Promise<Map<number, Referral>> {
  const dependent = scope.isPartlyOpen ? records : records.filter(({ reason }) => reason === 'nofollow');
  const ids = [...new Set(dependent.flatMap(({ referrerId }) => referrerId ?? []))];
  const referrers = new Map<number | null, UrlRecord>();
  for (const referrer of ids.length > 0 ? await reader.records(ids) : []) referrers.set(referrer.id, referrer);
  const referrals = new Map<number, Referral>();
  for (const { id, via, referrerId } of dependent) {
    const from = referrers.get(referrerId);
    if (from) referrals.set(id, { url: from.url, kind: from.kind, isRedirect: via === 'redirect' });
  }
  return referrals;
}
