// The inverse of the `outlinks` table: for each target, the pages that link to it.

import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Outlink } from '../../model/document.js';
import type { CapturePosition } from '../../model/records.js';
import { readDocument, unlessDamaged } from '../segments/captures.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { slices } from '../slices.js';
import { CacheFile, withRebuild } from '../sqlite/cache-file.js';
import type { Connection } from '../sqlite/driver.js';
import type { Storage } from '../storage.js';
import { crawlStamp } from '../store/outbox.js';
import { EdgeList } from './edge-list.js';
import { latestOutlinks, unpackTargets } from './outlinks.js';

interface SourceRow {
  urlId: number;
  captureId: number;
  fingerprint: number;
  targets: Uint8Array;
}

const LAYOUT = {
  version: 1,
  // `sources` is a list of 32-bit URL ids. One row for each edge took several times as long to build.
  schema: `CREATE TABLE target (fingerprint INTEGER PRIMARY KEY, sources BLOB NOT NULL);
    CREATE TABLE source (url_id INTEGER PRIMARY KEY, targets BLOB NOT NULL)`,
};
const EDGES_PER_TRANSACTION = 4_000_000;
const SOURCES_PER_TRANSACTION = 100_000;
const ID_BYTES = 4;

const unpackIds = (bytes: Uint8Array | undefined): Uint32Array => new Uint32Array(new Uint8Array(bytes ?? []).buffer);

/** Stores each page's links, and returns how they differ from those that it had. */
function replaceSources(connection: Connection, rows: readonly SourceRow[]): { added: EdgeList; removed: EdgeList } {
  const read = connection.prepare<[number], Buffer>('SELECT targets FROM source WHERE url_id = ?').pluck();
  const write = connection.prepare('REPLACE INTO source VALUES (?, ?)');
  const [added, removed] = [new EdgeList(), new EdgeList()];
  for (const { urlId, fingerprint, targets } of rows) {
    const stored = read.get(urlId);
    if (stored?.equals(targets)) continue;
    write.run(urlId, targets);
    const former = stored && new Set(unpackTargets(stored));
    for (const target of unpackTargets(targets)) {
      if (!former?.delete(target) && target !== fingerprint) added.add(target, urlId);
    }
    for (const target of former ?? []) removed.add(target, urlId);
  }
  return { added, removed };
}

function apply(connection: Connection, rows: readonly SourceRow[]): void {
  const { added, removed } = replaceSources(connection, rows);
  const read = connection.prepare<[number], Buffer>('SELECT sources FROM target WHERE fingerprint = ?').pluck();
  const write = connection.prepare('REPLACE INTO target VALUES (?, ?)');
  const append = connection.prepare(`INSERT INTO target VALUES (?, ?)
    ON CONFLICT DO UPDATE SET sources = CAST(sources || excluded.sources AS BLOB)`);
  const bytesOf = (ids: Uint32Array): Uint8Array => new Uint8Array(ids.buffer, ids.byteOffset, ids.byteLength);
  // Additions go first, since a page that is here twice may gain a link and lose it again.
  added.forEachTarget((target, sources) => append.run(target, bytesOf(sources)));
  removed.forEachTarget((target, sources) => {
    const gone = new Set(sources);
    write.run(target, bytesOf(unpackIds(read.get(target)).filter((id) => !gone.delete(id))));
  });
}

/** Reads answer from what the latest `update` saw. A page's links to itself are left out. */
export class LinkGraph {
  private readonly file: CacheFile;
  private readonly inTurn = pLimit(1);

  constructor(private readonly crawl: Pick<Storage, 'database' | 'segments' | 'cacheFolder'>) {
    this.file = new CacheFile(join(crawl.cacheFolder, 'graph.db'), LAYOUT);
  }

  /** Takes in the pages that were stored since the last call. */
  update(): Promise<void> {
    return this.inTurn(() => withRebuild(() => this.catchUp()));
  }

  /** The ids of the pages that link to each target, in the order of fetching. Every target has an entry. */
  sourcesOf(fingerprints: readonly number[], limitEach: number): Promise<Map<number, number[]>> {
    const maxBytes = Math.min(limitEach * ID_BYTES, 2 ** 30);
    return this.read((connection) => {
      const sql = 'SELECT substr(sources, 1, ?) FROM target WHERE fingerprint = ?';
      const read = connection.prepare<[number, number], Buffer>(sql).pluck();
      return new Map(fingerprints.map((target) => [target, [...unpackIds(read.get(maxBytes, target))]]));
    });
  }

  countSources(fingerprint: number): Promise<number> {
    return this.read((connection) => {
      const read = connection.prepare<[number], number>('SELECT length(sources) FROM target WHERE fingerprint = ?');
      return (read.pluck().get(fingerprint) ?? 0) / ID_BYTES;
    });
  }

  close(): Promise<void> {
    return this.inTurn(() => this.file.close());
  }

  private read<Value>(work: (connection: Connection) => Value): Promise<Value> {
    let isRetry = false;
    return withRebuild(async () => {
      if (isRetry) await this.update();
      isRetry = true;
      return this.file.read(work);
    });
  }

  private async catchUp(): Promise<void> {
    const stamp = await crawlStamp(this.crawl.database);
    if (this.file.position('outlinks', stamp) > (await latestOutlinks(this.crawl.database))) this.file.remove();
    for (; ; await setImmediate()) {
      const position = this.file.position('outlinks', stamp);
      const { rows, isFull } = await this.rowsAfter(position);
      const last = rows.at(-1)?.captureId;
      if (last === undefined) return;
      this.file.advance('outlinks', { stamp, position }, last, (connection) => {
        if (position === 0) connection.exec('DELETE FROM target; DELETE FROM source');
        apply(connection, rows);
      });
      if (!isFull && this.file.position('outlinks', stamp) >= last) return;
    }
  }

  /** The rows of one transaction. When it is full, more may be waiting. */
  private async rowsAfter(position: number): Promise<{ rows: SourceRow[]; isFull: boolean }> {
    const sql = `SELECT o.url_id, o.capture_id, o.targets, u.fingerprint FROM outlinks o JOIN url u ON u.id = o.url_id
      WHERE o.capture_id > ? ORDER BY o.capture_id`;
    const rows: SourceRow[] = [];
    let edges = 0;
    for await (const more of slices<SourceRow>(this.crawl.database, sql, (last) => [last?.captureId ?? position])) {
      rows.push(...more);
      for (const { targets } of more) edges += targets.length / Float64Array.BYTES_PER_ELEMENT;
      if (edges >= EDGES_PER_TRANSACTION || rows.length >= SOURCES_PER_TRANSACTION) return { rows, isFull: true };
    }
    return { rows, isFull: false };
  }
}

/** Null when the record cannot be read. `verify` reports that; here it costs only the anchor text. */
export async function storedLinks(segments: SegmentStore, position: CapturePosition): Promise<Outlink[] | null> {
  const document = await unlessDamaged(readDocument(segments, position));
  // This throws if the whole segment store is away.
  if (!document) await segments.size(position.segmentId);
  return document?.links ?? null;
}
