import type { Order } from '../worker/messages.js';

export interface StaffingParts {
  /** Whether one worker may be enough. */
  mayStayLone: boolean;
  /** Starts all the workers that the pool may have. */
  grow(): void;
  broadcast(order: Order): void;
  /** Of all the process's threads together. */
  cpuMs(): number;
}

/** A crawl this small is done before another thread has started. */
const QUEUE_FOR_MORE_THREADS = 24;
/** Hosts with one connection stay with their worker, so a broad crawl has to spread from the start. */
const MOST_HOSTS_FOR_ONE = 4;
const WINDOW_MS = 1500;
/** With fewer cores at work than this over a window, a second worker gains more than it costs. */
const LEAST_BUSY_CORES = 1.3;

export function processCpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * Decides when a crawl gets more than its first page worker. On two cores, one keeps both busy if compression, the
 * store and the index run beside it, and a second would only compile the same code and judge the same links again.
 */
export class Staffing {
  private isLone = false;
  private hasGrown = false;
  private window: { startedAt: number; cpuMs: number } | undefined;

  constructor(private readonly parts: StaffingParts) {}

  /** For a worker that takes the place of another. */
  briefing(): Order[] {
    return this.isLone ? [{ type: 'spare-core', isSpare: true }] : [];
  }

  /** Call it after each commit of a crawl whose work can be shared. */
  review(queued: number, busyHosts: number, now: number): void {
    if (this.hasGrown || queued < QUEUE_FOR_MORE_THREADS) return;
    const { mayStayLone, grow, broadcast } = this.parts;
    const isLone = mayStayLone && busyHosts <= MOST_HOSTS_FOR_ONE && this.keepsCoresBusy(now);
    if (isLone !== this.isLone) broadcast({ type: 'spare-core', isSpare: isLone });
    this.isLone = isLone;
    this.hasGrown = !isLone;
    if (this.hasGrown) grow();
  }

  private keepsCoresBusy(now: number): boolean {
    const { window } = this;
    if (window && now - window.startedAt < WINDOW_MS) return true;
    const cpuMs = this.parts.cpuMs();
    this.window = { startedAt: now, cpuMs };
    return !window || cpuMs - window.cpuMs >= LEAST_BUSY_CORES * (now - window.startedAt);
  }
}
