import type { Socket } from 'node:net';
import { type Failure, failureOf } from '../failure.js';
import { proxyCredentials, requestHead } from '../request.js';
import { type Reply, ResponseParser } from '../response-parser.js';
import type { Cancellation } from './cancellation.js';

/** Asks the proxy at the other end of `socket` for a tunnel (RFC 9110, section 9.3.6). Null when it is open. */
export function openTunnel(socket: Socket, proxy: URL, url: URL, cancellation: Cancellation): Promise<Failure | null> {
  return new Promise((resolve) => {
    const parser = new ResponseParser('CONNECT', 0);
    const settle = (outcome: Reply | Failure): void => {
      socket.off('data', onData).off('end', onEnd).off('error', onError);
      const failure = 'code' in outcome ? outcome : outcome.status < 300 ? null : proxyRefusal(outcome.status);
      if (failure) socket.destroy();
      resolve(failure);
    };
    const onData = (bytes: Buffer): void => {
      const outcome = parser.push(bytes);
      if (outcome) settle(outcome);
    };
    const onEnd = (): void => settle(parser.end());
    const onError = (error: Error): void => settle(failureOf(error, 'proxy'));
    socket.on('data', onData).on('end', onEnd).on('error', onError);
    const authority = `${url.hostname}:${url.port || 443}`;
    socket.write(requestHead('CONNECT', authority, [['Host', authority]], proxyCredentials(proxy)), 'latin1');
    cancellation.onCancel(settle);
  });
}

export function proxyRefusal(status: number): Failure {
  const message = status === 407 ? 'it wants a valid user name and password (407)' : `it answered ${status}`;
  return { code: 'proxy', message };
}

/** Blames the proxy for a failure on the way to it, unless the cause was on our side. */
export function blameProxy(proxy: URL, failure: Failure): Failure {
  if (failure.code === 'descriptors' || failure.code === 'timeout') return failure;
  return { code: 'proxy', message: `the proxy ${proxy.host} failed: ${failure.message}` };
}
