import type { UrlState } from '../../model/records.js';
import { followRedirects, type RedirectChain } from '../../storage/queries/redirects.js';
import { redirectingUrls } from '../../storage/queries/reports.js';
import { lastIdOf, type ReportSource, type Slice, type SliceQuery } from './source.js';

export interface RedirectRow extends RedirectChain {
  url: string;
  status: number | null;
  /** Where the chain ends, and what became of that. */
  target: string;
  targetState: UrlState;
  targetStatus: number | null;
}

export async function redirects({ database }: ReportSource, query: SliceQuery): Promise<Slice<RedirectRow>> {
  const starts = await redirectingUrls(database, query);
  const urls = starts.map((start) => start.url);
  const chains = await followRedirects(database, urls);
  const rows = starts.flatMap((start, i) => {
    const [chain, end] = [chains[i], chains[i]?.hops.at(-1)];
    return chain && end
      ? { ...start, target: end.url, targetState: end.state, targetStatus: end.status, ...chain }
      : [];
  });
  return { rows, lastId: lastIdOf(starts, query.limit) };
}
