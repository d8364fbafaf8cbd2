import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_INLINKS } from '../../formats/commoncrawl/record.js';
import { DataInput } from '../../formats/nutch-segment/data-input.js';
import { readSequenceFile } from '../../formats/nutch-segment/sequence-file.js';
import { fingerprintOf } from '../../formats/url/fingerprint.js';
import { DraglineError, messageOf } from '../../model/errors.js';
import type { Database } from '../../storage/database.js';
import type { LinkGraph } from '../../storage/graph/link-graph.js';
import { urlsById } from '../../storage/queries/urls.js';
import type { ScratchMap } from '../../storage/sqlite/scratch.js';
import type { Watcher } from '../export/batches.js';

/** For each URL, those of the pages that link to it. */
export type InlinkSource = (urls: readonly string[]) => Promise<string[][]>;

const INLINKS_CLASS = 'org.apache.nutch.crawl.Inlinks';
const ROWS_PER_WRITE = 200;

export async function crawlInlinks(graph: LinkGraph, database: Database): Promise<InlinkSource> {
  await graph.update();
  return async (urls) => {
    const targets = urls.map(fingerprintOf);
    const sources = await graph.sourcesOf(targets, MAX_INLINKS);
    const ids = [...new Set([...sources.values()].flat())];
    const urlOf = await urlsById(database, ids);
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
export async function nutchInlinks(
  folder: string,
  scratch: ScratchMap<string[]>,
  watcher: Watcher,
): Promise<InlinkSource> {
  const entries: [url: string, sources: string[]][] = [];
  for (const file of linkdbFiles(folder)) {
    for await (const entry of readSequenceFile(file, INLINKS_CLASS)) {
      watcher.signal?.throwIfAborted();
      if ('damage' in entry) {
        watcher.onDamage(entry.damage);
        continue;
      }
      try {
        entries.push([entry.key.toString(), parseInlinks(entry.value)]);
      } catch (error) {
        watcher.onDamage({ file, offset: entry.offset, message: messageOf(error) });
      }
      if (entries.length >= ROWS_PER_WRITE) await scratch.set(entries.splice(0));
    }
  }
  await scratch.set(entries.splice(0));
  return async (urls) => (await scratch.get(urls)).map((sources) => sources ?? []);
}
