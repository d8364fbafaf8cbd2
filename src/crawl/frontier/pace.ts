import { isThrottling } from '../../storage/policy/retry.js';
import type { Release } from '../worker/messages.js';

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
const LONGEST_LATENCY_MS = 10_000;
/** Date.now() rounds down, so a wait measured with it can be this much too short. */
const CLOCK_STEP_MS = 1;

/** How fast one host may be asked. Errors never make it faster. */
export class Pace {
  crawlDelayMs = 0;
  /** From Retry-After. */
  pausedUntil = 0;
  /** 429 and 503 answers in a row. */
  throttles = 0;
  private backoffMs = 0;
  private backoffSetAt = Number.NEGATIVE_INFINITY;
  private latencyMs = 0;

  /** `lastAt` is the latest time at which anyone may have been talking to the host. */
  constructor(
    public baseDelayMs: number,
    public baseConnections: number,
    private lastAt: number,
  ) {}

  /** A polite crawl also leaves a slow host as long to rest as it takes to answer. */
  get delayMs(): number {
    const restMs = this.baseDelayMs > 0 ? Math.min(this.latencyMs, LONGEST_LATENCY_MS) : 0;
    return Math.max(this.baseDelayMs, this.crawlDelayMs, this.backoffMs, restMs);
  }

  get connections(): number {
    return this.crawlDelayMs > 0 || this.backoffMs > 0 ? 1 : this.baseConnections;
  }

  get nextAt(): number {
    const { delayMs } = this;
    return Math.max(this.pausedUntil, delayMs > 0 ? this.lastAt + delayMs + CLOCK_STEP_MS : 0);
  }

  /** Somebody else may have been talking to the host until this time. */
  restedSince(time: number): void {
    this.lastAt = Math.max(this.lastAt, time);
  }

  started(now: number): void {
    this.lastAt = now;
  }

  /** Tries at robots.txt have their own waits, so they add no back-off. */
  ended({ status, latencyMs, retryAfterMs }: Release, startedAt: number, now: number, forRobots: boolean): void {
    this.lastAt = now;
    if (isThrottling(status) && retryAfterMs !== null)
      this.pausedUntil = Math.max(this.pausedUntil, now + retryAfterMs);
    // Requests that were already under way when the back-off was set say nothing new.
    if (forRobots || startedAt <= this.backoffSetAt) return;
    if (isThrottling(status)) {
      this.throttles++;
      this.backoffMs = Math.min(
        Math.max(FIRST_BACKOFF_MS, 2 * this.backoffMs, 2 * this.baseDelayMs),
        LONGEST_BACKOFF_MS,
      );
      this.backoffSetAt = now;
    } else if (status !== null && status < 500) {
      this.throttles = 0;
      this.backoffMs = this.backoffMs > 100 ? this.backoffMs / 2 : 0;
      if (status < 400 || latencyMs > this.latencyMs) this.latencyMs += (latencyMs - this.latencyMs) / 4;
    }
  }
}
