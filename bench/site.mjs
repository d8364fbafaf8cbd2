// One real site, beside other crawlers: site.mjs [--runs N] [--root FOLDER] [NAME…].
// It needs Debian's nginx-light, openjdk-17-doc, time and wget2. The other peers run if PEERS is set; see peers/install.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { check, dragline, measure, median, scratch, show } from './measure.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '3' },
    root: { type: 'string', default: '/usr/share/doc/openjdk-17-jre-headless/api' },
  },
});

async function startNginx(root) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  probe.close();
  const home = scratch();
  const log = join(home, 'pages.log');
  const settings = [
    'daemon off; master_process off; pid nginx.pid; events {} http { include /etc/nginx/mime.types;',
    ...['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path temp;`),
    `log_format short '$status $uri'; access_log ${log} short; sendfile on; keepalive_requests 1000000;`,
    `server { listen 127.0.0.1:${port}; root ${root}; } }`,
  ];
  writeFileSync(join(home, 'nginx.conf'), settings.join('\n'));
  const nginx = spawn('nginx', ['-p', home, '-c', 'nginx.conf', '-e', 'errors.log'], { stdio: 'inherit' });
  await sleep(500);
  const takePageCount = () => {
    const { size } = new Set(readFileSync(log, 'utf8').match(/(?<=^(?:200|304) ).*\.html$/gm));
    truncateSync(log);
    return size;
  };
  return { url: `http://127.0.0.1:${port}/index.html`, takePageCount, stop: () => nginx.kill() };
}

const site = await startNginx(values.root);
process.on('exit', site.stop);
const { url } = site;
const { PEERS } = process.env;
const peer = (name) => fileURLToPath(new URL(`peers/${name}`, import.meta.url));
const ours = (...flags) => dragline('crawl', url, '--fast', ...flags);

/** The last command of each is the one that is measured. */
const CRAWLERS = {
  dragline: [ours()],
  'dragline --no-index': [ours('--no-index')],
  'dragline --scripts off': [ours('--scripts', 'off')],
  'dragline --refresh': [ours(), ours('--refresh')],
  wget2: [['wget2', '--no-config', '--quiet', '--recursive', '--level=0', '--max-threads=16', '--follow-tags=a', url]],
  ...(PEERS && {
    'spider-rs': [[process.execPath, peer('spider-rs.cjs'), url]],
    scrapy: [[join(PEERS, 'scrapy/bin/python'), '-B', peer('scrapy_site.py'), url]],
    crawlee: [[process.execPath, peer('crawlee.cjs'), url]],
  }),
};

const names = Object.keys(CRAWLERS).filter((name) => positionals.length === 0 || positionals.includes(name));
const results = new Map(names.map((name) => [name, []]));
// In turns, so that a slow minute of the machine falls on all alike.
for (let run = 0; run < Number(values.runs); run++) {
  for (const name of names) {
    const cwd = scratch();
    let last;
    for (const command of CRAWLERS[name]) last = { ...(await measure(command, { cwd })), pages: site.takePageCount() };
    results.get(name).push(last);
    rmSync(cwd, { recursive: true });
  }
}
site.stop();

const first = median(results.get(names[0]));
for (const [name, runs] of results) {
  const typical = median(runs);
  show(
    name,
    typical,
    `${typical.pages} pages; ${(typical.seconds / first.seconds).toFixed(2)}x the time of ${names[0]}`,
  );
}
const most = Math.max(...[...results.values()].flat().map(({ pages }) => pages));
for (const [name, runs] of results)
  check(
    runs.every(({ pages }) => pages === most && most > 0),
    `${name} missed pages`,
  );
