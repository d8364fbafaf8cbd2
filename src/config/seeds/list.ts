import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseSeedUrl, shownSeed } from '../../formats/url/seed-url.js';
import { UsageError } from '../../model/errors.js';
import type { Seed } from '../../model/seed.js';
import { BAD_BYTE, BAD_BYTE_FAULT, readTextFile, unreadableError } from '../text-file.js';
import { forEachRow } from './delimited-rows.js';
import { detectSeedLayout, isBareHost, resemblesUrl, type SeedLayout, urlTextOf } from './layout.js';

const WHAT = 'the seed list';
/** Hadoop's markers and checksums, hidden files, and editors' backups. */
const NOT_A_LIST = /^[._]|~$/;

/** Reads a text or CSV file of seeds, or every file below a folder in order of name. */
export function readSeedList(fileOrFolder: string): Seed[] {
  const faults: string[] = [];
  const seeds = filesAt(fileOrFolder).flatMap((path) => readSeedFile(path, faults));
  if (faults.length > 1) faults.unshift(`${WHAT} has ${faults.length} bad lines`);
  if (faults.length > 0) throw new UsageError(faults.join('. '));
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

function readSeedFile(path: string, faults: string[]): Seed[] {
  const text = readTextFile(path, WHAT);
  const layout = detectSeedLayout(text, /\.csv$/i.test(path));
  const seeds: Seed[] = [];
  forEachRow(text, layout.delimiter, ({ line, cells, hasStrayQuote }) => {
    try {
      if (hasStrayQuote) throw new UsageError('a quote must enclose a whole cell, with no space before it');
      if (line >= layout.firstLine && !isRepeatedHeader(cells, layout)) seeds.push(seedOf(cells, layout));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const mayBeTitle = line === layout.firstLine && layout.columnNames.length === 0 && !cells.some(resemblesUrl);
      faults.push(`${path}, line ${line}: ${error.message}${mayBeTitle ? '; if it is a title, start it with #' : ''}`);
    }
    return true;
  });
  return seeds;
}

function isRepeatedHeader(cells: string[], { columnNames, urlColumn }: SeedLayout): boolean {
  return columnNames.length > 0 && cells[urlColumn] === columnNames[urlColumn];
}

function seedOf(cells: string[], { urlColumn, columnNames }: SeedLayout): Seed {
  // A plain list's line may be indented with tabs.
  const urlAt = columnNames.length === 0 && !cells[urlColumn] ? cells.findIndex(Boolean) : urlColumn;
  const seed: Seed = { url: urlIn(cells[urlAt] ?? '', columnNames.length > 1 || urlColumn > 0) };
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

/** A bare word in a table is more often a stand-in, such as "none", than a host. */
function urlIn(cell: string, isInTable: boolean): string {
  const text = urlTextOf(cell);
  if (text === '') throw new UsageError('the URL is missing');
  if (text.includes(BAD_BYTE)) throw new UsageError(`the URL ${BAD_BYTE_FAULT}`);
  if (/\s(?:https?:\/\/|[\w.-]+=)/i.test(text)) {
    throw new UsageError('the URL is followed by more text; put one URL on a line, and a tab before each key=value');
  }
  const url = parseSeedUrl(text);
  if (!resemblesUrl(text) && (isInTable || !isBareHost(text)))
    throw new UsageError(`${JSON.stringify(shownSeed(text))} is not a URL; if it is a host, write ${shownSeed(url)}`);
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
