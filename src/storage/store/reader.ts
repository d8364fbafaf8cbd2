import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { Capture, Counters, RobotsRecord, RunRecord, UrlRecord, Visit } from '../../model/records.js';
import type { Database } from '../database.js';
import { urlsById } from '../queries/urls.js';
import { readMetas, writeMetas } from './meta.js';
import { readCounters } from './tally.js';

/** A URL with its visit and the capture of its latest document, where it has them. */
export interface KnownUrl {
  record: UrlRecord;
  visit: Visit | null;
  capture: Capture | null;
  referrer: string | null;
}

/** Reads committed data in short statements, so it works during a crawl and never holds the writer up. */
export class CrawlReader {
  constructor(readonly database: Pick<Database, 'all' | 'allEach'>) {}

  counters(): Promise<Counters> {
    return readCounters(this.database);
  }

  /** A value that `writeMeta` stored. */
  async meta<Value>(name: string): Promise<Value | undefined> {
    return (await readMetas<Record<string, Value>>(this.database, [name]))[name];
  }

  async latestRun(): Promise<RunRecord | null> {
    return (await this.database.all<RunRecord>('SELECT * FROM run ORDER BY id DESC LIMIT 1'))[0] ?? null;
  }

  /** When the next scheduled revisit or postponed try is due. */
  async nextDueAt(): Promise<number | null> {
    const sql = 'SELECT due_at FROM url WHERE wait = ? ORDER BY due_at LIMIT 1';
    const rows = await this.database.allEach<{ dueAt: number }>(sql, [
      ['schedule'],
      ['next-run'],
      ['recheck'],
      ['retry'],
    ]);
    return rows.length === 0 ? null : Math.min(...rows.map((row) => row.dueAt));
  }

  async robots(origin: string): Promise<RobotsRecord | null> {
    return (await this.database.all<RobotsRecord>('SELECT * FROM robots WHERE origin = ?', [origin]))[0] ?? null;
  }

  /** The records of those normalised URLs that the crawl knows. */
  async lookUp(urls: readonly string[]): Promise<UrlRecord[]> {
    const wanted = new Set(urls);
    const sql = 'SELECT * FROM url WHERE fingerprint IN ?';
    return (await this.database.all<UrlRecord>(sql, [urls.map(fingerprintOf)])).filter(({ url }) => wanted.has(url));
  }

  records(ids: readonly number[]): Promise<UrlRecord[]> {
    return this.database.all('SELECT * FROM url WHERE id IN ? ORDER BY id', [ids]);
  }

  captures(ids: readonly number[]): Promise<Capture[]> {
    return this.database.all('SELECT * FROM capture WHERE id IN ? ORDER BY id', [ids]);
  }

  /** Adds visits, captures and referrers, in three statements however many records there are. */
  async describe(records: readonly UrlRecord[]): Promise<KnownUrl[]> {
    const ids = records.map((record) => record.id);
    const visits = await this.database.all<Visit>('SELECT * FROM visit WHERE url_id IN ?', [ids]);
    const captures = await this.captures(visits.flatMap((visit) => visit.captureId ?? []));
    const urlOf = await urlsById(
      this.database,
      records.flatMap((record) => record.referrerId ?? []),
    );
    const visitOf = new Map(visits.map((visit) => [visit.urlId, visit]));
    const captureOf = new Map(captures.map((capture) => [capture.urlId, capture]));
    return records.map((record) => ({
      record,
      visit: visitOf.get(record.id) ?? null,
      capture: captureOf.get(record.id) ?? null,
      referrer: urlOf.get(record.referrerId) ?? null,
    }));
  }
}

export function writeMeta(database: Database, name: string, value: unknown): Promise<void> {
  return database.write((statements) => writeMetas(statements, { [name]: value }));
}
