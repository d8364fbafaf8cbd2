// Makes a fresh clone ready, so that `npm start` and `npm test` need no step before them.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Its output goes to stderr, which keeps stdout for the product's results. */
function npm(...args) {
  const options = { cwd: root, stdio: ['ignore', 2, 2], shell: process.platform === 'win32' };
  const { status } = spawnSync('npm', args, options);
  if (status !== 0) process.exit(status ?? 1);
}

export function setUp() {
  if (changedAt('node_modules/typescript/package.json') === 0) {
    console.error('Installing. On Node 20 this may compile SQLite, which takes a minute or two.');
    npm('ci', '--include=dev', '--no-audit', '--no-fund');
  }
  const builtAt = changedAt('dist/ui/cli/main.js');
  const isNewer = (folder) =>
    readdirSync(join(root, folder), { recursive: true }).some((name) => changedAt(join(folder, name)) > builtAt);
  if (isNewer('src') || isNewer('assembly')) npm('run', '--silent', 'build');
}
