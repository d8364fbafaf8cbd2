import { setTimeout as sleep } from 'node:timers/promises';
import { LOCK_MS, reportAlive } from '../../storage/cluster/roster.js';
import type { Leases } from './leases.js';
import type { Member } from './member.js';

const RENEW_MS = 1000;
/** A member stops fetching this long before its locks can end. */
const MARGIN_MS = 2000;
const WATCH_MS = 200;
const RATE_SAMPLES = 6;

/** Renews a member's job locks and confirms its leases. Each success lets it go on fetching for a while longer. */
export class Heartbeat {
  /** The time until which it may fetch. Page threads read it before each request. */
  readonly leaseExpiry = new Float64Array(new SharedArrayBuffer(8));
  private readonly samples: { at: number; completed: number }[] = [];

  constructor(
    private readonly member: Member,
    private readonly leases: Leases,
    private readonly completedRequests: () => number,
  ) {
    this.extendFrom(Date.now());
  }

  /** Resolves with the reason when a lease is lost or has expired, or with null at the signal. */
  async run(signal: AbortSignal): Promise<string | null> {
    const over = new AbortController();
    const ended = AbortSignal.any([signal, over.signal]);
    const pause = (ms: number): Promise<unknown> => Promise.allSettled([sleep(ms, undefined, { signal: ended })]);
    const renewals = async (): Promise<void> => {
      while (!ended.aborted) {
        // A failure only lets the time run out.
        const isLost = await this.renew(ended).catch(() => false);
        if (isLost) over.abort('another worker has taken over its hosts');
        await pause(RENEW_MS);
      }
    };
    void renewals();
    while (!ended.aborted) {
      await pause(WATCH_MS);
      if (Date.now() > (this.leaseExpiry[0] ?? 0)) over.abort('it could not renew its locks in time');
    }
    this.leaseExpiry[0] = 0;
    return signal.aborted ? null : over.signal.reason;
  }

  private extendFrom(time: number): void {
    this.leaseExpiry[0] = time + LOCK_MS - MARGIN_MS;
  }

  /** Returns whether a lease has been lost. */
  private async renew(ended: AbortSignal): Promise<boolean> {
    const { name, storage, lock, jobs } = this.member;
    const startedAt = Date.now();
    const held = this.leases.all();
    const acquired = held.filter(({ epoch }) => epoch !== null);
    const unlocked = await jobs.renew(held);
    const leased = await reportAlive(storage.database, name, this.rate());
    if (!leased) return true;
    const lost = [...unlocked, ...acquired.filter(({ id }) => !leased.has(id))];
    if (lost.some((lease) => this.leases.has(lease))) return true;
    if (lock.isHeld && !ended.aborted) this.extendFrom(startedAt);
    return false;
  }

  private rate(): number {
    const sample = { at: performance.now(), completed: this.completedRequests() };
    if (this.samples.push(sample) > RATE_SAMPLES) this.samples.shift();
    const [first = sample] = this.samples;
    return Math.round(((sample.completed - first.completed) * 10_000) / (sample.at - first.at || 1)) / 10;
  }
}
