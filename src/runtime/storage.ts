// The one place that names concrete back ends.
import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../contracts/database.js';
import type { SegmentStore } from '../contracts/segment-store.js';
import { codeOf, DraglineError, messageOf } from '../model/errors.js';
import { LocalSegments } from '../segments/local.js';
import { SQLITE_TYPES, SqliteDatabase } from '../sqlite/database.js';
import { isLocked, type Lock, tryLock } from '../sqlite/lock.js';
import { CrawlReader } from '../store/reader.js';
import { migrations } from '../store/schema.js';

/** Where a crawl is kept. Plain data, so that each thread can open its own connections. */
export type Location = { type: 'folder'; dir: string };

export interface Storage {
  readonly location: Location;
  readonly database: Database;
  readonly reader: CrawlReader;
  readonly segments: SegmentStore;
  /** A local folder for what can be built again from the crawl, such as the embedded index. */
  readonly cacheFolder: string;
  /** The right to crawl, import, reparse or compact. Throws when another process has it. */
  lock(): Promise<Lock>;
  isRunning(): Promise<boolean>;
  close(): Promise<void>;
}

const FOLDER_FAULTS: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  EEXIST: 'it is a file',
  ENOTDIR: 'part of its path is a file',
  ENOENT: 'it cannot be created there',
  ENOSPC: 'the disk is full',
};

function prepareFolder(dir: string): void {
  try {
    // Node's recursive mkdir spins for ever in a file system, such as /proc, that refuses with ENOENT.
    if (!existsSync(join(dir, '..'))) prepareFolder(join(dir, '..'));
    if (!existsSync(join(dir, '/'))) mkdirSync(dir);
    accessSync(dir, constants.W_OK);
  } catch (error) {
    if (error instanceof DraglineError) throw error;
    throw new DraglineError(
      `Cannot write to the folder ${dir}: ${FOLDER_FAULTS[codeOf(error) ?? ''] ?? messageOf(error)}.`,
    );
  }
}

export async function hasCrawl(location: Location): Promise<boolean> {
  return existsSync(join(location.dir, 'crawl.db'));
}

export async function openSegments(location: Location): Promise<SegmentStore> {
  return new LocalSegments(join(location.dir, 'segments'));
}

export async function openStorage(location: Location, { create = false } = {}): Promise<Storage> {
  const { dir } = location;
  if (create) prepareFolder(dir);
  else if (!(await hasCrawl(location))) {
    throw new DraglineError(
      `There is no crawl in ${dir}. Start one with "dragline crawl URL", or name its folder with --dir.`,
    );
  }
  const database = new SqliteDatabase(join(dir, 'crawl.db'), migrations(SQLITE_TYPES));
  const segments = await openSegments(location);
  const lockPath = join(dir, 'lock');
  return {
    location,
    database,
    segments,
    reader: new CrawlReader(database),
    cacheFolder: dir,
    async lock() {
      const lock = tryLock(lockPath);
      if (lock) return lock;
      throw new DraglineError(
        `Another crawl is already running in ${dir}, which is locked. Stop it, or use another --dir.`,
      );
    },
    isRunning: async () => existsSync(lockPath) && isLocked(lockPath),
    async close() {
      await segments.close();
      await database.close();
    },
  };
}
