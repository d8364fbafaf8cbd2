import { fingerprintOf, partitionOf } from '../../formats/url/fingerprint.js';
import type { HostRecord, UrlRecord, Visit } from '../../model/records.js';
import type { Reads, SqlParameter, Statements } from '../database.js';
import type { UrlHistory } from '../policy/next-state.js';
import { Tally } from './tally.js';

/** A URL's rows as they are now, and as the tables hold them. */
export interface Entry extends UrlHistory {
  readonly storedRecord: UrlRecord | null;
  /** Undefined until the visit has been looked for. */
  storedVisit: Visit | null | undefined;
}

export async function nextId(statements: Reads, table: string, column: string, first: number): Promise<number> {
  const [row] = await statements.all<{ last: number | null }>(`SELECT max(${column}) AS last FROM ${table}`);
  return row?.last == null ? first : row.last + 1;
}

/** Returns the ids of those whose visit had not been looked for. */
function markVisitsSought(entries: Iterable<Entry | undefined>): number[] {
  const ids: number[] = [];
  for (const entry of entries) {
    if (!entry || entry.storedVisit !== undefined) continue;
    entry.storedVisit = null;
    ids.push(entry.record.id);
  }
  return ids;
}

/** The fields that differ in any of these rows. A fetch changes about a quarter of them. */
function changedFields(rows: readonly UrlRecord[], stored: readonly UrlRecord[]): (keyof UrlRecord)[] {
  const fields = Object.keys(stored[0] ?? {}) as (keyof UrlRecord)[];
  return fields.filter((field) => rows.some((row, i) => row[field] !== stored[i]?.[field]));
}

/**
 * The rows that one transaction works on. They are read and written in a fixed number of batch statements, and
 * changed in memory in between. Rows are replaced, never mutated, so a changed row is one that is not the stored one.
 * Every write to `url` and `visit` goes through here, which is what keeps the counters exact.
 */
export class WorkingSet {
  readonly byId = new Map<number, Entry>();
  readonly byUrl = new Map<string, Entry>();
  private readonly hostsByName = new Map<string, HostRecord>();

  constructor(readonly statements: Statements) {}

  add(record: UrlRecord): Entry {
    return this.enter({ record, visit: null, storedRecord: null, storedVisit: null });
  }

  /** Loads the URLs that a condition selects. Those that are here already keep their changes. */
  async load(condition: string, parameters: readonly SqlParameter[]): Promise<Entry[]> {
    const records = await this.statements.all<UrlRecord>(`SELECT * FROM url WHERE ${condition}`, parameters);
    return records.map(
      (record) =>
        this.byId.get(record.id) ?? this.enter({ record, visit: null, storedRecord: record, storedVisit: undefined }),
    );
  }

  async loadIds(ids: readonly number[]): Promise<void> {
    const missing = ids.filter((id) => !this.byId.has(id));
    if (missing.length > 0) await this.load('id IN ?', [missing]);
  }

  async loadUrls(targets: readonly { url: string; fingerprint?: number }[]): Promise<void> {
    const missing = targets.filter(({ url }) => !this.byUrl.has(url));
    const fingerprints = missing.map(({ url, fingerprint }) => fingerprint ?? fingerprintOf(url));
    if (missing.length > 0) await this.load('fingerprint IN ?', [fingerprints]);
  }

  async loadVisits(entries: Iterable<Entry | undefined>): Promise<void> {
    const ids = markVisitsSought(entries);
    if (ids.length > 0) this.attach(await this.statements.all<Visit>('SELECT * FROM visit WHERE url_id IN ?', [ids]));
  }

  /** Loads the URLs whose stored visit meets a condition, with their visits. */
  async loadVisited(condition: string, parameters: readonly SqlParameter[]): Promise<Entry[]> {
    const visits = await this.statements.all<Visit>(`SELECT * FROM visit WHERE ${condition}`, parameters);
    await this.loadIds(visits.map((visit) => visit.urlId));
    this.attach(visits.filter((visit) => this.byId.get(visit.urlId)?.storedVisit === undefined));
    return visits.flatMap((visit) => this.byId.get(visit.urlId) ?? []);
  }

  /** Finds or creates these hosts, for `hostId`. */
  async loadHosts(names: ReadonlySet<string>): Promise<void> {
    if (names.size === 0) return;
    const stored = await this.statements.all<HostRecord>('SELECT * FROM host WHERE name IN ?', [[...names]]);
    for (const host of stored) this.hostsByName.set(host.name, host);
    const missing = [...names].filter((name) => !this.hostsByName.has(name));
    if (missing.length === 0) return;
    const firstId = await nextId(this.statements, 'host', 'id', 1);
    const empty = { known: 0, queued: 0, fetched: 0, failed: 0, guessDebt: 0, notBefore: 0, cutShapes: null };
    const created = missing.map(
      (name, i): HostRecord => ({ id: firstId + i, name, partitionId: partitionOf(name), ...empty }),
    );
    await this.statements.insert('host', created);
    for (const host of created) this.hostsByName.set(host.name, host);
  }

  hostId(name: string): number {
    const host = this.hostsByName.get(name);
    if (!host) throw new Error(`the host ${name} was not loaded`);
    return host.id;
  }

  /** Writes what changed, with the counters, and returns the hosts that this touched. */
  async save(tally: Tally = new Tally()): Promise<HostRecord[]> {
    const added: UrlRecord[] = [];
    const changed: UrlRecord[] = [];
    const replaced: UrlRecord[] = [];
    const visits: Visit[] = [];
    this.byId.forEach(({ record, storedRecord, visit, storedVisit }) => {
      if (record !== storedRecord) {
        (storedRecord ? changed : added).push(record);
        if (storedRecord) replaced.push(storedRecord);
        tally.recordChanged(storedRecord, record);
      }
      if (visit && visit !== storedVisit) {
        visits.push(visit);
        tally.visitChanged(storedVisit ?? null, visit);
      }
    });
    await this.statements.insert('url', added);
    const fields = changedFields(changed, replaced);
    if (fields.length > 0) await this.statements.update('url', changed, 'id', fields);
    await this.statements.insert('visit', visits, 'urlId');
    return tally.save(this.statements);
  }

  private attach(visits: readonly Visit[]): void {
    for (const visit of visits) Object.assign(this.byId.get(visit.urlId) ?? {}, { visit, storedVisit: visit });
  }

  private enter(entry: Entry): Entry {
    this.byId.set(entry.record.id, entry);
    this.byUrl.set(entry.record.url, entry);
    return entry;
  }
}
