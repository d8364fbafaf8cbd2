// Times the dump and the exports of a crawl, each in a process of its own. Run `npm run build` first.
//   node bench/export.mjs CRAWL_DIR [dump|FORMAT…]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const EXECUTABLE = fileURLToPath(new URL('../dist/ui/cli/main.js', import.meta.url));
/** Has the process report its own use, threads included, on descriptor 3. */
const REPORTER = `import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
if (isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

function measure(name, dir, out) {
  const command = name === 'dump' ? ['dump', '--output-dir', out] : ['export', '--format', name, '--out', out];
  const reporter = `data:text/javascript,${encodeURIComponent(REPORTER)}`;
  const startedAt = performance.now();
  const { status, output } = spawnSync(process.execPath, ['--import', reporter, EXECUTABLE, ...command, '--dir', dir], {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  const wall = (performance.now() - startedAt) / 1e3;
  if (status !== 0) throw new Error(`${name} failed: ${output[2]}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]);
  const cpu = (userCPUTime + systemCPUTime) / 1e6;
  const [written] = /(?<=Wrote )\S+ \w+/.exec(output[2]);
  console.log(`${name}: ${written}, ${wall.toFixed(1)} s, ${cpu.toFixed(1)} CPU-seconds, peak ${maxRSS >> 10} MB`);
}

const [dir, ...names] = process.argv.slice(2);
if (!dir) {
  console.error('Usage: node bench/export.mjs CRAWL_DIR [dump|FORMAT…]');
  process.exit(2);
}
for (const name of names.length > 0 ? names : ['dump', 'jsonl']) {
  const folder = mkdtempSync(join(tmpdir(), 'dragline-bench-'));
  try {
    measure(name, dir, join(folder, 'out'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
