import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 1000;
/** Anything shorter, such as a pooled connection that had gone stale, is not worth a warning. */
const QUIET_MS = 2000;

/** Retries calls to a database or bucket that is away. A cluster's members wait for ever; other commands give up. */
export class OutageRetry {
  timeoutMs = 20_000;
  private warn: ((message: string) => void) | undefined;

  waitForever(warn?: (message: string) => void): this {
    this.timeoutMs = Number.POSITIVE_INFINITY;
    this.warn = warn;
    return this;
  }

  /** Runs `work` until it succeeds, fails with something that is no outage, or the timeout has passed. */
  async run<Value>(server: string, isOutage: (error: unknown) => boolean, work: () => Promise<Value>): Promise<Value> {
    let since: number | undefined;
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      try {
        return await work();
      } catch (error) {
        since ??= performance.now();
        const awayMs = performance.now() - since;
        if (!isOutage(error) || awayMs >= this.timeoutMs) throw error;
        if (awayMs > QUIET_MS) this.warn?.(`${server} is out of reach. Waiting for it.`);
      }
      await sleep(waitMs);
    }
  }
}
