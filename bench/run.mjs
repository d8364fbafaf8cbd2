// `npm run bench [NAME [ARGUMENTS…]]`: one workload, or all in turn. Run nothing else meanwhile.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { setUp } from '../scripts/setup.mjs';

const WORKLOADS = ['site', 'start-up', 'broad', 'scale', 'rank', 'serve'];
/** These need folders or servers, so they run only by name. */
const OTHERS = ['export', 'cluster', 'scripts'];

const [wanted, ...args] = process.argv.slice(2);
if (wanted && ![...WORKLOADS, ...OTHERS].includes(wanted)) {
  console.error(`There is no workload "${wanted}". Choose from: ${[...WORKLOADS, ...OTHERS].join(', ')}.`);
  process.exit(2);
}
setUp();
for (const name of wanted ? [wanted] : WORKLOADS) {
  console.log(`\n## ${name}`);
  const script = fileURLToPath(new URL(`${name}.mjs`, import.meta.url));
  if (spawnSync(process.execPath, [script, ...args], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
