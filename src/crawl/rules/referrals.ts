// Where known URLs were found, for the verdicts that depend on it.
import type { Sites } from '../../config/sites.js';
import type { UrlRecord } from '../../model/records.js';
import { isAttachment, isOfficeFile, type Referral } from '../../storage/policy/attachments.js';
import type { CrawlReader } from '../../storage/store/reader.js';

export async function referralsOf(records: readonly UrlRecord[], reader: CrawlReader): Promise<Map<number, Referral>> {
  const ids = [...new Set(records.flatMap(({ referrerId }) => referrerId ?? []))];
  const referrers = new Map<number | null, UrlRecord>();
  for (const referrer of ids.length > 0 ? await reader.records(ids) : []) referrers.set(referrer.id, referrer);
  const referrals = new Map<number, Referral>();
  for (const { id, via, referrerId } of records) {
    const from = referrers.get(referrerId);
    if (from) referrals.set(id, { url: from.url, kind: from.kind, isRedirect: via === 'redirect' });
  }
  return referrals;
}

/** The ids of those that are in scope only as attachments of their referrers. */
export async function attachmentsAmong(
  records: readonly UrlRecord[],
  reader: CrawlReader,
  scope: Sites,
): Promise<Set<number>> {
  const files = records.filter(({ url, via }) => (via === 'redirect' || isOfficeFile(url)) && !scope.contains(url));
  const referrals = await referralsOf(files, reader);
  const attached = files.filter(({ id, url }) => {
    const from = referrals.get(id);
    return from && isAttachment(url, from, scope);
  });
  return new Set(attached.map(({ id }) => id));
}
