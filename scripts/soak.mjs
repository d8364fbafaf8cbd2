// Crawls faulty loopback sites while killing the crawler, then checks that every page is stored and indexed once.
// It needs a build, and a system that answers on all of 127.0.0.0/8, as Linux does.
import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { openStorage } from '../dist/storage/storage.js';

const DEFAULTS = { pages: 50_000, hosts: 200, kills: 20, faults: 0.125, seed: 1, minutes: 30 };
const EXECUTABLE = fileURLToPath(new URL('../dist/ui/cli/main.js', import.meta.url));
const CRAWL_FLAGS = ['--scope', 'any', '--delay', '0', '--host-concurrency', '4', '--timeout', '5'];
/** Fewer than the crawler's tries, so that every URL recovers. */
const MOST_FAULTS_PER_PAGE = 2;
const CHILDREN_PER_PAGE = 8;
/** A URL that times out on a busy machine waits for the next run. */
const MOST_CLOSING_RUNS = 3;
const HTML = { 'content-type': 'text/html' };

function readOptions() {
  const options = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }]));
  const given = Object.entries(parseArgs({ options }).values).map(([name, text]) => [name, Number(text)]);
  const wrong = given.find(([name, value]) => !(value >= (['pages', 'hosts'].includes(name) ? 1 : 0)));
  if (wrong) throw new Error(`--${wrong[0]} needs a positive number`);
  return { ...DEFAULTS, ...Object.fromEntries(given) };
}

const { pages, hosts, kills, faults, seed, minutes } = readOptions();
/** In [0, 1), and the same for the same seed and key. */
const chance = (...key) => hash('sha1', [seed, ...key].join(), 'buffer').readUInt32BE() / 2 ** 32;
const pick = (count, ...key) => Math.floor(chance(...key) * count);

const FAULTS = {
  reset: (response) => response.socket.resetAndDestroy(),
  cut(response, body) {
    response.writeHead(200, { ...HTML, 'content-length': body.length });
    response.write(body.slice(0, body.length / 2), () => response.destroy());
  },
  500: (response) => response.writeHead(500).end(),
  503: (response) => response.writeHead(503).end(),
  429: (response) => response.writeHead(429, { 'retry-after': 1 }).end(),
  gzip: (response, body) =>
    response.writeHead(200, { ...HTML, 'content-encoding': 'gzip' }).end(gzipSync(body).fill(0xff, 10, 40)),
  stall: (response) => response.writeHead(200, HTML).write('<html>'),
};

/** The pages form one tree over all hosts, so a single lost link loses pages. */
class FaultyWeb {
  origins = [];
  servers = [];
  faultsOf = new Uint8Array(pages);
  /** The run, counted from 1, that last received each page whole. */
  servedIn = new Uint16Array(pages);
  /** By run: the pages that it received, and a later run asked for again. */
  fetchedAgain = new Map();
  run = 0;
  replies = 0;
  faulty = 0;
  served = 0;
  onServed = () => {};

  async listen() {
    for (let host = 0; host < hosts; host++) {
      const address = `127.1.${Math.floor(host / 250)}.${(host % 250) + 1}`;
      const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => this.answer(request, response));
      await once(server.listen(0, address), 'listening');
      this.servers.push(server);
      this.origins.push(`http://${address}:${server.address().port}`);
    }
  }

  close() {
    for (const server of this.servers) server.close().closeAllConnections();
  }

  urlOf(page) {
    return `${this.origins[pick(hosts, 'host', page)]}/${page}.html`;
  }

  textOf(page) {
    return `soak ${hash('sha512', String(page)).replace(/.{8}/g, '$& ')}end`;
  }

  bodyOf(page) {
    const children = Array.from({ length: CHILDREN_PER_PAGE }, (_, i) => page * CHILDREN_PER_PAGE + 1 + i);
    const targets = [...children.filter((child) => child < pages), pick(page, 'back', page)];
    const links = targets.map((target) => `<a href="${this.urlOf(target)}">more</a>`);
    return `<!doctype html><title>Page ${page}</title>${links.join(' ')}<p>${this.textOf(page)}`;
  }

  answer(request, response) {
    const page = Number(/^\/(\d+)\.html$/.exec(request.url)?.[1]);
    if (!(page < pages)) return response.writeHead(404).end();
    this.replies++;
    const earlier = this.faultsOf[page];
    if (earlier < MOST_FAULTS_PER_PAGE && chance('fault', page, earlier) < faults) {
      this.faultsOf[page]++;
      this.faulty++;
      const kinds = Object.values(FAULTS);
      return kinds[pick(kinds.length, 'kind', page, earlier)](response, this.bodyOf(page));
    }
    const lostRun = this.servedIn[page];
    if (lostRun === 0) this.served++;
    else if (lostRun < this.run) this.fetchedAgain.set(lostRun, (this.fetchedAgain.get(lostRun) ?? 0) + 1);
    this.servedIn[page] = this.run;
    response.writeHead(200, HTML).end(this.bodyOf(page));
    this.onServed();
  }
}

