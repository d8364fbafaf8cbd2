// The anchor text of every link, by target. Reading it from the linking pages each time would read a site's menu
// pages once for every page that they list, and could not tell whose anchors have changed.

import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Settings } from '../../config/schema.js';
import { fingerprintOf, hostNameOf } from '../../formats/url/fingerprint.js';
import type { CapturePosition } from '../../model/records.js';
import type { Database } from '../database.js';
import { lastCaptureId } from '../queries/captures.js';
import type { SegmentStore } from '../segments/segment-store.js';
import { CacheFile, withRebuild } from '../sqlite/cache-file.js';
import type { Connection } from '../sqlite/driver.js';
import { crawlStamp, Outbox } from '../store/outbox.js';
import { applyRedirects, LEADING_TO, noteChanges, readRedirects } from './anchor-redirects.js';
import { storedLinks } from './link-graph.js';
import { latestOutlinks, unpackTargets } from './outlinks.js';

export interface AnchorChange {
  target: number;
  revision: number;
}

interface SourceAnchors {
  /** In `outlinks` or in the outbox. */
  position: number;
  urlId: number;
  texts: Map<number, string>;
}

const LAYOUT = {
  version: 2,
  schema: `CREATE TABLE anchor (target INTEGER, source INTEGER, text TEXT NOT NULL, PRIMARY KEY (target, source))
      WITHOUT ROWID;
    CREATE TABLE source (url_id INTEGER PRIMARY KEY, targets BLOB NOT NULL);
    CREATE TABLE redirect (source INTEGER PRIMARY KEY, target INTEGER NOT NULL);
    CREATE INDEX redirect_target ON redirect (target);
    CREATE TABLE change (target INTEGER PRIMARY KEY, revision INTEGER NOT NULL);
    CREATE INDEX change_revision ON change (revision)`,
};
const SOURCES_PER_TRANSACTION = 500;
const ANCHORS_PER_TRANSACTION = 100_000;
/** The page is no longer there, unlike one that is only kept out of the index. */
const REMOVED = "v.exclusion IN ('gone', 'redirect', 'rules', 'withdrawn', 'no document')";

function apply(connection: Connection, sources: readonly SourceAnchors[], revision: number): void {
  const readSource = connection.prepare<[number], Buffer>('SELECT targets FROM source WHERE url_id = ?').pluck();
  const writeSource = connection.prepare('REPLACE INTO source VALUES (?, ?)');
  const remove = connection.prepare('DELETE FROM anchor WHERE target = ? AND source = ?');
  const put = connection.prepare(`INSERT INTO anchor VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET text = excluded.text WHERE text <> excluded.text`);
  const changed = new Set<number>();
  for (const { urlId, texts } of sources) {
    for (const target of unpackTargets(readSource.get(urlId) ?? new Uint8Array())) {
      if (!texts.has(target) && remove.run(target, urlId).changes > 0) changed.add(target);
    }
    for (const [target, text] of texts) if (put.run(target, urlId, text).changes > 0) changed.add(target);
    writeSource.run(urlId, new Uint8Array(Float64Array.from(texts.keys()).buffer));
  }
  noteChanges(connection, changed, revision);
}

export class AnchorIndex {
  private readonly file: CacheFile;
  private readonly inTurn = pLimit(1);

  constructor(
    path: string,
    private readonly crawl: { database: Database; segments: SegmentStore },
    private readonly settings: Settings['index'],
  ) {
    this.file = new CacheFile(path, LAYOUT);
  }

  /**
   * Catches up, and returns the revision that it has reached. Revisions come from the crawl's own counters, so they
   * keep their meaning when this file is built again.
   */
  update(signal?: AbortSignal): Promise<number> {
    return this.inTurn(() => withRebuild(() => this.catchUp(signal)));
  }

  /** Those of links to the URL, and to the URLs that redirect to it. */
  textsOf(url: string): string[] {
    const sql = `SELECT text FROM anchor WHERE target IN (${LEADING_TO}) ORDER BY source, target LIMIT ?`;
    const texts = this.file.read((connection) =>
      connection.prepare<[number, number], string>(sql).pluck().all(fingerprintOf(url), this.settings.maxAnchors),
    );
    if (!this.settings.distinctAnchors) return texts;
    const seen = new Set<string>();
    return texts.filter((text) => seen.size < seen.add(text.toLowerCase()).size);
  }

