// Joins the modules of the command line and of each thread into a few files. Node loads a hundred small ES modules
// several times as slowly, and opens them all at once, which fails where file descriptors are few.
import { copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const dist = fileURLToPath(new URL('../dist', import.meta.url));

/** Each entry, with the modules that it often imports on demand. Each of those becomes one file with all it needs. */
const ENTRIES = {
  'crawl/worker/page-thread.js': [],
  'storage/store-thread.js': [],
  'search/feed/index-thread.js': [],
  'operations/batch-thread.js': [],
  'ui/server/query-thread.js': [],
  'ui/server/search-thread.js': [],
  'ui/cli/main.js': ['model/threads/spawn.js', 'open-crawl.js', 'crawl/start.js'],
};

/** A user's plugin throws the library's own errors. */
const SHARED = join(dist, 'model/errors.js');

/** Libraries that a crawl needs before its first request, and that take longer to find and open than to run. */
const INLINED = ['zod', 'commander', 'lru-cache', 'p-limit', 'flatqueue', 'leven', 'pg', 'bullmq'];
/** What those ask for only on some systems, or with options that are never set. */
const OPTIONAL = ['pg-native', 'pg-cloudflare', 'ioredis', '@valkey/valkey-glide', 'msgpackr-extract'];

/** The folder and the name of the library that a file belongs to. */
const LIBRARY = /^.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;

function isExternal(id, importer) {
  if (id.startsWith('.')) return join(dirname(importer), id) === SHARED;
  if (isAbsolute(id)) return false;
  return LIBRARY.test(importer) ? OPTIONAL.includes(id) : !INLINED.includes(id.split('/')[0]);
}

function optionsOf([entry, later]) {
  const input = join(dist, entry);
  const groups = [
    { name: 'first', tags: ['$initial'], test: (id) => id !== input },
    ...later.map((path) => ({ name: basename(path, '.js'), test: (id) => id === join(dist, path) })),
  ];
  const chunkFileNames = `${basename(entry, '.js')}.[name].js`;
  // One character beyond ASCII has V8 hold a whole file at twice the size. Names and lines stay, for stack traces.
  const minify = { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } };
  const output = { dir: dirname(input), chunkFileNames, codeSplitting: { groups }, comments: false, minify };
  return {
    input,
    platform: 'node',
    external: isExternal,
    // Only from a library's ES modules can unused parts be left out.
    resolve: { mainFields: ['module', 'main'] },
    preserveEntrySignatures: false,
    checks: { ineffectiveDynamicImport: false },
    output,
  };
}

function copyLicenses(modules) {
  mkdirSync(join(dist, 'licenses'));
  for (const [folder, name] of new Map(modules.map((id) => LIBRARY.exec(id)).filter(Boolean))) {
    const files = readdirSync(folder);
    const license = files.find((file) => /^licen[cs]e/i.test(file)) ?? files.find((file) => /^readme/i.test(file));
    copyFileSync(join(folder, license), join(dist, 'licenses', `${basename(name)}.txt`));
  }
}

export async function bundle() {
  const builds = await Promise.all(Object.entries(ENTRIES).map((entry) => build(optionsOf(entry))));
  copyLicenses(builds.flatMap(({ output }) => output.flatMap((chunk) => chunk.moduleIds ?? [])));
}
