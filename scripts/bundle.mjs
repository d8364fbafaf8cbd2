// Joins the modules that each thread of a crawl starts with into a few files. Node loads a hundred small ES modules
// several times as slowly, and opens them all at once, which fails where file descriptors are few.
import { copyFileSync, mkdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const dist = fileURLToPath(new URL('../dist', import.meta.url));

/** Each entry, with the modules that it must share with the rest of its thread, or that find files by their own path. */
const ENTRIES = {
  'runtime/page-thread.js': [],
  'runtime/compress-thread.js': [],
  'runtime/store-thread.js': [],
  'runtime/index-thread.js': [],
  'cli/run-crawl.js': ['model/errors.js', 'cli/terminal.js', 'cli/serve-flags.js', 'runtime/spawn-thread.js'],
};

/** Libraries that are many files, of which every crawl needs a few. */
const INLINED = ['zod', 'entities'];

export async function bundle() {
  mkdirSync(join(dist, 'licenses'));
  for (const name of INLINED)
    copyFileSync(join(dist, '../node_modules', name, 'LICENSE'), join(dist, 'licenses', `${name}.txt`));
  const builds = Object.entries(ENTRIES).map(([entry, apart]) => {
    const file = join(dist, entry);
    const isApart = (id, importer) => apart.some((name) => join(dist, name) === join(dirname(importer), id));
    const external = (id, importer) =>
      id.startsWith('.') ? isApart(id, importer) : !isAbsolute(id) && !INLINED.includes(id.split('/')[0]);
    // What is imported on demand, such as the cluster's drivers, stays in chunks of its own.
    const output = { dir: dirname(file), chunkFileNames: `${basename(file, '.js')}.[name].js` };
    return build({ input: file, platform: 'node', external, preserveEntrySignatures: 'strict', output });
  });
  await Promise.all(builds);
}
