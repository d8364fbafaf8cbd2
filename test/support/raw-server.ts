import { once } from 'node:events';
import net from 'node:net';

/** Puts any kind of server on a free loopback port. `close` also ends its connections. */
export async function listenOnLoopback(server: net.Server) {
  const sockets = new Set<net.Socket>();
  let accepted = 0;
  server.on('connection', (socket) => {
    accepted++;
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    accepted: () => accepted,
    open: () => sockets.size,
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** A server that may answer with any bytes. `respond` is called for each request head; `index` counts from 0. */
export async function startRawServer(respond: (socket: net.Socket, head: string, index: number) => unknown) {
  const requests: string[] = [];
  const server = net.createServer({ noDelay: true }, (socket) => {
    let received = '';
    socket.on('data', (bytes) => {
      const heads = (received + bytes.toString('latin1')).split('\r\n\r\n');
      received = heads.pop() ?? '';
      for (const head of heads) respond(socket, head, requests.push(head) - 1);
    });
  });
  const listening = await listenOnLoopback(server);
  return { ...listening, origin: `http://127.0.0.1:${listening.port}`, requests };
}
