import { randomBytes } from 'node:crypto';
import http from 'node:http';
import net from 'node:net';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listenOnLoopback, startRawServer } from '../../support/raw-server.js';
import { closing, exchangeOf, failureOf, openClient } from './client-kit.js';

const ok = (body = 'hi', extra = '') => `HTTP/1.1 200 OK\r\n${extra}Content-Length: ${body.length}\r\n\r\n${body}`;
const serve = async (respond: Parameters<typeof startRawServer>[0]) => closing(await startRawServer(respond));
const serveOk = (extra = '') => serve((socket) => socket.write(ok('hi', extra)));
const eventually = (read: () => number) => expect.poll(read, { timeout: 20_000 });

function failingSocket(code: string) {
  const socket = new net.Socket();
  return socket.destroy(Object.assign(new Error(code), { code }));
}

describe('requests', () => {
  it('sends the URL as written, and keeps secrets out of the exchange', async () => {
    const server = await serveOk();
    const host = `site.test:${server.port}`;
    const result = await openClient().get(`http://ann:hunter2@${host}/a%2Fb//c?`, {
      headers: [['User-Agent', 'tester']],
      secretHeaders: [['Cookie', 'id=hunter2']],
    });
    expect(server.requests).toEqual([
      `GET /a%2Fb//c? HTTP/1.1\r\nHost: ${host}\r\nUser-Agent: tester\r\nConnection: keep-alive\r\nCookie: id=hunter2`,
    ]);
    const url = `http://${host}/a%2Fb//c?`;
    expect(exchangeOf(result)).toMatchObject({ url, status: 200, address: '127.0.0.1', text: 'hi', truncated: null });
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });

  it.each([
    { headers: [['X', 'a\r\nY: b']] },
    { secretHeaders: [['Cookie', 'hunter2\n']] },
    { headers: [['X: a\r\nY', 'b']] },
    { method: 'GET / HTTP/1.1\r\n' },
    { url: 'ftp://site.test/' },
    { url: 'nonsense' },
  ] as const)('refuses %j', async (request) => {
    const server = await serveOk();
    const failure = failureOf(await openClient().get(server.origin, request));
    expect(failure?.code).toBe('protocol');
    expect(failure?.message).not.toContain('hunter2');
    expect(server.accepted()).toBe(0);
  });

  it('sends wide letters as UTF-8, so none turns into a line feed', async () => {
    const server = await serveOk();
    await openClient().get(server.origin, { headers: [['From', 'a\u010ab']] });
    expect(server.requests[0]).toContain('From: a\xc4\x8ab\r\n');
  });

  it('keeps large bodies apart when they share the read buffer', async () => {
    const { port } = closing(await listenOnLoopback(http.createServer((request, response) => request.pipe(response))));
    const { get } = openClient();
    const bodies = [1, 70_000, 900_000, 3_000_000].map((size) => randomBytes(size));
    const results = await Promise.all(bodies.map((body) => get(`http://site.test:${port}/`, { method: 'POST', body })));
    expect(results.map((result, i) => bodies[i].equals(exchangeOf(result).payload))).toEqual([true, true, true, true]);
  });
});

describe('cut replies', () => {
  const start = 'HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n<html>';

  it('keeps a body cut by an early close', async () => {
    const server = await serve((socket) => socket.end(start));
    expect(exchangeOf(await openClient().get(server.origin))).toMatchObject({
      text: '<html>',
      truncated: 'disconnect',
    });
  });

  it('keeps a body cut by the deadline', async () => {
    const server = await serve((socket) => socket.write(start));
    const result = await openClient().get(server.origin, { timeoutMs: 1000 });
    expect(exchangeOf(result)).toMatchObject({ text: '<html>', truncated: 'time' });
  });

  it('hangs up at the size cap', async () => {
    const server = await serve((socket) => socket.write(`HTTP/1.1 200 OK\r\n\r\n${'x'.repeat(5000)}`));
    const result = await openClient({ maxBytes: 4 }).get(server.origin);
    expect(exchangeOf(result)).toMatchObject({ text: 'xxxx', truncated: 'length' });
    await eventually(server.open).toBe(0);
  });

  it.each([
    ['timeout', () => {}],
    ['reset', (socket: net.Socket) => socket.end()],
    ['reset', (socket: net.Socket) => socket.resetAndDestroy()],
    ['protocol', (socket: net.Socket) => socket.end('220 mail ready\r\n')],
  ])('reports %s and does not retry', async (code, respond) => {
    const server = await serve(respond);
    const request = { resendOnStale: true, timeoutMs: code === 'timeout' ? 100 : undefined };
    expect(failureOf(await openClient().get(server.origin, request))?.code).toBe(code);
    await eventually(server.accepted).toBe(1);
  });

  it('aborts everything on close', async () => {
    const server = await serve((socket) => socket.write(start));
    const { client, get } = openClient();
    const fetching = get(server.origin);
    await eventually(() => server.requests.length).toBe(1);
    client.close();
    expect(failureOf(await fetching)?.message).toMatch(/closed/);
    expect(failureOf(await get(server.origin))?.message).toMatch(/closed/);
    await eventually(server.open).toBe(0);
  });
});

