import { closeSync, openSync, readSync } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { codeOf, DraglineError, messageOf } from '../../model/errors.js';
import { type SegmentStore, type SegmentWriter, segmentIds, segmentName } from './segment-store.js';

const MAX_OPEN_READERS = 16;

function writeFault(error: unknown, path: string): DraglineError {
  const full = ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '');
  const cause = full ? `The disk that holds ${path} is full` : `Cannot write ${path}: ${messageOf(error)}`;
  return new DraglineError(`${cause}. Nothing is lost: mend that and run the same command again.`, { cause: error });
}

export class NoSegmentsError extends DraglineError {
  constructor(file: string) {
    super(
      `${file} is missing, and so is every other segment. Check that their volume is mounted. ` +
        'If they are lost for good, run "dragline verify --repair --accept-loss".',
    );
  }
}

export async function withFile(path: string, flags: string, work: (file: FileHandle) => Promise<void>): Promise<void> {
  const file = await open(path, flags);
  try {
    await work(file);
  } finally {
    await file.close();
  }
}

/** Makes its entries durable. Windows cannot open a directory, and needs no such sync. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform !== 'win32') await withFile(path, 'r', (folder) => folder.sync());
}

async function writeAll(file: FileHandle, parts: readonly Uint8Array[]): Promise<void> {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const { bytesWritten } = await file.writev(parts as Uint8Array[]);
  // A disk that fills up gives a short write first, and the error only on the next.
  if (bytesWritten < length) await file.writeFile(Buffer.concat(parts).subarray(bytesWritten));
}

/** Segments as files in one folder, local or shared. */
export class LocalSegments implements SegmentStore {
  private readonly readers = new LRUCache<number, number>({
    max: MAX_OPEN_READERS,
    dispose: (descriptor) => closeSync(descriptor),
  });

  constructor(private readonly folder: string) {}

  locate(id: number): string {
    return join(this.folder, segmentName(id));
  }

  async create(id: number): Promise<SegmentWriter> {
    const path = this.locate(id);
    const explain = (error: unknown): never => {
      throw writeFault(error, path);
    };
    await mkdir(this.folder, { recursive: true }).catch(explain);
    const file = await open(path, 'wx').catch(explain);
    await syncFolder(this.folder).catch(explain);
    return {
      append: (parts) =>
        writeAll(file, parts)
          .then(() => file.datasync())
          .catch(explain),
      close: () => file.close(),
    };
  }

  /** Synchronous underneath: a record is usually in the page cache, and the thread pool costs more than the read. */
  async read(id: number, start: number, length: number): Promise<Uint8Array> {
    const bytes = Buffer.allocUnsafe(length);
    const descriptor = this.reader(id);
    for (let done = 0; done < length; ) {
      const count = readSync(descriptor, bytes, done, length - done, start + done);
      if (count === 0)
        throw new DraglineError(`${this.locate(id)} is cut short: it ends before byte ${start + length}.`);
      done += count;
    }
    return bytes;
  }

  async size(id: number): Promise<number | null> {
    try {
      return (await stat(this.locate(id))).size;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
      if ((await this.list()).length === 0) throw new NoSegmentsError(this.locate(id));
      return null;
    }
  }

  async list(): Promise<number[]> {
    return segmentIds(
      await readdir(this.folder).catch((error) => (codeOf(error) === 'ENOENT' ? [] : Promise.reject(error))),
    );
  }

  truncate(id: number, bytes: number): Promise<void> {
    return withFile(this.locate(id), 'r+', async (file) => {
      await file.truncate(bytes);
      await file.sync();
    });
  }

  async remove(id: number): Promise<void> {
    this.readers.delete(id);
    await rm(this.locate(id), { force: true });
  }

  async close(): Promise<void> {
    this.readers.clear();
  }

  private reader(id: number): number {
    let descriptor = this.readers.get(id);
    if (descriptor !== undefined) return descriptor;
    try {
      descriptor = openSync(this.locate(id), 'r');
    } catch (error) {
      const cause = codeOf(error) === 'ENOENT' ? 'is missing' : `cannot be read: ${messageOf(error)}`;
      throw new DraglineError(`${this.locate(id)} ${cause}.`);
    }
    this.readers.set(id, descriptor);
    return descriptor;
  }
}
