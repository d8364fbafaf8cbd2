import { createReadStream, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { WARCParser } from 'warcio';

/** Gives fresh paths in a folder that is removed after the calling file's tests. */
export function scratchFolder() {
  const root = mkdtempSync(join(tmpdir(), 'dragline-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  let count = 0;
  const path = (name = '') => join(root, `${count++}${name}`);
  const file = (name: string, parts: Uint8Array[]) => {
    const created = path(name);
    writeFileSync(created, Buffer.concat(parts));
    return created;
  };
  return { path, file };
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export const exchangesOf = (items) => items.flatMap((item) => item.exchange ?? []);
export const damageOf = (items) => items.flatMap((item) => item.damage ?? []);

/** What warcio, a reader that we did not write, makes of a file or of bytes. */
export async function readWithWarcio(source: string | Uint8Array) {
  const records = [];
  for await (const record of new WARCParser(typeof source === 'string' ? createReadStream(source) : [source])) {
    const content = Buffer.from(await record.readFully(true));
    records.push({
      type: record.warcType,
      url: record.warcTargetURI,
      field: (name) => record.warcHeader(name),
      content,
    });
  }
  return records;
}
