// Measures `auto` mode on the scripts and pages below some folders, after `npm run build`:
//   node bench/scripts.mjs FOLDER...
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scanHtml } from '../dist/formats/html/scan.js';
import { embeddedScriptLinks, scriptFileLinks } from '../dist/formats/script/auto-links.js';
import { findCandidates } from '../dist/formats/script/candidates.js';

const ROUNDS = 10;
const SITE = 'http://example.com/';

/** CPU microseconds for one round, after as many again for the compiler to warm up. */
function cpuTime(items, work) {
  for (let round = 0; round < ROUNDS; round++) items.forEach(work);
  const start = process.cpuUsage();
  for (let round = 0; round < ROUNDS; round++) items.forEach(work);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / ROUNDS;
}

for (const folder of process.argv.slice(2)) {
  const names = readdirSync(folder, { recursive: true });
  const read = (name) => readFileSync(join(folder, name));
  const scripts = names
    .filter((name) => name.endsWith('.js'))
    .map((name) => ({ url: SITE + name, code: `${read(name)}` }));
  const pages = names.filter((name) => name.endsWith('.html')).map((name) => scanHtml(read(name)).scripts);
  const size = scripts.reduce((sum, { code }) => sum + code.length, 0);
  console.log(folder, {
    scriptMegabytes: +(size / 1e6).toFixed(1),
    megabytesPerSecond: Math.round(size / cpuTime(scripts, scriptFileLinks)),
    withoutGeneratorReaders: Math.round(size / cpuTime(scripts, ({ code }) => findCandidates(code))),
    microsecondsPerPage: +(cpuTime(pages, (page) => embeddedScriptLinks(page, SITE)) / pages.length).toFixed(1),
  });
}
