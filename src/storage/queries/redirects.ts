// Follows stored redirects forwards and backwards, one statement for each hop of a whole batch.

import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { UrlRecord, UrlState } from '../../model/records.js';
import type { Reads } from '../database.js';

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

interface Step extends RedirectHop {
  redirectTo: string | null;
}

const MAX_HOPS = 100;

/** The redirected URLs, to be read in order of `v.url_id`. */
export const REDIRECTED = `visit v JOIN url u ON u.id = v.url_id
  WHERE v.redirect_to IS NOT NULL AND u.state = 'redirected'`;

const targetOf = (step: Step | undefined): string | null => (step?.state === 'redirected' ? step.redirectTo : null);

function chainFrom(url: string, steps: ReadonlyMap<string, Step>): RedirectChain {
  const hops: RedirectHop[] = [];
  for (let step = steps.get(url); step && hops.length <= MAX_HOPS; step = steps.get(targetOf(step) ?? '')) {
    const hop = { url: step.url, state: step.state, status: step.status };
    const loop = hops.some((earlier) => earlier.url === hop.url);
    hops.push(hop);
    if (loop) return { hops, loop };
  }
  return { hops, loop: false };
}

/** One chain for each URL, in their order. */
export async function followRedirects(database: Reads, urls: readonly string[]): Promise<RedirectChain[]> {
  const sql = `SELECT u.url, u.state, v.status, v.redirect_to
    FROM url u LEFT JOIN visit v ON v.url_id = u.id WHERE u.fingerprint IN ?`;
  const steps = new Map<string, Step>();
  for (let wanted = urls, hops = 0; wanted.length > 0 && hops <= MAX_HOPS; hops++) {
    const found = await database.all<Step>(sql, [wanted.map(fingerprintOf)]);
    for (const step of found) steps.set(step.url, step);
    wanted = found.flatMap((step) => targetOf(step) ?? []).filter((url) => !steps.has(url));
  }
  return urls.map((url) => chainFrom(url, steps));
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
