import type { CommitBatch } from '../../model/batch.js';
import type { HostRecord, SegmentRecord } from '../../model/records.js';
import type { Database, Statements } from '../database.js';
import type { Receipt } from '../store/crawl-store.js';
import { writeMetas } from '../store/meta.js';
import { SqlCrawlStore } from '../store/sql-crawl-store.js';
import { Fence } from './fence.js';
import { LEADER_JOB, LOCK_MS } from './roster.js';
import type { Session } from './session.js';
import { takeSurvey } from './survey.js';
import { SERVER_NOW } from './tables.js';

export interface AcquiredLease {
  id: number;
  epoch: number;
  /** Since the last holder can have made a request. Negative while it may still be making some; null if none. */
  quietMs: number | null;
}

const COUNTED_PAGES = "coalesce((SELECT value FROM counter WHERE name = 'pages'), 0)";
/** Enough for every segment that can still have been open. */
const REMEMBERED_SEGMENTS = 256;

/** One member's crawl store. From `enlist` to `leave`, every write first checks that its leases are still its own. */
export class ClusterStore extends SqlCrawlStore {
  private readonly fence: Fence;
  private opened: number[] = [];
  private maxPages: number | undefined;

  constructor(private readonly unfenced: Database) {
    const fence = new Fence(unfenced);
    super(fence);
    this.fence = fence;
  }

  async enlist(member: string, maxPages: number | undefined): Promise<void> {
    const sql = `INSERT INTO worker (name, reported_at) VALUES (?, ${SERVER_NOW}) ON CONFLICT DO NOTHING`;
    await this.unfenced.write((statements) => statements.run(sql, [member]));
    this.fence.member = member;
    this.maxPages = maxPages;
  }

  /** Raises these leases' epochs, which fences whoever had them. */
  async acquire(ids: readonly number[]): Promise<AcquiredLease[]> {
    const { member } = this.fence;
    const leases = await this.fence.write(async (statements) => {
      const earlier = await statements.all<AcquiredLease>(
        `SELECT id, epoch + 1 AS epoch, CASE WHEN worker IS NULL THEN ${SERVER_NOW} - released_at
            ELSE least(0, ${SERVER_NOW} - ${LOCK_MS} - (SELECT reported_at FROM worker w WHERE name = l.worker AND name <> ?))
          END AS quiet_ms FROM lease l WHERE id IN ?`,
        [member, ids],
      );
      const all = ids.map((id) => earlier.find((lease) => lease.id === id) ?? { id, epoch: 1, quietMs: null });
      const rows = all.map(({ id, epoch }) => ({ id, epoch, worker: member }));
      await statements.insert('lease', rows, 'id');
      return all;
    });
    for (const { id, epoch } of leases) this.fence.epochs.set(id, epoch);
    return leases;
  }

  /** Call it only when nothing of these partitions is in flight or uncommitted. */
  release(ids: readonly number[]): Promise<void> {
    for (const id of ids) this.fence.epochs.delete(id);
    const sql = `UPDATE lease SET worker = NULL, released_at = ${SERVER_NOW} WHERE worker = ? AND id IN ?`;
    return this.unfenced.write((statements) => statements.run(sql, [this.fence.member, ids]));
  }

  /** Gives up every lease. Returns its latest segments as the store has them; a forgotten one has no bytes. */
  async leave(): Promise<SegmentRecord[]> {
    const { fence, opened } = this;
    await this.release([...fence.epochs.keys()]);
    const stored = await this.unfenced.write(async (statements) => {
      await statements.run('DELETE FROM worker WHERE name = ?', [fence.member]);
      return statements.all<SegmentRecord>('SELECT * FROM segment WHERE id IN ?', [opened]);
    });
    fence.member = null;
    this.opened = [];
    return opened.map((id) => stored.find((segment) => segment.id === id) ?? { id, committedBytes: 0, sealed: 1 });
  }

  /** Fences every member but these. Returns the unsealed segments to which nobody can commit any more. */
  retireOthers(active: readonly string[]): Promise<number[]> {
    return this.fence.write(async (statements) => {
      // One that holds a lease may be fetching for as long as its lock lasts, and its row says how long that is.
      await statements.run(
        `DELETE FROM worker WHERE name NOT IN ? AND (reported_at < ${SERVER_NOW} - ${LOCK_MS}
          OR (EXISTS (SELECT 1 FROM segment WHERE sealed = 0 AND worker = name)
            AND NOT EXISTS (SELECT 1 FROM lease WHERE worker = name)))`,
        [[...active, this.fence.member ?? '']],
      );
      const orphans = await statements.all<{ id: number }>(
        'SELECT id FROM segment s WHERE sealed = 0 AND NOT EXISTS (SELECT 1 FROM worker WHERE name = s.worker)',
      );
      return orphans.map(({ id }) => id);
    });
  }

  /** Sets how many pages this member may have counted in all: `wanted`, or what the others' quotas leave of the limit. */
  claimQuota(wanted: number): Promise<number> {
    const { member } = this.fence;
    return this.fence.write(async (statements) => {
      const [row] = await statements.all<{ quota: number }>(
        `UPDATE worker SET quota = least(?, pages + ? - ${COUNTED_PAGES}
          - (SELECT coalesce(sum(greatest(quota - pages, 0)), 0) FROM worker WHERE name <> ?)) WHERE name = ? RETURNING quota`,
        [wanted, this.maxPages ?? 0, member, member],
      );
      return row?.quota ?? 0;
    });
  }

  /** Whether nothing is queued, in flight or uncommitted on any machine. No commit can come between its reads. */
  isFinished(): Promise<boolean> {
    return this.fence.write(async (statements) => {
      const { isSpent, leased } = await takeSurvey(statements, this.maxPages);
      return isSpent && [...leased].every((id) => id === LEADER_JOB);
    });
  }

  saveSession(session: Session): Promise<void> {
    return this.fence.write((statements) => writeMetas(statements, { session }));
  }

  override dueHosts(afterId: number, limit: number): Promise<HostRecord[]> {
    const sql = 'SELECT * FROM host WHERE queued > 0 AND id > ? AND partition_id IN ? ORDER BY id LIMIT ?';
    return this.unfenced.all(sql, [afterId, [...this.fence.epochs.keys()], limit]);
  }

  override async openSegment(): Promise<number> {
    const id = await super.openSegment(this.fence.member);
    this.opened = [...this.opened.slice(1 - REMEMBERED_SEGMENTS), id];
    return id;
  }

  protected override async record(statements: Statements, batches: readonly CommitBatch[]): Promise<Receipt> {
    if (this.maxPages === undefined) return super.record(statements, batches);
    const [before] = await statements.all<{ pages: number }>(`SELECT ${COUNTED_PAGES} AS pages`);
    const receipt = await super.record(statements, batches);
    const [own] = await statements.all<{ pages: number }>(
      'UPDATE worker SET pages = pages + ? WHERE name = ? RETURNING pages',
      [(receipt.counters.pages ?? 0) - (before?.pages ?? 0), this.fence.member],
    );
    return { ...receipt, ownPages: own?.pages ?? 0 };
  }
}
