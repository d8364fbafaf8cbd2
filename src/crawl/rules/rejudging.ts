// Brings the known URLs into line with seeds that have come or gone.

import type { Sites } from '../../config/sites.js';
import { domainOfHost } from '../../formats/url/domain.js';
import { hostNameOf } from '../../formats/url/fingerprint.js';
import type { UrlKind, UrlRecord } from '../../model/records.js';
import { type CrawlReader, writeMeta } from '../../storage/store/reader.js';
import { IS_SCHEDULED, IS_UNSCHEDULED, setRevisits } from '../../storage/store/revisits.js';
import { UNSEEDED_HOSTS } from '../../storage/store/seeds.js';
import type { RunParts } from '../setup.js';
import { applyCurrentRules } from './apply-rules.js';
import { attachmentsAmong } from './attachments.js';
import { SeedFollower } from './seed-follower.js';

/** The name in `meta` of the end of the seed table, as it was when the known URLs were last judged. */
const JUDGED_SEEDS = 'judged-seeds';

/** Whether more seeds could let in a skipped URL. Looking costs far less than judging all that is known. */
async function mayLetIn(reader: CrawlReader, scope: Sites): Promise<boolean> {
  for (const reason of ['private-address', 'scope']) {
    for await (const records of reader.scan<UrlRecord>('url', "state = 'skipped' AND reason = ?", [reason]))
      if (records.some(({ url, kind }) => scope.contains(url, kind !== 'page'))) return true;
  }
  return false;
}

/** A sitemap passes on any host, but goes with its site as a script does. */
const kindOf = ({ kind }: UrlRecord): UrlKind => (kind === 'sitemap' ? 'script' : kind);

/** A site that has lost its seed is not revisited until it is in scope again. A merely narrower scope ends no revisit. */
async function settleRevisits({ storage, plan }: RunParts, unseededHosts: readonly string[]): Promise<void> {
  const { reader, database } = storage;
  const { urlFilter } = plan.pipeline;
  const domains = new Set(unseededHosts.map((host) => domainOfHost(host)));
  for (const isWanted of domains.size > 0 ? [false, true] : [true]) {
    for await (const slice of reader.scan<UrlRecord>('url', isWanted ? IS_UNSCHEDULED : IS_SCHEDULED)) {
      const records = isWanted ? slice : slice.filter(({ url }) => domains.has(domainOfHost(hostNameOf(url))));
      const attached = await attachmentsAmong(records, reader, urlFilter.scope);
      const causes = records.map(
        (record) => urlFilter.filter(record.url, kindOf(record), record.seed === 1, attached.has(record.id)).skip,
      );
      const ids = records.filter((_, i) => (isWanted ? !causes[i] : causes[i]?.reason === 'scope')).map(({ id }) => id);
      if (ids.length > 0) await database.write((statements) => setRevisits(statements, ids, isWanted));
    }
  }
}

/** `extent` says which URLs may be outdated whatever the seeds have done. Returns whether any were judged. */
export async function rejudge(parts: RunParts, extent: 'all' | 'by seeds'): Promise<boolean> {
  const { storage, plan } = parts;
  const { reader, database } = storage;
  const { urlFilter } = plan.pipeline;
  const { 'seeds:positions': positions = 0, 'seeds:dropped': dropped } = await reader.counters();
  const unseeded = (await reader.meta<string[]>(UNSEEDED_HOSTS)) ?? [];
  const isWhole = extent === 'all' || unseeded.length > 0;
  if (!isWhole && positions === ((await reader.meta<number>(JUDGED_SEEDS)) ?? 0)) return false;
  await new SeedFollower(database).catchUp((news) => urlFilter.scope.learn(news));
  const isOutdated = isWhole || (await mayLetIn(reader, urlFilter.scope));
  if (isOutdated) await applyCurrentRules(parts);
  if (dropped) await settleRevisits(parts, unseeded);
  if (unseeded.length > 0) await writeMeta(database, UNSEEDED_HOSTS, []);
  await markJudged(parts, positions);
  return isOutdated || Boolean(dropped);
}

export function markJudged({ storage }: RunParts, positions: number): Promise<void> {
  return writeMeta(storage.database, JUDGED_SEEDS, positions);
}
