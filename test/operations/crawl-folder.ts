// Looks into a crawl folder, and spoils it.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openCrawl } from '../../dist/index.js';
import type { Capture } from '../../src/model/records.js';
import { verifyCrawl } from '../../src/operations/verify/verify.js';
import { openStorage, type Storage } from '../../src/storage/storage.js';
import { dragline, jsonLines } from '../support/cli.js';
import { anchors, page } from '../support/site.js';

export function folder(dir: string) {
  const run = (...args: (string | number)[]) => dragline(...args, '--dir', dir);
  const json = async (...args: (string | number)[]) => {
    const { code, stdout, stderr } = await run(...args, '--json');
    return { code, stderr, ...JSON.parse(stdout) };
  };
  const open = async <Value>(work: (storage: Storage) => Promise<Value>) => {
    const storage = await openStorage({ type: 'folder', dir });
    return work(storage).finally(() => storage.close());
  };
  const files = () => readdirSync(join(dir, 'segments')).map((name) => join(dir, 'segments', name));
  return {
    ...{ dir, run, json, open, files },
    rows: <Row>(sql: string) => open(({ database }) => database.all<Row>(sql)),
    write: (sql: string) => open(({ database }) => database.write((statements) => statements.run(sql))),
    bytes: () => files().reduce((sum, file) => sum + statSync(file).size, 0),
    pages: async () => jsonLines((await run('export', '--format', 'jsonl')).stdout),
    async hits(query: string) {
      const crawl = await openCrawl({ dir });
      const { hits } = await crawl.search(query).finally(() => crawl.close());
      return hits.map(({ url }) => new URL(url).pathname).sort();
    },
    async expectSound() {
      const faults = [];
      await open((storage) => verifyCrawl(storage, { fault: (fault) => faults.push(fault), progress() {} }));
      expect(faults).toEqual([]);
    },
    /** The file and position of a path's document. */
    capture: (path: string) =>
      open(async ({ database, segments }) => {
        const sql = 'SELECT c.* FROM visit v JOIN capture c ON c.id = v.capture_id WHERE c.url LIKE ?';
        const [capture] = await database.all<Capture>(sql, [`%${path}`]);
        return { ...capture, file: segments.locate(capture.segmentId) };
      }),
  };
}

export function flipByte(file: string, offset: number) {
  const bytes = readFileSync(file);
  bytes[offset] ^= 0xff;
  writeFileSync(file, bytes);
}

/** A page that answers 304 to its own ETag. */
export const versioned =
  (title: string, body: string, version = 1) =>
  ({ headers }) =>
    headers['if-none-match'] === `"${version}"`
      ? { status: 304 }
      : { headers: { etag: `"${version}"` }, body: page(title, body) };

export const orchard = () => ({
  '/': versioned('Orchard', anchors('/apple', '/birch', '/cedar')),
  '/apple': versioned('Apple', 'pippin tree'),
  '/birch': versioned('Birch', 'silver tree'),
  '/cedar': versioned('Cedar', 'lebanon tree'),
});
