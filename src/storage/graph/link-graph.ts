// The inverse of the `outlinks` table: for each target, the pages that link to it.
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { fingerprintOf } from '../../formats/url/fingerprint.js';
import type { Outlink } from '../../model/document.js';
import { DraglineError } from '../../model/errors.js';
import type { CapturePosition } from '../../model/records.js';
import { readDocument } from '../segments/captures.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { CacheFile, withRebuild } from '../sqlite/cache-file.js';
import type { Connection } from '../sqlite/driver.js';
import type { Storage } from '../storage.js';
import { crawlStamp } from '../store/outbox.js';
import { EdgeList } from './edge-list.js';
import { latestOutlinks, unpackTargets } from './outlinks.js';

export interface Inlink {
  /** The page that links. */
  url: string;
  /** Its anchor text, or an empty string. */
  text: string;
}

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
const ROWS_PER_READ = 500;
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
  private updating: Promise<void> = Promise.resolve();

  constructor(private readonly crawl: Pick<Storage, 'database' | 'segments' | 'cacheFolder'>) {
    this.file = new CacheFile(join(crawl.cacheFolder, 'graph.db'), LAYOUT);
  }

  /** Takes in the pages that were stored since the last call. */
  update(): Promise<void> {
    const run = (): Promise<void> => withRebuild(() => this.catchUp());
    this.updating = this.updating.then(run, run);
    return this.updating;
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

  /** The pages that link to each URL, with their anchor text. Every URL has an entry. */
  async inlinks(urls: readonly string[], limitEach: number): Promise<Map<string, Inlink[]>> {
    const inlinks = new Map(urls.map((url): [string, Inlink[]] => [url, []]));
    const sources = await this.sourcesOf(urls.map(fingerprintOf), limitEach);
    const wanted = new Map<number, string[]>();
    for (const url of inlinks.keys()) {
      for (const id of sources.get(fingerprintOf(url)) ?? []) wanted.get(id)?.push(url) ?? wanted.set(id, [url]);
    }
    const pages = await this.crawl.database.all<CapturePosition & { id: number; url: string }>(
      `SELECT u.id, u.url, c.segment_id, c.start, c.request_bytes, c.response_bytes, c.document_bytes, c.rendering_bytes
        FROM url u JOIN visit v ON v.url_id = u.id JOIN capture c ON c.id = v.capture_id WHERE u.id IN ? ORDER BY u.id`,
      [[...wanted.keys()]],
    );
    for (const page of pages) {
      const links = await storedLinks(this.crawl.segments, page);
      const texts = new Map<string, string>();
      for (const { url, text } of links ?? []) if (inlinks.has(url) && !texts.get(url)) texts.set(url, text);
      for (const url of wanted.get(page.id) ?? [])
        inlinks.get(url)?.push({ url: page.url, text: texts.get(url) ?? '' });
    }
    return inlinks;
  }

  async close(): Promise<void> {
    await this.updating.catch(() => undefined);
    this.file.close();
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
    for (let full = true; full; await setImmediate()) {
      const position = this.file.position('outlinks', stamp);
      const rows: SourceRow[] = [];
      full = await this.readRows(position, rows);
      const last = rows.at(-1)?.captureId;
      if (last === undefined) return;
      this.file.advance('outlinks', { stamp, position }, last, (connection) => {
        if (position === 0) connection.exec('DELETE FROM target; DELETE FROM source');
        apply(connection, rows);
      });
      full ||= this.file.position('outlinks', stamp) < last;
    }
  }

  /** Collects the rows of one transaction, and says whether more are waiting. */
  private async readRows(position: number, rows: SourceRow[]): Promise<boolean> {
    const sql = `SELECT o.url_id, o.capture_id, o.targets, u.fingerprint FROM outlinks o JOIN url u ON u.id = o.url_id
      WHERE o.capture_id > ? ORDER BY o.capture_id LIMIT ${ROWS_PER_READ}`;
    for (let edges = 0; edges < EDGES_PER_TRANSACTION && rows.length < SOURCES_PER_TRANSACTION; ) {
      const more = await this.crawl.database.all<SourceRow>(sql, [rows.at(-1)?.captureId ?? position]);
      rows.push(...more);
      if (more.length < ROWS_PER_READ) return false;
      for (const { targets } of more) edges += targets.length / Float64Array.BYTES_PER_ELEMENT;
    }
    return true;
  }
}

/** Null when the record cannot be read. `verify` reports that; here it costs only the anchor text. */
export function storedLinks(segments: SegmentStore, position: CapturePosition): Promise<Outlink[] | null> {
  return readDocument(segments, position).then(
    ({ links }) => links,
    async (error: unknown) => {
      if (!(error instanceof DraglineError)) throw error;
      // This throws if the whole segment store is away.
      await segments.size(position.segmentId);
      return null;
    },
  );
}
