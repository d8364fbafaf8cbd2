import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const SCRIPT = fileURLToPath(new URL('../../../scripts/soak.mjs', import.meta.url));

test.runIf(process.platform === 'linux')('a small soak ends with every page stored once', async () => {
  const sizes = ['--pages', '300', '--hosts', '10', '--kills', '2', '--minutes', '1.8'];
  const { stdout } = await promisify(execFile)(process.execPath, [SCRIPT, ...sizes]);
  expect(stdout).toContain('Every page is stored once and indexed once');
});