describe('connecting', () => {
  it.each([
    ['ECONNREFUSED', 'refused'],
    ['EHOSTUNREACH', 'unreachable'],
    ['EMFILE', 'descriptors'],
  ])('calls %s %s', async (error, code) => {
    const { get } = openClient({ connect: () => failingSocket(error) });
    expect(failureOf(await get('http://site.test/'))?.code).toBe(code);
  });

  it('goes on to the next address when one fails or hangs', async () => {
    const server = await serveOk();
    const hanging = new net.Socket();
    const { get } = openClient({
      connect(options) {
        if (options.host === '127.0.0.1') return net.connect(options);
        return options.host === '127.0.0.2' ? failingSocket('ECONNREFUSED') : hanging;
      },
    });
    const result = await get(server.origin, { addresses: ['127.0.0.2', '127.0.0.3', '127.0.0.1'] });
    expect(exchangeOf(result).address).toBe('127.0.0.1');
    expect(hanging.destroyed).toBe(true);
  });

  it('applies the deadline to connecting', async () => {
    const hanging = new net.Socket();
    const { get } = openClient({ connect: () => hanging, timeoutMs: 20 });
    expect(failureOf(await get('http://site.test/'))?.code).toBe('timeout');
    expect(hanging.destroyed).toBe(true);
  });

  it.each([[[]], [['localhost']]])('never resolves a name, given the addresses %j', async (addresses) => {
    const connect = vi.fn();
    expect(failureOf(await openClient({ connect }).get('http://localhost/', { addresses }))?.code).toBe('unreachable');
    expect(connect).not.toHaveBeenCalled();
  });

  it('gives up idle connections when descriptors run out', async () => {
    const server = await serveOk();
    let count = 0;
    const { get } = openClient({
      connect: (options) => (++count === 2 ? failingSocket('EMFILE') : net.connect(options)),
    });
    await get(`http://a.test:${server.port}/`);
    expect(exchangeOf(await get(`http://b.test:${server.port}/`)).text).toBe('hi');
    await eventually(server.open).toBe(1);
  });
});

describe('keep-alive', () => {
  it.each([
    [1, ok()],
    [1, 'HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\nContent-Length: 2\r\n\r\nhi'],
    [3, 'HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi'],
    [3, ok('hi', 'Connection: close\r\n')],
    [3, ok('hi', 'Keep-Alive: timeout=0\r\n')],
    [3, ok() + ok('surplus')],
  ])('uses %i connections for three times %j', async (connections, reply) => {
    const server = await serve((socket) => socket.write(reply));
    const { get } = openClient();
    for (let i = 0; i < 3; i++) expect(exchangeOf(await get(server.origin)).text).toBe('hi');
    expect(server.accepted()).toBe(connections);
  });

  it('drops an idle connection that speaks unasked', async () => {
    const sockets: net.Socket[] = [];
    const server = await serve((socket) => sockets.push(socket) && socket.write(ok()));
    const { get } = openClient();
    await get(server.origin);
    sockets[0].write('HTTP/1.1 408 Request Timeout\r\n\r\n');
    await eventually(server.open).toBe(0);
    expect(exchangeOf(await get(server.origin)).status).toBe(200);
  });

  it.each([true, false])('meets a stale connection with resendOnStale %s', async (resendOnStale) => {
    const server = await serve((socket, _, index) => (index === 1 ? socket.destroy() : socket.write(ok())));
    const { get } = openClient();
    await get(server.origin);
    expect(failureOf(await get(server.origin, { resendOnStale }))?.code).toBe(
      resendOnStale ? undefined : 'stale-connection',
    );
    expect(server.requests).toHaveLength(resendOnStale ? 3 : 2);
  });

  it('does not blame a URL for the late surplus of the response before', async () => {
    const server = await serve((socket, _, index) => (index === 1 ? socket.end('</html>\n') : socket.write(ok())));
    const { get } = openClient();
    await get(server.origin);
    expect(failureOf(await get(server.origin))?.code).toBe('stale-connection');
  });

  it('stops using a connection before the time that the server gave', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const server = await serveOk('Keep-Alive: timeout=5, max=100\r\n');
    const { get } = openClient();
    const accepted = [];
    for (const idleMs of [0, 3900, 4100]) {
      vi.advanceTimersByTime(idleMs);
      await get(server.origin);
      accepted.push(server.accepted());
    }
    expect(accepted).toEqual([1, 1, 2]);
  });

  it('closes an expired connection without waiting for another request', async () => {
    const server = await serveOk('Keep-Alive: timeout=1\r\n');
    await openClient().get(server.origin);
    await eventually(server.open).toBe(0);
  });

  it('evicts the least recently used connection', async () => {
    const server = await serveOk();
    const { get } = openClient({ maxIdleConnections: 2 });
    const accepted = [];
    for (const name of 'abacab') {
      await get(`http://${name}.test:${server.port}/`);
      accepted.push(server.accepted());
    }
    expect(accepted).toEqual([1, 2, 2, 3, 3, 4]);
    await eventually(server.open).toBe(2);
  });
});
