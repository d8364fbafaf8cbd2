// Who is working on a crawl. PostgreSQL knows who holds the crawl's lock, and each member's row has its latest rate.
import { type CrawlLock, lockHolders } from '../postgres/crawl-lock.js';
import type { PostgresDatabase } from '../postgres/database.js';
import { SERVER_NOW } from './tables.js';

/** How long a job's lock lasts. A member that has not renewed for this long has stopped fetching. */
export const LOCK_MS = 10_000;

/** A member, which is one process of a cluster, under the names that `dragline status` gives it. */
export interface WorkerStatus {
  /** Its machine and process. */
  name: string;
  /** Requests completed over the last few seconds. */
  pagesPerSecond: number;
  partitions: number;
  /** Whether it is the leader, which feeds the indexes and will end the run. */
  steward: boolean;
}

/** The job, beside those of the partitions, for what only one member may do. */
export const LEADER_JOB = -1;

async function reporting(database: PostgresDatabase): Promise<WorkerStatus[]> {
  const leases = 'SELECT count(*) FROM lease WHERE worker = name';
  const rows = await database.all<Omit<WorkerStatus, 'steward'> & { steward: number }>(
    `SELECT name, rate AS pages_per_second, (${leases} AND id >= 0) AS partitions,
        (${leases} AND id = ${LEADER_JOB}) AS steward
      FROM worker WHERE reported_at > ${SERVER_NOW} - ${LOCK_MS} ORDER BY name`,
  );
  return rows.map((row) => ({ ...row, steward: row.steward > 0 }));
}

/** Leaves out those that are connected but frozen. */
export async function activeMembers(database: PostgresDatabase): Promise<WorkerStatus[]> {
  const connected = new Set((await lockHolders(database)).map(({ name }) => name));
  return (await reporting(database)).filter(({ name }) => connected.has(name));
}

/**
 * Notes that a member is alive, and returns its leases; null if it has been retired. The note comes first, so that
 * whoever takes one of those leases later knows how long to wait.
 */
export async function reportAlive(database: PostgresDatabase, name: string, rate: number): Promise<Set<number> | null> {
  const report = `UPDATE worker SET reported_at = ${SERVER_NOW}, rate = ? WHERE name = ? RETURNING name`;
  if ((await database.all(report, [rate, name])).length === 0) return null;
  const leases = await database.all<{ id: number }>('SELECT id FROM lease WHERE worker = ?', [name]);
  return new Set(leases.map(({ id }) => id));
}

/** Takes the crawl's lock exclusively, unless somebody is at work. Frozen members are cut off, and fenced. */
export async function takeAlone(database: PostgresDatabase, lock: CrawlLock): Promise<boolean> {
  if (!(await lock.take('exclusive'))) {
    const live = new Set((await reporting(database)).map(({ name }) => name));
    const holders = await lockHolders(database);
    const frozen = holders.filter(
      ({ name, mode, connectedMs }) => mode === 'shared' && !live.has(name) && (connectedMs ?? 0) > LOCK_MS,
    );
    if (frozen.length < holders.length) return false;
    for (const { pid } of frozen) await database.all('SELECT pg_terminate_backend(?, 1000)', [pid]);
    if (!(await lock.take('exclusive'))) return false;
  }
  await database.write((statements) => statements.run('DELETE FROM worker'));
  return true;
}
