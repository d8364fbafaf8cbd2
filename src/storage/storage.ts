// The one place that names concrete back ends.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DraglineError } from '../model/errors.js';
import { OutageRetry } from '../model/outage-retry.js';
import type { WorkerStatus } from './cluster/roster.js';
import type { Database } from './database.js';
import { prepareFolder } from './folders.js';
import type { ClusterLocation, Location } from './location.js';
import { migrations } from './schema.js';
import { checkInventory } from './segments/inventory.js';
import { LocalSegments } from './segments/local.js';
import type { SegmentStore } from './segments/segment-store.js';
import { SQLITE_TYPES, SqliteDatabase } from './sqlite/database.js';
import { isLocked, type Lock, tryLock } from './sqlite/lock.js';
import { CrawlReader } from './store/reader.js';
import { finishUpgrade } from './upgrade.js';

export type { Location };

export interface Storage {
  readonly location: Location;
  readonly database: Database;
  readonly reader: CrawlReader;
  readonly segments: SegmentStore;
  /** A local folder for what can be built again from the crawl, such as the embedded index. */
  readonly cacheFolder: string;
  /**
   * The right to crawl, import, reparse or compact. Throws when another process has it, and when every segment is
   * missing, unless that is accepted.
   */
  lock(acceptsLoss?: boolean): Promise<Lock>;
  /** Writes the tables, as of one commit, to a new SQLite file. */
  copyDatabase(path: string): Promise<void>;
  isRunning(): Promise<boolean>;
  /** Only a cluster has them. */
  workers?(): Promise<WorkerStatus[]>;
  close(): Promise<void>;
}

export async function withLock<Value>(storage: Storage, work: () => Promise<Value>, acceptsLoss = false) {
  const lock = await storage.lock(acceptsLoss);
  return work().finally(() => lock.release());
}

export async function hasCrawl(location: Location): Promise<boolean> {
  if (location.type === 'cluster') return (await import('./cluster/open.js')).hasClusterCrawl(location);
  return existsSync(join(location.dir, 'crawl.db'));
}

/** For a thread. `location` is that of a storage that is open, and a server that is away is waited for. */
export async function openSegments(location: Location, warn?: (message: string) => void): Promise<SegmentStore> {
  if (location.type === 'folder') return new LocalSegments(join(location.dir, 'segments'));
  const { openSegmentPlace } = await import('./cluster/segments.js');
  const retry = new OutageRetry().waitForever(warn);
  return (await openSegmentPlace(location.segments as string, retry, location.network)).segments;
}

async function openCluster(location: ClusterLocation, create: boolean): Promise<Storage> {
  const { id, segments } = location;
  if (id !== undefined && segments !== undefined)
    return (await import('./cluster/storage.js')).reopenCluster(location, id, segments);
  return (await import('./cluster/open.js')).openClusterStorage(location, create);
}

export async function openStorage(location: Location, { create = false } = {}): Promise<Storage> {
  if (location.type === 'cluster') return openCluster(location, create);
  const { dir } = location;
  if (create) prepareFolder(dir);
  else if (!(await hasCrawl(location))) {
    throw new DraglineError(
      `There is no crawl in ${dir}. Start one with "dragline crawl URL", or name its folder with \`dir\`.`,
    );
  }
  const database = new SqliteDatabase(join(dir, 'crawl.db'), migrations(SQLITE_TYPES));
  await finishUpgrade(database);
  const segments = await openSegments(location);
  const lockPath = join(dir, 'lock');
  return {
    location,
    database,
    segments,
    reader: new CrawlReader(database),
    cacheFolder: dir,
    async lock(acceptsLoss) {
      database.requireShared();
      const lock = tryLock(lockPath);
      if (!lock) {
        throw new DraglineError(
          `Another crawl is already running in ${dir}, which is locked. Stop it, or use another \`dir\`.`,
        );
      }
      try {
        await checkInventory({ database, segments }, acceptsLoss);
        return lock;
      } catch (error) {
        lock.release();
        throw error;
      }
    },
    copyDatabase: (path) => database.copyTo(path),
    isRunning: async () => existsSync(lockPath) && isLocked(lockPath),
    async close() {
      await segments.close();
      await database.close();
    },
  };
}