  /** The changes that follow `last`, in order of revision and target. */
  changesAfter(last: AnchorChange, limit: number): AnchorChange[] {
    const sql = 'SELECT * FROM change WHERE (revision, target) > (?, ?) ORDER BY revision, target LIMIT ?';
    return this.file.read((connection) =>
      connection.prepare<number[], AnchorChange>(sql).all(last.revision, last.target, limit),
    );
  }

  close(): void {
    this.file.close();
  }

  private async catchUp(signal: AbortSignal | undefined): Promise<number> {
    const { database } = this.crawl;
    const stamp = JSON.stringify([await crawlStamp(database), this.settings.anchors, this.settings.maxAnchorLength]);
    const heads = { outlinks: await latestOutlinks(database), outbox: await new Outbox(database).head() };
    const lastCapture = await lastCaptureId(database);
    const revision = lastCapture + heads.outlinks + heads.outbox;
    if (this.file.position('outlinks', stamp) > heads.outlinks) this.file.remove();
    for (const name of ['outlinks', 'outbox'] as const) {
      for (let position = 0; ; await setImmediate()) {
        signal?.throwIfAborted();
        position = this.file.position(name, stamp);
        if (position >= heads[name]) break;
        const range = [position, heads[name]];
        const sources = await (name === 'outlinks' ? this.readPages(range) : this.readRemovals(range));
        this.file.advance(name, { stamp, position }, sources.at(-1)?.position ?? heads[name], (connection) => {
          const isFresh = name === 'outlinks' && position === 0;
          if (isFresh) connection.exec('DELETE FROM anchor; DELETE FROM source; DELETE FROM change');
          apply(connection, sources, revision);
        });
      }
    }
    for (let position = 0; ; await setImmediate()) {
      signal?.throwIfAborted();
      position = this.file.position('redirects', stamp);
      if (position >= lastCapture) return revision;
      const answers = await readRedirects(database, [position, lastCapture]);
      this.file.advance('redirects', { stamp, position }, answers.at(-1)?.position ?? lastCapture, (connection) => {
        if (position === 0) connection.exec('DELETE FROM redirect');
        applyRedirects(connection, answers, revision);
      });
    }
  }

  private async readPages(range: number[]): Promise<SourceAnchors[]> {
    const rows = await this.crawl.database.all<
      CapturePosition & { id: number; urlId: number; url: string; removed: number }
    >(
      `SELECT c.*, CASE WHEN ${REMOVED} THEN 1 ELSE 0 END AS removed
        FROM outlinks o JOIN capture c ON c.id = o.capture_id JOIN visit v ON v.url_id = o.url_id
        WHERE o.capture_id > ? AND o.capture_id <= ? ORDER BY o.capture_id LIMIT ${SOURCES_PER_TRANSACTION}`,
      range,
    );
    const sources: SourceAnchors[] = [];
    let anchors = 0;
    for (const row of rows) {
      const texts = new Map<number, string>();
      const ignoredHost = this.settings.anchors === 'external' ? hostNameOf(row.url) : null;
      for (const { url, text, nofollow } of (!row.removed && (await storedLinks(this.crawl.segments, row))) || []) {
        if (text === '' || nofollow || url === row.url || hostNameOf(url) === ignoredHost) continue;
        texts.set(fingerprintOf(url), text.slice(0, this.settings.maxAnchorLength).replace(/\p{Cs}$/u, ''));
      }
      sources.push({ position: row.id, urlId: row.urlId, texts });
      anchors += texts.size;
      if (anchors > ANCHORS_PER_TRANSACTION) break;
    }
    return sources;
  }

  /** A page that goes keeps its `outlinks` row, so its deletion is what withdraws its anchors. */
  private async readRemovals(range: number[]): Promise<SourceAnchors[]> {
    const rows = await this.crawl.database.all<{ position: number; urlId: number }>(
      `SELECT o.position, o.url_id FROM outbox o JOIN visit v ON v.url_id = o.url_id
        WHERE o.position > ? AND o.position <= ? AND o.capture_id IS NULL AND ${REMOVED}
        ORDER BY o.position LIMIT ${SOURCES_PER_TRANSACTION}`,
      range,
    );
    return rows.map((row) => ({ ...row, texts: new Map() }));
  }
}
