// Tables that last for one export or dump. With no name, SQLite keeps them in a file that is gone when the process is.
import type { Reads } from '../database.js';
import { slices } from '../slices.js';
import { SqliteDatabase } from './database.js';

const MAX_SAMPLE_PAGE_BYTES = 1 << 20;
const SLICE = 2000;

/** A map that may outgrow memory. Its values are stored as JSON. */
export class ScratchMap<Value> {
  private readonly database = new SqliteDatabase('', [
    'CREATE TABLE entry (name TEXT PRIMARY KEY, json TEXT NOT NULL)',
  ]);

  set(entries: readonly [name: string, value: Value][]): Promise<void> {
    const rows = entries.map(([name, value]) => ({ name, json: JSON.stringify(value) }));
    return this.database.write((statements) => statements.insert('entry', rows, 'name'));
  }

  /** One for each name, in their order. */
  async get(names: readonly string[]): Promise<(Value | undefined)[]> {
    const rows = await this.database.all<{ name: string; json: string }>('SELECT * FROM entry WHERE name IN ?', [
      names,
    ]);
    const values = new Map<string, Value>(rows.map(({ name, json }) => [name, JSON.parse(json)]));
    return names.map((name) => values.get(name));
  }

  close(): Promise<void> {
    return this.database.close();
  }
}

/** A crawl's HTML pages by host. They are listed at the first call. */
export class HostSamples {
  private readonly database = new SqliteDatabase('', [
    `CREATE TABLE candidate (host_id INTEGER, fingerprint INTEGER, capture_id INTEGER,
      PRIMARY KEY (host_id, fingerprint, capture_id))`,
  ]);
  private listing: Promise<void> | undefined;

  constructor(private readonly crawl: Reads) {}

  /** The lowest fingerprints are a fair sample that does not depend on filters or on the order of the crawl. */
  async captureIds(hostId: number, count: number): Promise<number[]> {
    this.listing ??= this.list();
    await this.listing;
    const sql = 'SELECT capture_id FROM candidate WHERE host_id = ? ORDER BY fingerprint LIMIT ?';
    return (await this.database.all<{ captureId: number }>(sql, [hostId, count])).map(({ captureId }) => captureId);
  }

  close(): Promise<void> {
    return this.database.close();
  }

  private async list(): Promise<void> {
    const sql = `SELECT u.id, u.host_id, u.fingerprint, v.capture_id
      FROM url u JOIN visit v ON v.url_id = u.id JOIN capture c ON c.id = v.capture_id
      WHERE u.id > ? AND u.state = 'fetched' AND u.kind = 'page' AND c.payload_bytes <= ${MAX_SAMPLE_PAGE_BYTES}
        AND v.content_type IN ('text/html', 'application/xhtml+xml') ORDER BY u.id`;
    for await (const rows of slices<{ id: number }>(this.crawl, sql, (last) => [last?.id ?? -1], SLICE)) {
      const candidates = rows.map(({ id: _, ...candidate }) => candidate);
      await this.database.write((statements) => statements.insert('candidate', candidates));
    }
  }
}
