import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { listenOnLoopback } from './raw-server.js';

/**
 * A forward proxy that takes every host name for 127.0.0.1, so nothing it is asked for leaves the machine.
 * `credentials` is the `user:password` that it demands.
 */
export async function startProxyServer(options: { credentials?: string; tls?: { key: string; cert: string } } = {}) {
  const requests: string[] = [];
  const admits = ({ method, url, headers }: http.IncomingMessage) => {
    requests.push(`${method} ${url}`);
    return !options.credentials || headers['proxy-authorization'] === `Basic ${btoa(options.credentials)}`;
  };
  const server = options.tls ? https.createServer(options.tls) : http.createServer();
  server.on('request', (request, response) => {
    if (!admits(request)) return void response.writeHead(407, { 'proxy-authenticate': 'Basic' }).end();
    const { port, pathname, search } = new URL(request.url ?? '');
    if (!port) return void response.writeHead(502).end();
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const target = { host: '127.0.0.1', port, path: pathname + search, method: request.method, headers, agent: false };
    const onward = http.request(target, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    request.pipe(onward).on('error', () => response.destroy());
  });
  server.on('connect', (request, socket) => {
    if (!admits(request)) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    const { port } = new URL(`https://${request.url}`);
    const refuse = () => void socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    if (!port) return refuse();
    const onward = net.connect(Number(port), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', refuse);
    socket.on('error', () => {}).on('close', () => onward.destroy());
  });
  const listening = await listenOnLoopback(server);
  return { ...listening, url: `${options.tls ? 'https' : 'http'}://127.0.0.1:${listening.port}`, requests };
}
