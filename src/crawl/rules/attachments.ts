import type { Sites } from '../../config/sites.js';
import type { UrlRecord } from '../../model/records.js';
import { isAttachment, isOfficeFile } from '../../storage/policy/attachments.js';
import type { CrawlReader } from '../../storage/store/reader.js';

/** The numbers of those stored URLs that are in scope only as attachments of their referrers. */
export async function attachmentsAmong(
  records: readonly UrlRecord[],
  reader: CrawlReader,
  scope: Sites,
): Promise<Set<number>> {
  const files = records.filter(({ url, via }) => (via === 'redirect' || isOfficeFile(url)) && !scope.contains(url));
  const ids = files.flatMap(({ referrerId }) => referrerId ?? []);
  const referrers = new Map<number | null, UrlRecord>();
  for (const referrer of ids.length > 0 ? await reader.records(ids) : []) referrers.set(referrer.id, referrer);
  const attached = files.filter(({ url, via, referrerId }) => {
    const from = referrers.get(referrerId);
    return from && isAttachment(url, { url: from.url, kind: from.kind, isRedirect: via === 'redirect' }, scope);
  });
  return new Set(attached.map(({ id }) => id));
}
