import type { Counters, HostRecord, UrlRecord, Visit } from '../../model/records.js';
import type { Reads, Statements } from '../database.js';
import { isCounted } from '../policy/next-state.js';

const HOST_COUNTS = ['known', 'queued', 'fetched', 'failed', 'guessDebt'] as const;
/** RFC 6838, section 4.2. A server may send more than PostgreSQL takes as a key. */
const MAX_TYPE_LENGTH = 255;
type HostCounts = Pick<HostRecord, (typeof HOST_COUNTS)[number]>;

export async function readCounters(statements: Reads): Promise<Counters> {
  const rows = await statements.all<{ name: string; value: number }>(
    'SELECT name, value FROM counter WHERE value <> 0',
  );
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

/** Changes to the running totals, so that progress and `status` never count rows. docs/storage.md lists the names. */
export class Tally {
  private readonly totals = new Map<string, number>();
  private readonly hosts = new Map<number, HostCounts>();

  add(name: string, amount: number): void {
    this.totals.set(name, (this.totals.get(name) ?? 0) + amount);
  }

  recordChanged(before: UrlRecord | null, after: UrlRecord): void {
    if (before) this.countRecord(before, -1);
    this.countRecord(after, 1);
  }

  visitChanged(before: Visit | null, after: Visit): void {
    if (before) this.countVisit(before, -1);
    this.countVisit(after, 1);
  }

  async save(statements: Statements): Promise<HostRecord[]> {
    const stored = await readCounters(statements);
    const changed = [...this.totals].filter(([, amount]) => amount !== 0);
    const counters = changed.map(([name, amount]) => ({ name, value: (stored[name] ?? 0) + amount }));
    await statements.insert('counter', counters, 'name');
    if (this.hosts.size === 0) return [];
    const hosts = await statements.all<HostRecord>('SELECT * FROM host WHERE id IN ?', [[...this.hosts.keys()]]);
    for (const host of hosts) for (const name of HOST_COUNTS) host[name] += this.hosts.get(host.id)?.[name] ?? 0;
    await statements.update('host', hosts, 'id', HOST_COUNTS);
    return hosts;
  }

  private countRecord(record: UrlRecord, sign: 1 | -1): void {
    let host = this.hosts.get(record.hostId);
    if (!host) {
      host = { known: 0, queued: 0, fetched: 0, failed: 0, guessDebt: 0 };
      this.hosts.set(record.hostId, host);
    }
    const { state, reason } = record;
    const missed = state === 'gone' || state === 'failed';
    host.known += sign;
    this.add(`state:${state}`, sign);
    if (record.band !== null) {
      host.queued += sign;
      this.add('queued', sign);
    }
    if (record.wait !== null) this.add(`wait:${record.wait}`, sign);
    if (record.counted) this.add('pages', sign);
    if (record.guess && record.kind !== 'sitemap') host.guessDebt += missed ? sign : state === 'fetched' ? -sign : 0;
    if (state === 'fetched') {
      host.fetched += sign;
      if (isCounted(record.kind)) this.add('documents', sign);
      if (record.seed) this.add('seeds:fetched', sign);
    }
    if (missed && !record.guess) host.failed += sign;
    if (state === 'skipped') this.add(`skip:${reason}`, sign);
    else if (missed && record.guess) this.add('wrong-guesses', sign);
    else if (reason !== null) this.add(`problem:${reason}`, sign);
  }

  private countVisit(visit: Visit, sign: 1 | -1): void {
    if (visit.status !== null) this.add(`status:${visit.status}`, sign);
    if (visit.contentType !== null) this.add(`type:${visit.contentType.slice(0, MAX_TYPE_LENGTH)}`, sign);
    if (visit.indexState !== 'out') this.add(`index:${visit.indexState}`, sign);
    if (visit.captureId !== null && visit.exclusion !== null) this.add(`excluded:${visit.exclusion}`, sign);
  }
}
