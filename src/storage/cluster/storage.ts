// A crawl on PostgreSQL. Only `storage.ts` and other cluster code load this, so the embedded mode needs no drivers.

import { mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { DraglineError } from '../../model/errors.js';
import { shownUrl } from '../../model/server-url.js';
import { copyTables } from '../copy-tables.js';
import type { ClusterLocation } from '../location.js';
import { CrawlLock, lockHolders } from '../postgres/crawl-lock.js';
import { PostgresDatabase } from '../postgres/database.js';
import { migrations } from '../schema.js';
import { checkInventory } from '../segments/inventory.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { SQLITE_TYPES, SqliteDatabase } from '../sqlite/database.js';
import type { Lock } from '../sqlite/lock.js';
import { CrawlReader } from '../store/reader.js';
import { activeMembers, takeAlone, type WorkerStatus } from './roster.js';
import { openSegmentPlace, requireOwnPlace, type SegmentPlace } from './segments.js';

/** What is stored under the name `cluster`. It holds no password. */
export interface ClusterRecord {
  id: string;
  segments: string;
  queue?: string | undefined;
}

export const databaseAt = ({ store, name }: ClusterLocation) => new PostgresDatabase(store, `dragline_${name}`);
export const describe = ({ name, store }: ClusterLocation): string => `named "${name}" at ${shownUrl(store)}`;

/** A `Storage`, which `openStorage` loads on demand. */
export class ClusterStorage {
  readonly reader: CrawlReader;
  readonly segments: SegmentStore;
  private readonly locks: CrawlLock[] = [];
  /** `Lock.release` cannot wait for the server, so whatever comes next does. */
  private released: Promise<void> | undefined;

  constructor(
    readonly location: ClusterLocation & { id: string },
    readonly database: PostgresDatabase,
    private readonly place: SegmentPlace,
  ) {
    this.reader = new CrawlReader(database);
    this.segments = place.segments;
  }

  get cacheFolder(): string {
    const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'dragline', this.location.id);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  checkSegments(): Promise<void> {
    return requireOwnPlace(this.place, this.location.id);
  }

  async lock(acceptsLoss?: boolean): Promise<Lock> {
    await Promise.all([this.released, this.checkSegments()]);
    const lock = new CrawlLock(this.database, 'dragline');
    this.locks.push(lock);
    try {
      if (!(await takeAlone(this.database, lock)))
        throw new DraglineError(
          `The crawl ${describe(this.location)} is already running, and so locked. Stop it first.`,
        );
      await checkInventory(this, acceptsLoss);
      return { release: () => (this.released = lock.release()) };
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  copyDatabase(path: string): Promise<void> {
    return this.database.snapshot(async (statements) => {
      rmSync(path, { force: true });
      const copy = new SqliteDatabase(path, migrations(SQLITE_TYPES));
      await copyTables(statements, copy).finally(() => copy.close());
    });
  }

  async isRunning(): Promise<boolean> {
    await this.released;
    return (await lockHolders(this.database)).length > 0;
  }

  workers(): Promise<WorkerStatus[]> {
    return activeMembers(this.database);
  }

  async close(): Promise<void> {
    await Promise.all([this.released, ...this.locks.map((lock) => lock.release())]);
    await this.segments.close();
    await this.database.close();
  }
}

/** For a thread. `location` is that of a storage that is open, and a server that is away is waited for. */
export async function reopenCluster(location: ClusterLocation, id: string, segments: string): Promise<ClusterStorage> {
  const database = databaseAt(location);
  database.retry.waitForever();
  const place = await openSegmentPlace(segments, database.retry, location.network);
  return new ClusterStorage({ ...location, id }, database, place);
}
