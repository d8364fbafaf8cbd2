// Runs the built command line, as a user would. `npm test` builds it first.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const EXECUTABLE = fileURLToPath(new URL('../../dist/ui/cli/main.js', import.meta.url));

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'dragline-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

interface StartOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Arguments for the shell's `ulimit`. */
  ulimit?: string;
}

export function start(args: (string | number)[], options: StartOptions = {}) {
  const limited = options.ulimit ? ['bash', '-c', `ulimit ${options.ulimit} && exec "$@"`, 'bash'] : [];
  const [program, ...rest] = [...limited, process.execPath, EXECUTABLE, ...args.map(String)];
  const child = spawn(program, rest, {
    cwd: options.cwd ?? tmpdir(),
    env: { ...process.env, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const done = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));
  return { child, output, done };
}

export const dragline = (...args: (string | number)[]) => start(args).done;

export const jsonLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Crawls with no delay into a new folder, and reads the result. */
export async function crawl(url: string, ...flags: (string | number)[]) {
  const dir = scratch();
  const run = (...args: (string | number)[]) => dragline(...args, '--dir', dir);
  const result = await run('crawl', url, '--delay', 0, ...flags);
  return {
    ...result,
    dir,
    /** Another command on the same crawl. */
    run,
    pages: async (...more: string[]) => jsonLines((await run('export', '--format', 'jsonl', ...more)).stdout),
  };
}
