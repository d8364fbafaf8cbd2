import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { dragline, jsonLines, scratch, start } from '../../support/cli.js';

export const range = <Item>(length: number, item: (i: number) => Item) => Array.from({ length }, (_, i) => item(i));

/** Fifty made-up words that depend on the seed. */
export function words(seed: number) {
  let state = seed * 7919 + 17;
  const letter = () => {
    state = (state * 48_271) % 2_147_483_647;
    return String.fromCharCode(97 + (state % 26));
  };
  return range(50, () => range(6, letter).join('')).join(' ');
}

/** Links whose text tells nothing of where they go. */
export const links = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">more</a>`).join(' ');

/** A crawl that is set up by a config file, and can be run again. */
export function configuredCrawl(settings: object, env: Record<string, string> = {}) {
  const dir = join(scratch(), 'crawl');
  const config = join(scratch(), 'dragline.json');
  writeFileSync(config, JSON.stringify({ delay: 0, ...settings }, null, 2));
  const command = (...args: string[]) => dragline(...args, '--dir', dir);
  const rows = async (...flags: string[]) => jsonLines((await command('export', '--format', 'jsonl', ...flags)).stdout);
  return {
    dir,
    config,
    command,
    rows,
    run: (...flags: (string | number)[]) => start(['crawl', '--config', config, '--dir', dir, ...flags], { env }).done,
    /** Every known URL's row, by URL. */
    known: async () => new Map((await rows('--all')).map((row) => [row.url, row])),
  };
}

/** Every byte of a folder as Latin-1, with gzip files unpacked. */
export function everyByte(dir: string) {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => join(dir, name));
  const files = paths.filter((path) => statSync(path).isFile());
  return files
    .map((path) => (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).toString('latin1'))
    .join('\n');
}
