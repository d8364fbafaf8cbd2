// Joins the modules that the command line and each thread of a crawl start with into a few files. Node loads a hundred
// small ES modules several times as slowly, and opens them all at once, which fails where file descriptors are few.
import { copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const dist = fileURLToPath(new URL('../dist', import.meta.url));

const COMMAND_LINE = 'ui/cli/main.js';

/** Each entry, with the modules that it must share with the rest of its thread, or that find files by their own path. */
const ENTRIES = {
  'crawl/worker/page-thread.js': [],
  'storage/store-thread.js': [],
  'search/feed/index-thread.js': [],
  'ui/cli/run-crawl.js': ['model/errors.js', 'ui/cli/terminal.js', 'ui/cli/serving.js', 'model/threads/spawn.js'],
  [COMMAND_LINE]: ['model/errors.js', 'ui/cli/terminal.js'],
};

/** Libraries that every crawl needs, and that take longer to find and open than to run. */
const INLINED = ['zod', 'commander', 'lru-cache', 'p-limit', 'yocto-queue', 'flatqueue', 'leven'];

const leaveApart = (isWork) => ({
  name: 'leave-work-apart',
  resolveId(id, importer, { kind }) {
    if (kind !== 'dynamic-import' || !id.startsWith('.') || !isWork(id)) return null;
    const path = relative(join(dist, dirname(COMMAND_LINE)), join(dirname(importer), id));
    return { id: `./${path.replaceAll(sep, '/')}`, external: true };
  },
});

/** What other commands import when they run is left as it is, and shares its modules with the library. */
const PLUGINS = {
  [COMMAND_LINE]: [leaveApart(() => true)],
  'ui/cli/run-crawl.js': [leaveApart((id) => id.startsWith('./operations/'))],
};

export async function bundle() {
  mkdirSync(join(dist, 'licenses'));
  for (const name of INLINED) {
    const folder = join(dist, '../node_modules', name);
    const license = readdirSync(folder).find((file) => /^license/i.test(file));
    copyFileSync(join(folder, license), join(dist, 'licenses', `${name}.txt`));
  }
  const builds = Object.entries(ENTRIES).map(([entry, apart]) => {
    const file = join(dist, entry);
    const isApart = (id, importer) => apart.some((name) => join(dist, name) === join(dirname(importer), id));
    const external = (id, importer) =>
      id.startsWith('.') ? isApart(id, importer) : !isAbsolute(id) && !INLINED.includes(id.split('/')[0]);
    // What is imported on demand, such as the cluster's drivers, stays in chunks of its own.
    const output = { dir: dirname(file), chunkFileNames: `${basename(file, '.js')}.[name].js` };
    const plugins = PLUGINS[entry] ?? [];
    return build({ input: file, platform: 'node', external, plugins, preserveEntrySignatures: 'strict', output });
  });
  await Promise.all(builds);
}
