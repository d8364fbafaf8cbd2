// Who is working on a crawl. PostgreSQL knows who holds the crawl's lock, and each worker's row has its latest rate.
import { type CrawlLock, lockHolders } from '../postgres/crawl-lock.js';
import type { PostgresDatabase } from '../postgres/database.js';
import { SERVER_NOW } from './tables.js';

/** How long a job's lock lasts. A worker that has not renewed for this long has stopped fetching. */
export const LOCK_MS = 10_000;

export interface WorkerStatus {
  /** Its machine and process. */
  name: string;
  /** Requests completed over the last few seconds. */
  pagesPerSecond: number;
  partitions: number;
  /** Whether it is the one that feeds the indexes and will end the run. */
  steward: boolean;
}

/** The job, beside those of the partitions, for what only one worker may do. */
export const STEWARD = -1;

async function reporting(database: PostgresDatabase): Promise<WorkerStatus[]> {
  const leases = 'SELECT count(*) FROM lease WHERE worker = name';
  const rows = await database.all<Omit<WorkerStatus, 'steward'> & { steward: number }>(
    `SELECT name, rate AS pages_per_second, (${leases} AND id >= 0) AS partitions,
        (${leases} AND id = ${STEWARD}) AS steward
      FROM worker WHERE reported_at > ${SERVER_NOW} - ${LOCK_MS} ORDER BY name`,
  );
  return rows.map((row) => ({ ...row, steward: row.steward > 0 }));
}

/** Leaves out those that are connected but frozen. */
export async function activeWorkers(database: PostgresDatabase): Promise<WorkerStatus[]> {
  const connected = new Set((await lockHolders(database)).map(({ name }) => name));
  return (await reporting(database)).filter(({ name }) => connected.has(name));
}

/** Takes the crawl's lock exclusively, unless somebody is at work. Frozen workers are cut off, and fenced. */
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
