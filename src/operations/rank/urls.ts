// What LinkRank needs to know of every URL, in typed arrays: a Map holds too few entries, at several times the size.

import type { Settings } from '../../config/schema.js';
import { domainOfHost } from '../../formats/url/domain.js';
import { fingerprintOf } from '../../formats/url/fingerprint.js';
import { getPage } from '../../formats/url/parts.js';
import type { Database } from '../../storage/database.js';
import { allHosts } from '../../storage/queries/hosts.js';
import { type RankedUrl, rankedUrls, redirectTargets } from '../../storage/queries/link-rank.js';
import { urlCount } from '../../storage/queries/urls.js';

export const UNKNOWN = -1;

const MAX_HOPS = 20;

function numberer(): (name: string) => number {
  const numbers = new Map<string, number>();
  return (name) => numbers.get(name) ?? numbers.set(name, numbers.size).size - 1;
}

/** The URLs that links may count for, by id. Skipped URLs, sitemaps and assets are not among them. */
export class RankUrls {
  readonly isFetched: Uint8Array;
  readonly hosts: Uint32Array;
  readonly domains: Uint32Array;
  /** URLs that differ only in their query share a number. Filled only under `limitPage`. */
  readonly pages: Uint32Array;
  readonly landing: Uint32Array;
  private readonly fingerprints: Float64Array;
  /** An open-addressed table of ids, by fingerprint. */
  private readonly slots: Int32Array;

  private constructor(readonly count: number) {
    this.isFetched = new Uint8Array(count);
    this.hosts = new Uint32Array(count);
    this.domains = new Uint32Array(count);
    this.pages = new Uint32Array(count);
    this.landing = new Uint32Array(count).map((_, id) => id);
    this.fingerprints = new Float64Array(count);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(count * 2 + 2))).fill(UNKNOWN);
  }

  static async load(database: Database, settings: Settings['scoring']): Promise<RankUrls> {
    const urls = new RankUrls(await urlCount(database));
    const [domainNumber, pageNumber] = [numberer(), numberer()];
    const domainOf = new Map<number, number>();
    for await (const hosts of allHosts(database))
      for (const { id, name } of hosts) domainOf.set(id, domainNumber(domainOfHost(name)));
    for await (const rows of rankedUrls(database, urls.count, settings.limitPage)) {
      for (const row of rows) {
        urls.add(row, domainOf.get(row.hostId) ?? 0);
        if (settings.limitPage) urls.pages[row.id] = pageNumber(getPage(row.url) ?? row.url);
      }
    }
    await urls.followRedirects(database);
    return urls;
  }

  idOf(fingerprint: number): number {
    return this.slots[this.slotOf(fingerprint)] as number;
  }

  private add({ id, fingerprint, hostId, state }: RankedUrl, domain: number): void {
    this.slots[this.slotOf(fingerprint)] = id;
    this.fingerprints[id] = fingerprint;
    this.isFetched[id] = Number(state === 'fetched');
    this.hosts[id] = hostId;
    this.domains[id] = domain;
  }

  private slotOf(fingerprint: number): number {
    const mask = this.slots.length - 1;
    for (let slot = fingerprint & mask; ; slot = (slot + 1) & mask) {
      const id = this.slots[slot] as number;
      if (id === UNKNOWN || this.fingerprints[id] === fingerprint) return slot;
    }
  }

  private async followRedirects(database: Database): Promise<void> {
    const next = this.landing.slice();
    for await (const rows of redirectTargets(database, this.count)) {
      for (const row of rows) {
        const target = this.idOf(fingerprintOf(row.redirectTo));
        if (target !== UNKNOWN) next[row.urlId] = target;
      }
    }
    for (let id = 0; id < this.count; id++) {
      let end = id;
      for (let hops = 0; hops < MAX_HOPS && next[end] !== end; hops++) end = next[end] as number;
      // A loop leads nowhere.
      if (next[end] === end) this.landing[id] = end;
    }
  }
}
