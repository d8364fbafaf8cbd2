// Keeps the URL under which a page is listed true to the redirects that lead to it now.

import type { Reads, Statements } from '../database.js';
import { representedBy } from '../policy/sighting.js';
import { type Entry, WorkingSet } from '../store/working-set.js';

type Chains = Map<string, Entry[]>;

/** For each URL, the known ones along the redirects that start there, itself first. One round trip for each hop. */
export async function loadChains(set: WorkingSet, starts: readonly string[], most = 20): Promise<Chains> {
  const chains = new Map(starts.map((url): [string, Entry[]] => [url, []]));
  let open = [...chains].map(([url, chain]) => ({ url, chain }));
  for (let hops = 0; open.length > 0 && hops < most; hops++) {
    await set.loadUrls(open);
    await set.loadVisits(open.map(({ url }) => set.byUrl.get(url)));
    open = open.flatMap(({ url, chain }) => {
      const entry = set.byUrl.get(url);
      if (!entry || chain.includes(entry)) return [];
      chain.push(entry);
      const next = entry.record.state === 'redirected' ? entry.visit?.redirectTo : null;
      return next ? { url: next, chain } : [];
    });
  }
  return chains;
}

export function readChains(database: Reads, starts: readonly string[], most?: number): Promise<Chains> {
  // A working set that is never saved only reads.
  return loadChains(new WorkingSet(database as Statements), starts, most);
}

/** For the redirects that have ended or turned, and those that have taken the place of a published page. */
export async function settleRepresentatives(set: WorkingSet): Promise<void> {
  const moves: { source: Entry; from: string | null; to: string | null }[] = [];
  set.byId.forEach((source) => {
    const from = source.storedVisit?.redirectTo ?? null;
    const to = source.visit?.redirectTo ?? null;
    // A new URL's redirect has told its target already.
    if (from !== to && source.storedVisit) moves.push({ source, from, to });
  });
  const chains = await loadChains(
    set,
    moves.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()),
  );
  for (const { source, from, to } of moves) {
    const names = [source.record.url, source.record.representative];
    for (const entry of chains.get(from ?? '') ?? []) {
      const { representative } = entry.record;
      if (representative && names.includes(representative)) entry.record = { ...entry.record, representative: null };
    }
    const end = chains.get(to ?? '')?.at(-1);
    if (end && end !== source) end.record = representedBy(end.record, source.record.url, source.visit?.status ?? 0);
  }
}
