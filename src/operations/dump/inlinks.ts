import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_INLINKS } from '../../formats/commoncrawl/record.js';
import { DataInput } from '../../formats/nutch-segment/data-input.js';
import { readSequenceFile } from '../../formats/nutch-segment/sequence-file.js';
import { fingerprintOf } from '../../formats/url/fingerprint.js';
import { DraglineError, messageOf } from '../../model/errors.js';
import type { Database } from '../../storage/database.js';
import type { LinkGraph } from '../../storage/graph/link-graph.js';
import type { Watcher } from '../export/batches.js';

/** For each URL, those of the pages that link to it. */
export type InlinkSource = (urls: readonly string[]) => Promise<string[][]>;

export const LINKDB_TABLE = 'CREATE TABLE inlinks (url TEXT PRIMARY KEY, sources TEXT NOT NULL)';
const INLINKS_CLASS = 'org.apache.nutch.crawl.Inlinks';
const ROWS_PER_WRITE = 200;

export async function crawlInlinks(graph: LinkGraph, database: Database): Promise<InlinkSource> {
  await graph.update();
  return async (urls) => {
    const targets = urls.map(fingerprintOf);
    const sources = await graph.sourcesOf(targets, MAX_INLINKS);
    const ids = [...new Set([...sources.values()].flat())];
    const rows = await database.all<{ id: number; url: string }>('SELECT id, url FROM url WHERE id IN ?', [ids]);
    const urlOf = new Map(rows.map(({ id, url }) => [id, url]));
    return targets.map((target) => sources.get(target)?.flatMap((id) => urlOf.get(id) ?? []) ?? []);
  };
}

/** Nutch's Inlinks: a count, then a URL and an anchor text for each. */
function parseInlinks(value: Buffer): string[] {
  const input = new DataInput(value);
  const urls = new Set<string>();
  for (let left = input.int(); left > 0 && urls.size < MAX_INLINKS; left--) {
    urls.add(input.text());
    input.textBytes();
  }
  return [...urls];
}

function linkdbFiles(folder: string): string[] {
  const current = join(folder, 'current');
  const files = (existsSync(current) ? readdirSync(current) : []).map((part) => join(current, part, 'data'));
  if (files.some(existsSync)) return files.filter(existsSync);
  throw new DraglineError(`${folder} is neither a crawl nor a Nutch link database.`);
}

/** Copies Nutch's linkdb into `scratch`, since segments do not ask for it in its order. */
export async function nutchInlinks(folder: string, scratch: Database, watcher: Watcher): Promise<InlinkSource> {
  const rows: { url: string; sources: string }[] = [];
  const flush = (): Promise<void> => scratch.write((statements) => statements.insert('inlinks', rows.splice(0), 'url'));
  for (const file of linkdbFiles(folder)) {
    for await (const entry of readSequenceFile(file, INLINKS_CLASS)) {
      watcher.signal?.throwIfAborted();
      if ('damage' in entry) {
        watcher.onDamage(entry.damage);
        continue;
      }
      try {
        rows.push({ url: entry.key.toString(), sources: JSON.stringify(parseInlinks(entry.value)) });
      } catch (error) {
        watcher.onDamage({ file, offset: entry.offset, message: messageOf(error) });
      }
      if (rows.length >= ROWS_PER_WRITE) await flush();
    }
  }
  await flush();
  return async (urls) => {
    const found = await scratch.all<{ url: string; sources: string }>('SELECT * FROM inlinks WHERE url IN ?', [urls]);
    const sourcesOf = new Map(found.map(({ url, sources }) => [url, sources]));
    return urls.map((url) => JSON.parse(sourcesOf.get(url) ?? '[]'));
  };
}
