import { setTimeout as sleep } from 'node:timers/promises';
import { LOCK_MS } from '../../storage/cluster/roster.js';
import { SERVER_NOW } from '../../storage/cluster/tables.js';
import type { CrawlLock } from '../../storage/postgres/crawl-lock.js';
import type { PostgresDatabase } from '../../storage/postgres/database.js';
import type { JobQueue } from './job-queue.js';
import type { Turns } from './turns.js';

export interface TenureParts {
  worker: string;
  database: PostgresDatabase;
  lock: CrawlLock;
  jobs: JobQueue;
  turns: Turns;
  /** Requests completed so far. */
  completed(): number;
}

const RENEW_MS = 1000;
/** A worker stops fetching this long before its locks can end. */
const MARGIN_MS = 2000;
const WATCH_MS = 200;
const RATE_SAMPLES = 6;

/** How long a worker may go on fetching. It moves forward each time the jobs' locks and the leases are confirmed. */
export class Tenure {
  /** One time, which page threads read before each request. */
  readonly until = new Float64Array(new SharedArrayBuffer(8));
  private readonly samples: { at: number; completed: number }[] = [];

  constructor(private readonly parts: TenureParts) {
    this.extendFrom(Date.now());
  }

  /** Resolves with the reason when the tenure is over, or with null at the signal. */
  async keep(signal: AbortSignal): Promise<string | null> {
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
      if (Date.now() > (this.until[0] ?? 0)) over.abort('it could not renew its locks in time');
    }
    this.until[0] = 0;
    return signal.aborted ? null : over.signal.reason;
  }

  private extendFrom(time: number): void {
    this.until[0] = time + LOCK_MS - MARGIN_MS;
  }

  /** The report comes before the look at the leases, so whoever takes one later knows how long to wait. */
  private async renew(ended: AbortSignal): Promise<boolean> {
    const { worker, database, lock, jobs, turns } = this.parts;
    const startedAt = Date.now();
    const held = turns.all();
    const acquired = held.filter(({ epoch }) => epoch !== null);
    const unlocked = await jobs.renew(held);
    const report = `UPDATE worker SET reported_at = ${SERVER_NOW}, rate = ? WHERE name = ? RETURNING name`;
    const [enlisted] = await database.all(report, [this.rate(), worker]);
    const leases = await database.all<{ id: number }>('SELECT id FROM lease WHERE worker = ?', [worker]);
    const leased = new Set(leases.map(({ id }) => id));
    const lost = [...unlocked, ...acquired.filter(({ id }) => !leased.has(id))];
    if (!enlisted || lost.some((turn) => turns.has(turn))) return true;
    if (lock.isHeld && !ended.aborted) this.extendFrom(startedAt);
    return false;
  }

  private rate(): number {
    const sample = { at: performance.now(), completed: this.parts.completed() };
    if (this.samples.push(sample) > RATE_SAMPLES) this.samples.shift();
    const [first = sample] = this.samples;
    return Math.round(((sample.completed - first.completed) * 10_000) / (sample.at - first.at || 1)) / 10;
  }
}
