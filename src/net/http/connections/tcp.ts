import type { Socket } from 'node:net';
import { type Failure, failureOf } from '../failure.js';
import type { Cancellation } from './cancellation.js';

/** RFC 8305, section 5. */
const NEXT_ADDRESS_MS = 250;
const MAX_PARALLEL_ATTEMPTS = 4;

/** Connects to the first address that answers. The next is tried as soon as one fails, or beside one that is slow. */
export function connectToAny(
  addresses: readonly string[],
  open: (address: string) => Socket,
  cancellation: Cancellation,
): Promise<{ socket: Socket; address: string } | Failure> {
  return new Promise((resolve) => {
    const untried = [...addresses];
    const attempts = new Set<Socket>();
    let failure: Failure | undefined;
    let timer: NodeJS.Timeout | undefined;

    const settle = (outcome: { socket: Socket; address: string } | Failure): void => {
      clearTimeout(timer);
      untried.length = 0;
      for (const socket of attempts) socket.destroy();
      attempts.clear();
      resolve(outcome);
    };
    const onError = (error: unknown): void => {
      const latest = failureOf(error, 'unreachable');
      // The first address is the likeliest to be right, but a shortage on our side must not be blamed on the host.
      if (!failure || latest.code === 'descriptors') failure = latest;
      tryNext();
    };
    const attempt = (address: string): void => {
      const socket = open(address);
      attempts.add(socket);
      socket.on('error', (error) => attempts.delete(socket) && onError(error));
      socket.once('connect', () => attempts.delete(socket) && settle({ socket, address }));
    };
    const tryNext = (): void => {
      clearTimeout(timer);
      const address = untried.shift();
      if (address === undefined) {
        if (attempts.size === 0) settle(failure ?? { code: 'unreachable', message: 'the host has no IP address' });
        return;
      }
      // The first attempt is spared, so that a far host with many addresses has time to answer.
      const givenUp = attempts.size >= MAX_PARALLEL_ATTEMPTS ? [...attempts][1] : undefined;
      if (givenUp) attempts.delete(givenUp.destroy());
      if (untried.length > 0) timer = setTimeout(tryNext, NEXT_ADDRESS_MS);
      try {
        attempt(address);
      } catch (error) {
        onError(error);
      }
    };

    cancellation.onCancel((reason) => settle(reason));
    tryNext();
  });
}
