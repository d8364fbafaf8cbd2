// Runs commands under GNU time, and prints results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const EXECUTABLE = fileURLToPath(new URL('../dist/ui/cli/main.js', import.meta.url));
const LONGEST_RUN_MS = 900_000;

const home = mkdtempSync(join(tmpdir(), 'dragline-bench-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(home, 'run-'));
export const dragline = (...args) => [process.execPath, EXECUTABLE, ...args.map(String)];

export async function measure(command, { cwd } = {}) {
  const report = join(scratch(), 'time');
  const began = performance.now();
  const options = { cwd, stdio: ['ignore', 'pipe', 'pipe'], timeout: LONGEST_RUN_MS };
  const child = spawn('time', ['-o', report, '-f', '%U %S %M', ...command], options);
  const [stdout, stderr, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, 'exit'),
  ]);
  const seconds = (performance.now() - began) / 1000;
  const [user, system, peakKb] = readFileSync(report, 'utf8').trim().split('\n').at(-1).split(' ').map(Number);
  return { code, seconds, cpu: user + system, peakMb: peakKb / 1024, stdout: stdout.join(''), stderr: stderr.join('') };
}

/** Runs `dragline crawl`, and adds its closing status. */
export async function crawl(...args) {
  const result = await measure(dragline('crawl', ...args, '--json'));
  if (result.code !== 0) throw new Error(`the crawl ended with code ${result.code}: ${result.stderr}`);
  return { ...result, status: JSON.parse(result.stdout) };
}

export function median(results, key = 'seconds') {
  return results.toSorted((a, b) => a[key] - b[key])[results.length >> 1];
}

export function show(name, { seconds, cpu, peakMb }, more = '') {
  const figures = `${seconds.toFixed(2).padStart(7)} s ${cpu.toFixed(1).padStart(6)} CPU-s ${peakMb.toFixed(0).padStart(5)} MB`;
  console.log(`${name.padEnd(34)}${figures}  ${more}`);
}

export function check(holds, fault) {
  if (!holds) throw new Error(fault);
}
