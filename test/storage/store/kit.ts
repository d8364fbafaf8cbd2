// Drives a crawl store by hand.
import { describe } from 'vitest';
import { resolveSettings } from '../../../src/config/resolve.js';
import { fingerprintOf } from '../../../src/formats/url/fingerprint.js';
import { type CommitBatch, type Discovery, emptyBatch, type Result } from '../../../src/model/batch.js';
import type { Storage } from '../../../src/storage/storage.js';
import { packBatch } from '../../../src/storage/store/crawl-store.js';
import { SqlCrawlStore } from '../../../src/storage/store/sql-crawl-store.js';
import { describeWith } from '../../support/services.js';
import { postgresStorage, sqliteStorage } from '../postgres/databases.js';

export const POLICY = { order: 'bfs', schedule: resolveSettings({}).schedule, rounds: false } as const;
export const urlOf = (path: string) => (path.includes('://') ? path : `https://a.test/${path}`);

export function link(path: string, rest: Partial<Discovery> = {}): Discovery {
  const url = urlOf(path);
  return {
    url,
    fingerprint: fingerprintOf(url),
    kind: 'page',
    depth: 1,
    referrerId: null,
    via: 'a',
    skip: null,
    ...rest,
  };
}

export function document(signature: string, rest = {}): Result {
  const absent = { canonical: null, exclusion: null, problem: null, intervalSeconds: null, lastModified: null };
  const facts = { status: 200, contentType: 'text/html', title: signature, digest: signature, signature, etag: '"1"' };
  return {
    type: 'document',
    kind: 'page',
    changed: true,
    outlinks: Float64Array.of(1, 2 ** 52),
    ...absent,
    ...facts,
    ...rest,
  };
}

export function failure(retryInMs: number | null): Result {
  return { type: 'failure', status: 500, cause: { reason: 'http', detail: 'HTTP 500' }, retryInMs, lasting: false };
}

export async function drive(storage: Storage, policy = {}) {
  const { database, reader } = storage;
  const store = new SqlCrawlStore(database);
  await store.beginRun({ ...POLICY, ...policy }, 1000, false);
  let sequence = 0;
  const pack = (parts: Partial<CommitBatch>) => packBatch({ ...emptyBatch('w', sequence++), ...parts });
  const commit = (parts: Partial<CommitBatch>) => store.commit([pack(parts)]);
  const record = async (path: string) => (await store.lookUp([urlOf(path)]))[0];
  const outcomesOf = async (results: Record<string, Result>, at = 2000) => {
    const ids = new Map((await store.lookUp(Object.keys(results).map(urlOf))).map(({ url, id }) => [url, id]));
    const entries = Object.entries(results).map(([path, result]) => ({
      url: urlOf(path),
      urlId: ids.get(urlOf(path)),
      result,
    }));
    const position = { segmentId: 1, start: 0, requestBytes: 1, responseBytes: 2, documentBytes: 3, renderingBytes: 0 };
    const facts = { fetchedAt: at, status: 200, contentType: null, digest: 'd', payloadBytes: 10, revisit: 0 };
    return {
      outcomes: entries.map(({ urlId, result }, capture) => ({ urlId, at, result, capture })),
      captures: entries.map(({ url, urlId }) => ({ url, urlId, ...facts, ...position })),
    } as Partial<CommitBatch>;
  };
  return {
    ...{ store, database, reader, pack, commit, record, outcomesOf },
    add: (...paths: string[]) => commit({ discoveries: paths.map((path) => link(path)) }),
    settle: async (results: Record<string, Result>, at?: number) => commit(await outcomesOf(results, at)),
    queue: async (held: number[] = []) =>
      (await store.refill([{ host: 'a.test', limit: 100, held }], false)).tickets.map(({ url }) => url.slice(15)),
    /** What an index that has followed the outbox holds. */
    indexed: async () => {
      const sql = 'SELECT url FROM outbox JOIN url ON id = url_id WHERE capture_id IS NOT NULL ORDER BY url';
      return (await database.all<{ url: string }>(sql)).map(({ url }) => url.slice(15));
    },
  };
}

export function onBothDatabases(name: string, suite: (open: () => Promise<Storage>) => void) {
  describe(`${name} on SQLite`, () => suite(sqliteStorage));
  describeWith('postgres', `${name} on PostgreSQL`, () => suite(postgresStorage));
}
