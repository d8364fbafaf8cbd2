// Holds the promise of one call of a hook to `parseTimeout`, less the time that this call waits for its own requests.
import { AsyncLocalStorage } from 'node:async_hooks';

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function';

/** Runs while nothing holds it. It is made with one hold. */
class Countdown {
  expire = (): void => undefined;
  private holds = 1;
  private resumedAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private leftMs: number) {}

  hold(): void {
    if (this.holds++ > 0) return;
    clearTimeout(this.timer);
    this.leftMs -= performance.now() - this.resumedAt;
  }

  release(): void {
    if (--this.holds > 0) return;
    this.resumedAt = performance.now();
    this.timer = setTimeout(this.expire, Math.max(0, Math.min(this.leftMs, LONGEST_TIMER_MS)));
  }
}

const current = new AsyncLocalStorage<Countdown | undefined>();

/** A call that answers at once costs no timer. */
export function withinTime(seconds: number, call: () => unknown): unknown {
  const countdown = new Countdown(seconds * 1000);
  const result = current.run(countdown, call);
  if (!isPromise(result)) return result;
  return new Promise((resolve, reject) => {
    countdown.expire = () => reject(new Error(`no answer in ${seconds} s`));
    countdown.release();
    result.then(resolve, reject);
  }).finally(() => countdown.hold());
}

/** Stops the clock of the call that makes this request. */
export function untimed<Value>(request: () => Promise<Value>): Promise<Value> {
  const countdown = current.getStore();
  countdown?.hold();
  // What the request sets going, such as the reading of other pages, must not inherit this clock.
  return current.run(undefined, async () => request()).finally(() => countdown?.release());
}
