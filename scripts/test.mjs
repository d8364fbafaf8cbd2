// `npm test [FILTER…]`. With --fuzz, only the property tests, a hundred times as long and from a new seed.
// With --quick, only the quick tier, and without the suites that need servers.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { quickTests } from './quick-tests.mjs';
import { root, setUp } from './setup.mjs';

setUp();
// The tests bring their own certificates, and to load the machine's takes each of their many processes 70 ms.
delete process.env.NODE_EXTRA_CA_CERTS;
let args = process.argv.slice(2);
let { env } = process;
if (args[0] === '--fuzz') {
  env = { FUZZ_SCALE: '100', FUZZ_SEED: String(randomInt(2 ** 31)), ...env };
  args = ['--testTimeout=3600000', ...(args.length > 1 ? args.slice(1) : ['.property.'])];
  console.error(`FUZZ_SEED=${env.FUZZ_SEED} FUZZ_SCALE=${env.FUZZ_SCALE}`);
} else if (args[0] === '--quick') {
  env = Object.fromEntries(Object.entries(env).filter(([name]) => !/^(CI$|DRAGLINE_TEST_)/.test(name)));
  args = quickTests();
}
const vitest = join(root, 'node_modules/vitest/vitest.mjs');
process.exitCode =
  spawnSync(process.execPath, [vitest, 'run', ...args], { cwd: root, env, stdio: 'inherit' }).status ?? 1;
