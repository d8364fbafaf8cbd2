// Copies a crawl into a new crawl folder. It takes no lock, so a crawl or a compaction may go on meanwhile.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isStagedName, StagedFolder } from '../formats/warc/staged-folder.js';
import { codeOf, DraglineError, messageOf, UsageError } from '../model/errors.js';
import type { SegmentRecord } from '../model/records.js';
import { COPY_MARK } from '../storage/copy-crawl.js';
import { chunksOf } from '../storage/segments/copy.js';
import { unknownSegments } from '../storage/segments/inventory.js';
import { LocalSegments, syncFolder, withFile } from '../storage/segments/local.js';
import { committedBytesOf, sealCopiedSegments, segmentRows } from '../storage/segments/rows.js';
import { openStorage, type Storage } from '../storage/storage.js';

export interface BackupOptions {
  signal?: AbortSignal | undefined;
  progress?(copiedBytes: number, totalBytes: number): void;
}

class Backup {
  private readonly files: LocalSegments;

  constructor(
    private readonly source: Storage,
    private readonly dir: string,
    private readonly options: BackupOptions,
  ) {
    this.files = new LocalSegments(join(dir, 'segments'));
  }

  /** Committed bytes never change, so a later snapshot needs only the bytes that an earlier one did not have. */
  async run() {
    await mkdir(join(this.dir, 'segments'));
    let snapshot = await this.takeSnapshot();
    while (!(await this.copySegments(snapshot.rows))) snapshot = await this.takeSnapshot();
    const wanted = new Set(snapshot.rows.map(({ id }) => id));
    for (const id of await this.files.list()) if (!wanted.has(id)) await this.files.remove(id);
    for (const folder of [join(this.dir, 'segments'), this.dir]) await syncFolder(folder);
    return snapshot;
  }

  private async takeSnapshot() {
    const path = join(this.dir, 'crawl.db');
    await rm(path, { force: true });
    await this.source.copyDatabase(path);
    await withFile(path, 'r+', (file) => file.sync());
    const copy = await openStorage({ type: 'folder', dir: this.dir });
    try {
      await copy.database.write(sealCopiedSegments);
      return { rows: await segmentRows(copy.database), captures: (await copy.reader.counters()).captures ?? 0 };
    } finally {
      await copy.close();
    }
  }

  /** False when a compaction has deleted one of them, which outdates the snapshot. */
  private async copySegments(rows: readonly SegmentRecord[]): Promise<boolean> {
    const total = committedBytesOf(rows);
    let isWhole = true;
    let done = 0;
    for (const row of rows) {
      try {
        await this.copySegment(row, (bytes) => this.options.progress?.(done + bytes, total));
      } catch (error) {
        if (!(error instanceof DraglineError)) throw error;
        const current = (await segmentRows(this.source.database)).find(({ id }) => id === row.id);
        if (current?.committedBytes) throw new DraglineError(`${error.message} No backup was made.`, { cause: error });
        isWhole = false;
      }
      done += row.committedBytes;
    }
    return isWhole;
  }

  private copySegment({ id, committedBytes }: SegmentRecord, progress: (bytes: number) => void): Promise<void> {
    return withFile(this.files.locate(id), 'a', async (file) => {
      let { size } = await file.stat();
      for await (const chunk of chunksOf(this.source.segments, id, committedBytes, size)) {
        await file.appendFile(chunk);
        size += chunk.length;
        progress(size);
        await setImmediate();
        this.options.signal?.throwIfAborted();
      }
      await file.sync();
    });
  }
}

async function requireFree(path: string): Promise<void> {
  if (!existsSync(path)) return;
  if (
    (await stat(path)).isDirectory() &&
    (await readdir(path)).every((name) => isStagedName(name) || name === 'lost+found')
  )
    return;
  throw new UsageError(`${path} exists, and a backup replaces nothing. Name a new or empty folder.`);
}

/** `path` is absolute. The copy is the crawl as of one commit, and takes that name only when it is whole. */
export async function backUpCrawl(storage: Storage, path: string, options: BackupOptions = {}) {
  if (await storage.reader.meta(COPY_MARK))
    throw new DraglineError('This crawl has been moved here only in part. Run the same "dragline import" again.');
  let folder: StagedFolder | undefined;
  try {
    await requireFree(path);
    // Files among the segments that the database does not know are not copied.
    const unknownFiles = (await unknownSegments(storage)).map((id) => storage.segments.locate(id));
    folder = new StagedFolder(path);
    const { rows, captures } = await new Backup(storage, folder.stagedPath, options).run();
    options.signal?.throwIfAborted();
    await requireFree(path);
    folder.publish();
    await syncFolder(dirname(folder.stagedPath));
    return { captures, segments: rows.length, bytes: committedBytesOf(rows), unknownFiles };
  } catch (error) {
    folder?.discard();
    if (error instanceof DraglineError || codeOf(error) === undefined) throw error;
    throw new DraglineError(`Cannot write the backup to ${path}: ${messageOf(error)}.`, { cause: error });
  }
}
