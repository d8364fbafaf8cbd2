// Serves the site in this folder on loopback, crawls it into a temporary folder, and searches it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TYPES = { '.html': 'text/html; charset=utf-8', '.js': 'text/javascript', '.txt': 'text/plain' };
const executable = fileURLToPath(new URL('../../dist/ui/cli/main.js', import.meta.url));

const server = createServer(async (request, response) => {
  const path = new URL(request.url, 'http://site').pathname.replace(/\/$/, '/index.html');
  try {
    const body = await readFile(new URL(`site${path}`, import.meta.url));
    response.writeHead(200, { 'content-type': TYPES[extname(path)] }).end(body);
  } catch {
    response.writeHead(404).end();
  }
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const site = `http://127.0.0.1:${server.address().port}/`;
const folder = await mkdtemp(join(tmpdir(), 'dragline-example-'));

async function dragline(...args) {
  console.log(`\n$ dragline ${args.join(' ')}`);
  const [code] = await once(spawn(process.execPath, [executable, ...args], { cwd: folder, stdio: 'inherit' }), 'exit');
  if (code !== 0) throw new Error(`dragline ${args[0]} ended with code ${code}`);
}

try {
  await dragline('crawl', site, '--fast');
  await dragline('search', 'dragline', 'silk');
  await dragline('why', `${site}species/jumping-spider.html`);
  console.log('\nNow try a site of your own: npm start -- crawl https://example.com/docs/');
} finally {
  server.close();
  await rm(folder, { recursive: true });
}
