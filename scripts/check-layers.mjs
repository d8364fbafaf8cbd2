// Fails when a file in src/ imports from its own level or a higher one, outside its own folder.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Lowest first. docs/architecture.md says what each folder does. */
const LEVELS = [
  ['model'],
  ['regex', 'media', 'markup'],
  ['url'],
  ['robots', 'sitemap', 'html', 'dom', 'documents', 'warc', 'config'],
  ['script', 'markdown', 'nutch', 'archive', 'commoncrawl', 'http'],
  ['contracts'],
  ['policy', 'browser', 'segments'],
  ['frontier', 'worker', 'plugins', 'store', 'sqlite', 'postgres'],
  ['graph', 'search', 'sinks'],
  ['engine', 'jobs', 'reports', 'indexing'],
  ['cluster'],
  ['runtime'],
  ['index', 'server'],
  ['cli', 'dashboard'],
];

const source = fileURLToPath(new URL('../src', import.meta.url));
const folderOf = (path) =>
  relative(source, path)
    .split(sep)[0]
    .replace(/\.[jt]s$/, '');
const levelOf = (folder) => LEVELS.findIndex((level) => level.includes(folder));

const faults = [];
for (const name of readdirSync(source, { recursive: true }).filter((file) => /\.tsx?$/.test(file))) {
  const path = join(source, name);
  const folder = folderOf(path);
  if (levelOf(folder) < 0) faults.push(`src/${name}: ${folder} has no level`);
  for (const [, specifier] of readFileSync(path, 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)) {
    const target = folderOf(join(dirname(path), specifier));
    if (target !== folder && levelOf(target) >= levelOf(folder)) {
      faults.push(`src/${name}: ${folder} may not import ${target}`);
    }
  }
}
console.log(faults.join('\n') || 'Imports follow the layers.');
process.exitCode = faults.length ? 1 : 0;
