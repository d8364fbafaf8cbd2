// What the rest of the cluster has done, as one member reads it a few times a second.

import { PARTITIONS } from '../../formats/url/fingerprint.js';
import type { HostRecord } from '../../model/records.js';
import type { Statements } from '../database.js';
import type { Receipt } from '../store/crawl-store.js';
import { readReceipt } from '../store/sql-crawl-store.js';
import { isTimeUp, readSession, type Session } from './session.js';
import { REVISIT } from './tables.js';

export interface Survey {
  session: Session;
  receipt: Receipt;
  /** How many hosts with work each partition has. Those without are left out. */
  due: Map<number, number>;
  /** The jobs that somebody has, dead or alive. */
  leased: Set<number>;
  /** Nothing is queued, and no retry will be. */
  isSpent: boolean;
}

type Reader = Pick<Statements, 'all' | 'allEach'>;

/** Counting stops here, so a survey costs the same on a million hosts. Partitions that large are alike anyway. */
const MOST_HOSTS_COUNTED = 32;

const DUE = `SELECT id, (SELECT count(*) FROM (
    SELECT 1 FROM host WHERE partition_id = p.id AND queued > 0 LIMIT ${MOST_HOSTS_COUNTED}) some_hosts) AS hosts
  FROM generate_series(0, ${PARTITIONS - 1}) p (id)`;
const DUE_PAST_PAGE_LIMIT = `SELECT partition_id AS id, count(*) AS hosts FROM host WHERE id IN (
    SELECT host_id FROM url WHERE ${REVISIT}) GROUP BY partition_id`;

export async function takeSurvey(reader: Reader, maxPages = Number.POSITIVE_INFINITY): Promise<Survey> {
  const session = (await readSession(reader)) as Session;
  const receipt = await readReceipt(reader, []);
  const isOpen = session.phase === 'crawling' && !isTimeUp(session);
  const sql = (receipt.counters.pages ?? 0) < maxPages ? DUE : DUE_PAST_PAGE_LIMIT;
  const counts = isOpen ? await reader.all<{ id: number; hosts: number }>(sql) : [];
  const due = new Map(counts.filter(({ hosts }) => hosts > 0).map(({ id, hosts }) => [id, hosts]));
  const leases = await reader.all<{ id: number }>('SELECT id FROM lease WHERE worker IS NOT NULL');
  const isSpent = !isOpen || (due.size === 0 && receipt.nextRetryAt === null);
  return { session, receipt, due, leased: new Set(leases.map(({ id }) => id)), isSpent };
}

/** Follows the `wake` table, in which a trigger notes each host whose queue has grown, in commit order. */
export class WakeReader {
  private position: number | undefined;

  constructor(private readonly reader: Reader) {}

  /** The hosts of these partitions that have woken since the last call. */
  async next(partitions: readonly number[]): Promise<HostRecord[]> {
    const [head] = await this.reader.all<{ last: number | null }>('SELECT max(position) AS last FROM wake');
    const { position } = this;
    this.position = head?.last ?? 0;
    if (position === undefined || position === this.position || partitions.length === 0) return [];
    return this.reader.all(
      `SELECT h.* FROM wake w, LATERAL (SELECT * FROM host WHERE id = w.host_id OFFSET 0) h
        WHERE position > ? AND position <= ? AND queued > 0 AND partition_id IN ?`,
      [position, this.position, partitions],
    );
  }
}
