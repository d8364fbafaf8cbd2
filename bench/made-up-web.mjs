// Any number of made-up hosts, all on one loopback port, told apart by names under .localhost.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { scratch } from './measure.mjs';

const wordOf = (n) => (Math.imul(n, 2_654_435_761) >>> 14).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
const PARAGRAPHS = Array.from(
  { length: 997 },
  (_, p) => `<p>${Array.from({ length: 90 }, (_, w) => wordOf((p * 131 + w * w) % 20_000)).join(' ')}</p>`,
);

function certificate(folder) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const subject = ['-subj', '/CN=bench', '-addext', 'subjectAltName=DNS:*.web.localhost'];
  const curve = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256'];
  execFileSync(
    'openssl',
    ['req', '-x509', ...curve, '-nodes', '-days', '1', '-keyout', key, '-out', cert, ...subject],
    { stdio: 'ignore' },
  );
  return { key: readFileSync(key), cert: readFileSync(cert), path: cert };
}

/**
 * Page n of a host is about 5 kB, and links to its `fanOut` children among the first `pages`. `shape` may be changed
 * between crawls. The server is written on bare sockets, so that it takes little of the machine.
 */
export async function madeUpWeb(shape, { secure = false, latencyMs = 0 } = {}) {
  const seen = { times: [], connections: 0, leastGapMs: Infinity };
  const lastAt = new Map();

  function answer(head) {
    const [, n, host] = /^GET \/(\d+) [\s\S]*?host: h(\d+)/i.exec(head)?.map(Number) ?? [];
    if (n === undefined) return 'HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n';
    const now = performance.now();
    seen.times.push(now);
    seen.leastGapMs = Math.min(seen.leastGapMs, now - (lastAt.get(host) ?? -Infinity));
    lastAt.set(host, now);
    let body = `<!doctype html><title>Page ${n} of host ${host}</title><p>${wordOf(n)} ${wordOf(host + 7)}</p>`;
    for (let i = 1; i <= 10; i++) body += PARAGRAPHS[(host * 31 + n * i + (n >> 9) * i * i) % PARAGRAPHS.length];
    const first = shape.offset + n * shape.fanOut + 1;
    for (let child = first; child < Math.min(first + shape.fanOut, shape.pages); child++)
      body += `<a href="/${child}">more</a>`;
    if (shape.nextHosts && n === 0)
      for (const next of shape.nextHosts(host)) body += `<a href="${seedOf(next)}">host</a>`;
    return `HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  }

  const serve = (socket) => {
    seen.connections++;
    socket.on('error', () => socket.destroy());
    socket.on('data', (head) => {
      const reply = answer(head.toString('latin1'));
      if (latencyMs) setTimeout(() => socket.write(reply), latencyMs);
      else socket.write(reply);
    });
  };
  const folder = scratch();
  const identity = secure && certificate(folder);
  const server = secure ? tls.createServer(identity, serve) : net.createServer(serve);
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const seedOf = (host) => `${secure ? 'https' : 'http'}://h${host}.web.localhost:${server.address().port}/0`;

  /** The flags for crawling the first `hosts` hosts. They stand for separate machines, so they share no limit. */
  function flags(hosts) {
    const seeds = Array.from({ length: hosts }, (_, host) => seedOf(host));
    const config = join(folder, 'settings.json');
    writeFileSync(
      config,
      JSON.stringify({ seeds, addressConcurrency: 100_000, caFiles: secure ? [identity.path] : [] }),
    );
    return ['--config', config];
  }
  return { seen, flags, close: () => server.close() };
}
