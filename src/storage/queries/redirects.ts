// Follows stored redirects forwards and backwards, one statement for each hop of a whole batch.

import type { UrlRecord, UrlState } from '../../model/records.js';
import type { Reads } from '../database.js';
import { readChains } from '../publishing/representatives.js';

export interface RedirectHop {
  url: string;
  state: UrlState;
  /** Null when it was not requested, or did not answer. */
  status: number | null;
}

export interface RedirectChain {
  /** From the first URL to the last. In a loop, the last one has been passed before. */
  hops: RedirectHop[];
  loop: boolean;
}

const MAX_HOPS = 100;

/** The redirected URLs, to be read in order of `v.url_id`. */
export const REDIRECTED = `visit v JOIN url u ON u.id = v.url_id
  WHERE v.redirect_to IS NOT NULL AND u.state = 'redirected'`;

/** One chain for each URL, in their order. */
export async function followRedirects(database: Reads, urls: readonly string[]): Promise<RedirectChain[]> {
  const chains = await readChains(database, urls, MAX_HOPS + 1);
  return urls.map((start) => {
    const chain = chains.get(start) ?? [];
    const last = chain.at(-1);
    const next = last?.record.state === 'redirected' ? last.visit?.redirectTo : null;
    const passed = chain.filter(({ record }) => record.url === next);
    const hops = [...chain, ...passed].map(({ record: { url, state }, visit }) => ({
      url,
      state,
      status: visit?.status ?? null,
    }));
    return { hops, loop: passed.length > 0 };
  });
}

/** For each record: itself, then every URL whose redirects lead to it. */
export async function withAliases(database: Reads, records: readonly UrlRecord[]): Promise<UrlRecord[][]> {
  const sql = `SELECT u.*, v.redirect_to FROM ${REDIRECTED} AND v.redirect_to IN ? ORDER BY v.url_id`;
  const leadingTo = new Map(records.map(({ url }): [string, UrlRecord[]] => [url, []]));
  for (let wanted = [...leadingTo.keys()], hops = 0; wanted.length > 0 && hops < MAX_HOPS; hops++) {
    const found = await database.all<UrlRecord & { redirectTo: string }>(sql, [wanted]);
    for (const record of found) leadingTo.get(record.redirectTo)?.push(record);
    wanted = found.map(({ url }) => url).filter((url) => !leadingTo.has(url));
    for (const url of wanted) leadingTo.set(url, []);
  }
  return records.map((record) => {
    // A Map's iterator reaches what is added meanwhile, and reaches each key once.
    const aliases = new Map([[record.url, record]]);
    for (const url of aliases.keys()) {
      for (const alias of leadingTo.get(url) ?? []) if (!aliases.has(alias.url)) aliases.set(alias.url, alias);
    }
    return [...aliases.values()];
  });
}
