import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../model/errors.js';
import type { Seed } from '../model/seed.js';
import { parseSeedUrl } from '../url/seed-url.js';
import { delimitedRows } from './delimited-rows.js';
import { detectSeedLayout, resemblesUrl, type SeedLayout, urlTextOf } from './seed-layout.js';
import { readTextFile, unreadableError } from './text-file.js';

const WHAT = 'the seed list';
/** Hadoop's markers and checksums, hidden files, and editors' backups. */
const NOT_A_LIST = /^[._]|~$/;

/** Reads a text or CSV file of seeds, or every file below a folder in order of name. */
export function readSeedList(fileOrFolder: string): Seed[] {
  const seeds = filesAt(fileOrFolder).flatMap(readSeedFile);
  if (seeds.length === 0) throw new UsageError(`${WHAT} ${fileOrFolder} holds no URL`);
  return seeds;
}

function filesAt(path: string): string[] {
  let names: string[];
  try {
    if (!statSync(path).isDirectory()) return [path];
    names = readdirSync(path).filter((name) => !NOT_A_LIST.test(name));
  } catch (error) {
    throw unreadableError(path, WHAT, error);
  }
  return names.sort().flatMap((name) => filesAt(join(path, name)));
}

function readSeedFile(path: string): Seed[] {
  const text = readTextFile(path, WHAT);
  const layout = detectSeedLayout(text, /\.csv$/i.test(path));
  const seeds: Seed[] = [];
  for (const { line, cells } of delimitedRows(text, layout.delimiter)) {
    if (line < layout.firstLine || isRepeatedHeader(cells, layout)) continue;
    try {
      seeds.push(seedOf(cells, layout));
    } catch (error) {
      throw error instanceof UsageError ? new UsageError(`${path}, line ${line}: ${error.message}`) : error;
    }
  }
  return seeds;
}

function isRepeatedHeader(cells: string[], { columnNames, urlColumn }: SeedLayout): boolean {
  return columnNames.length > 0 && cells[urlColumn] === columnNames[urlColumn];
}

function seedOf(cells: string[], { urlColumn, columnNames }: SeedLayout): Seed {
  // A plain list's line may be indented with tabs.
  const urlAt = columnNames.length === 0 && !cells[urlColumn] ? cells.findIndex(Boolean) : urlColumn;
  const seed: Seed = { url: urlIn(cells[urlAt] ?? '') };
  for (const [column, cell] of cells.entries()) {
    if (column === urlAt || cell === '') continue;
    const name = columnNames[column];
    const equalsAt = cell.indexOf('=');
    if (name) setProperty(seed, name, cell);
    else if (/^https?:\/\//i.test(cell) || (resemblesUrl(cell) && cells.every(resemblesUrl))) {
      throw new UsageError('there are several URLs; put each on its own line, or name the column "url" in a header');
    } else if (equalsAt > 0) setProperty(seed, cell.slice(0, equalsAt).trim(), cell.slice(equalsAt + 1).trim());
  }
  return seed;
}

function urlIn(cell: string): string {
  const text = urlTextOf(cell);
  if (text === '') throw new UsageError('the URL is missing');
  if (/\s(?:https?:\/\/|[\w.-]+=)/i.test(text)) {
    throw new UsageError('the URL is followed by more text; put one URL on a line, and a tab before each key=value');
  }
  const url = parseSeedUrl(text);
  if (!resemblesUrl(text)) throw new UsageError(`${JSON.stringify(text)} is not a URL; if it is a host, write ${url}`);
  return url;
}

function setProperty(seed: Seed, key: string, value: string): void {
  const name = key.toLowerCase();
  if (name === 'nutch.score') seed.score = numberIn(key, value);
  else if (name === 'nutch.fetchinterval.fixed') {
    seed.intervalSeconds = numberIn(key, value);
    seed.fixedInterval = true;
  } else if (name === 'nutch.fetchinterval') {
    const seconds = numberIn(key, value);
    if (!seed.fixedInterval) seed.intervalSeconds = seconds;
  } else seed.metadata = { ...seed.metadata, [key]: value };
}

function numberIn(key: string, value: string): number {
  const number = /^\+?[\d.]+(?:e[+-]?\d+)?f?$/i.test(value) ? Number(value.replace(/f$/i, '')) : Number.NaN;
  if (Number.isFinite(number)) return number;
  throw new UsageError(`${key} must be a number such as 3600 or 2.5, not ${JSON.stringify(value)}`);
}
