// The options that say where a crawl is kept.
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Location } from '../runtime/storage.js';

export interface LocationOptions {
  dir?: string;
}

export function withLocationOptions(command: Command): Command {
  return command.option('--dir <dir>', 'the crawl folder (default: ./crawl)');
}

export function locationOf(options: LocationOptions): Location {
  return { type: 'folder', dir: resolve(options.dir ?? 'crawl') };
}

/** The flags that lead another command to the same crawl, for hints. */
export function locationFlags({ dir }: LocationOptions): string {
  if (dir === undefined) return '';
  return ` --dir ${/^[\w./:\\-]+$/.test(dir) ? dir : JSON.stringify(dir)}`;
}