const dir = mkdtempSync(join(tmpdir(), 'dragline-soak-'));
const signal = AbortSignal.timeout(minutes * 60_000);
const web = new FaultyWeb();
const failures = [];

function expectEqual(what, found, wanted) {
  if (found !== wanted) failures.push(`${what}: ${found}, where ${wanted} was expected`);
}

function start(...args) {
  const env = { ...process.env, NO_PROXY: '*', no_proxy: '*' };
  const options = { cwd: dir, env, stdio: ['ignore', 'pipe', 'inherit'], signal, killSignal: 'SIGKILL' };
  return spawn(process.execPath, [EXECUTABLE, ...args, '--dir', dir], options);
}

async function json(...args) {
  const child = start(...args, '--json');
  const [output, [code]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  expectEqual(`the exit code of ${args[0]}`, code, 0);
  return JSON.parse(Buffer.concat(output).toString() || '{}');
}

/** Most kills come as a chosen page is served. Every fourth comes early, into start-up and recovery. */
async function crawlUntilKilled(kill, servedAtKill) {
  web.run++;
  const child = start('crawl', web.urlOf(0), ...CRAWL_FLAGS);
  const strike = () => child.kill('SIGKILL');
  const timer = kill % 4 === 3 ? setTimeout(strike, 200 + pick(1300, 'early', kill)) : undefined;
  web.onServed = () => web.served >= servedAtKill && strike();
  child.stdout.resume();
  const [code] = await once(child, 'close');
  clearTimeout(timer);
  web.onServed = () => {};
  expectEqual(`the exit code of run ${web.run}, which was to be killed`, code, null);
}

async function crawlToEnd() {
  for (let runs = 1; runs <= MOST_CLOSING_RUNS; runs++) {
    web.run++;
    const { complete, errors } = await json('crawl', web.urlOf(0), ...CRAWL_FLAGS);
    if (complete && errors === 0) return runs;
  }
  failures.push(`the crawl is not complete after ${MOST_CLOSING_RUNS} undisturbed runs`);
  return MOST_CLOSING_RUNS;
}

async function checkExport() {
  const child = start('export', '--format', 'jsonl');
  const closed = once(child, 'close');
  const whole = new Set();
  let rows = 0;
  for await (const line of createInterface({ input: child.stdout })) {
    const { url, title, text } = JSON.parse(line);
    const page = Number(title.slice('Page '.length));
    rows++;
    if (url === web.urlOf(page) && text.endsWith(web.textOf(page))) whole.add(page);
  }
  expectEqual('the exit code of export', (await closed)[0], 0);
  expectEqual('exported rows', rows, pages);
  expectEqual('distinct pages with their own whole text', whole.size, pages);
}

async function checkStore() {
  const storage = await openStorage({ type: 'folder', dir });
  const [stored] = await storage.database.all(
    'SELECT count(*) AS captures, count(DISTINCT url) AS urls FROM capture WHERE document_bytes > 0 OR revisit = 1',
  );
  await storage.close();
  expectEqual('stored documents', stored.captures, pages);
  expectEqual('URLs with a stored document', stored.urls, pages);
  expectEqual('pages due in the index', (await json('status')).indexed, pages);
  expectEqual('search hits', (await json('search', 'soak')).total, pages);
  expectEqual('faults that verify finds', (await json('verify')).faultCount, 0);
}

async function soak() {
  await web.listen();
  const began = performance.now();
  const moments = Array.from({ length: kills }, (_, kill) => pick(pages * 0.95, 'kill', kill)).sort((a, b) => a - b);
  for (const [kill, served] of moments.entries()) {
    await crawlUntilKilled(kill, served);
    console.error(`Kill ${kill + 1} of ${kills}, with ${web.served} pages served.`);
  }
  const closingRuns = await crawlToEnd();
  const seconds = Math.round((performance.now() - began) / 1000);
  await checkExport();
  await checkStore();
  const again = [...web.fetchedAgain.values()];
  console.log(`Pages: ${pages} on ${hosts} hosts (seed ${seed})
Replies: ${web.replies}, of which ${web.faulty} faulty
Kills: ${kills}; undisturbed runs to finish: ${closingRuns}
Pages fetched again: ${again.reduce((sum, count) => sum + count, 0)} in all, at most ${Math.max(0, ...again)} per kill
Time to crawl: ${seconds} s`);
}

try {
  await soak();
} catch (error) {
  failures.push(signal.aborted ? `the soak took more than ${minutes} minutes` : error.stack);
} finally {
  web.close();
}
for (const failure of failures) console.log(`FAILED: ${failure}`);
if (failures.length > 0) console.log(`The crawl is kept in ${dir}.`);
else rmSync(dir, { recursive: true });
if (failures.length === 0) console.log('Every page is stored once and indexed once, and verify is clean.');
process.exitCode = failures.length > 0 ? 1 : 0;
