// What indexes read from the outbox, and how far each has got.

import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { CapturePosition, Refusal } from '../../model/records.js';
import type { Database, Reads, SqlParameter } from '../database.js';

interface ChangedUrl {
  position: number;
  urlId: number;
  url: string;
  fingerprint: number;
  representative: string | null;
  /** The OPIC score. */
  score: number;
}

export interface PageChange extends ChangedUrl, CapturePosition {
  captureId: number;
  fetchedAt: number;
  digest: string;
}

export type OutboxRow = PageChange | (ChangedUrl & { captureId: null });

export interface SinkRecord {
  name: string;
  position: number;
  /** Why the latest try to reach it failed. */
  error: string | null;
}

/** A version that is no change takes its page's place with no new row, so the capture is the visit's. */
const ROWS = `SELECT o.position, o.url_id, c.id AS capture_id, u.url, u.fingerprint, u.representative, u.score,
    c.fetched_at, c.digest, c.segment_id, c.start, c.request_bytes, c.response_bytes, c.document_bytes, c.rendering_bytes
  FROM outbox o JOIN url u ON u.id = o.url_id
    LEFT JOIN visit v ON v.url_id = o.url_id AND o.capture_id IS NOT NULL LEFT JOIN capture c ON c.id = v.capture_id`;

/** PostgreSQL takes no NUL in text, and a server's message may quote a whole document. */
const storable = (message: string): string => message.replaceAll('\0', '').slice(0, 1000);

/** Tells this crawl from an earlier one in the same place, whose caches may have been left behind. */
export async function crawlStamp(database: Reads): Promise<string> {
  const [first] = await database.all<{ startedAt: number }>('SELECT started_at FROM run ORDER BY id LIMIT 1');
  return String(first?.startedAt ?? 0);
}

/** The LinkRank scores of those URLs that have one. */
export async function linkRanks(database: Reads, urls: string[]): Promise<Map<string, number>> {
  const rows = await database.all<{ url: string; score: number }>(
    'SELECT u.url, r.score FROM url u JOIN link_rank r ON r.url_id = u.id WHERE u.fingerprint IN ?',
    [urls.map(fingerprintOf)],
  );
  return new Map(rows.map(({ url, score }) => [url, score]));
}

export class Outbox {
  constructor(private readonly database: Database) {}

  /** The position of the latest change. */
  head(): Promise<number> {
    return this.number('SELECT max(position) AS n FROM outbox');
  }

  after(position: number, limit: number): Promise<OutboxRow[]> {
    return this.database.all(`${ROWS} WHERE o.position > ? ORDER BY o.position LIMIT ?`, [position, limit]);
  }

  ofUrls(urlIds: readonly number[]): Promise<OutboxRow[]> {
    return this.database.all(`${ROWS} WHERE o.url_id IN ? ORDER BY o.position`, [urlIds]);
  }

  ofFingerprints(fingerprints: readonly number[]): Promise<OutboxRow[]> {
    return this.database.all(`${ROWS} WHERE u.fingerprint IN ? ORDER BY o.position`, [fingerprints]);
  }

  backlog(position: number): Promise<number> {
    return this.number('SELECT count(*) AS n FROM outbox WHERE position > ?', [position]);
  }

  /** The URLs of the oldest and the newest pages that a sink has taken. */
  async samples({ name, position }: Pick<SinkRecord, 'name' | 'position'>, each: number): Promise<string[]> {
    const sql = (order: string): string => `SELECT u.url FROM outbox o JOIN url u ON u.id = o.url_id
      WHERE o.position <= ? AND o.capture_id IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM refusal r WHERE r.sink = ? AND r.url_id = o.url_id)
      ORDER BY o.position ${order} LIMIT ?`;
    const oldest = await this.database.all<{ url: string }>(sql('ASC'), [position, name, each]);
    const newest = await this.database.all<{ url: string }>(sql('DESC'), [position, name, each]);
    return [...new Set([...oldest, ...newest].map(({ url }) => url))];
  }

  sinks(): Promise<SinkRecord[]> {
    return this.database.all('SELECT * FROM sink ORDER BY name');
  }

  async position(name: string): Promise<number> {
    return this.number('SELECT position AS n FROM sink WHERE name = ?', [name]);
  }

  /** Records what became of the documents sent, and with `position` that the sink has everything up to there. */
  acknowledge(name: string, sent: readonly number[], refusals: readonly Refusal[], position?: number): Promise<void> {
    const refusedAt = Date.now();
    const reasons = new Map(refusals.map(({ urlId, reason }) => [urlId, storable(String(reason))]));
    const rows = [...reasons].map(([urlId, reason]) => ({ sink: name, urlId, reason, refusedAt }));
    return this.database.write(async (statements) => {
      await statements.run('DELETE FROM refusal WHERE sink = ? AND url_id IN ?', [name, [...sent, ...reasons.keys()]]);
      await statements.insert('refusal', rows);
      if (position !== undefined) await statements.insert('sink', [{ name, position, error: null }], 'name');
    });
  }

  /** Has everything sent again. */
  rewind(name: string): Promise<void> {
    return this.database.write(async (statements) => {
      await statements.run('DELETE FROM refusal WHERE sink = ?', [name]);
      await statements.insert('sink', [{ name, position: 0, error: null }], 'name');
    });
  }

  noteError(name: string, error: string | null): Promise<void> {
    const sql = 'INSERT INTO sink VALUES (?, 0, ?) ON CONFLICT (name) DO UPDATE SET error = excluded.error';
    return this.database.write((statements) => statements.run(sql, [name, error && storable(error)]));
  }

  refusalCount(name: string): Promise<number> {
    return this.number('SELECT count(*) AS n FROM refusal WHERE sink = ?', [name]);
  }

  refusals(name: string, afterUrlId: number, limit: number): Promise<(Refusal & { url: string })[]> {
    const sql = `SELECT r.url_id, r.reason, u.url FROM refusal r JOIN url u ON u.id = r.url_id
      WHERE r.sink = ? AND r.url_id > ? ORDER BY r.url_id LIMIT ?`;
    return this.database.all(sql, [name, afterUrlId, limit]);
  }

  private async number(sql: string, parameters?: readonly SqlParameter[]): Promise<number> {
    return (await this.database.all<{ n: number | null }>(sql, parameters))[0]?.n ?? 0;
  }
}
