import type { CrawlStore, Receipt } from '../../storage/store/crawl-store.js';
import type { Frontier } from '../frontier/frontier.js';

export interface RefillerParts {
  store: CrawlStore;
  frontier: Frontier;
  /** Revisits that fall due after this wait for the next run, or a short interval would keep this one going. */
  startedAt: number;
  absorb(receipt: Receipt): Promise<void>;
  /** Set where a seed may come from another machine: workers must know of it before they fetch it. */
  shareSeeds: (() => Promise<void>) | undefined;
  changed(): void;
  fail(error: unknown): void;
}

type Task = 'advance' | 'hosts' | 'refill';

const ADVANCE_SLICE = 5000;
/** How often a long run looks for deferred URLs whose time has come. */
const ADVANCE_EVERY_MS = 30_000;
const HOST_SLICE = 2000;

/** Keeps the frontier supplied from the store: due URLs into queues, hosts into memory, tickets into windows. */
export class Refiller {
  /** When the next retry is due, as of the latest commit. */
  retryAt: number | null = null;
  private readonly running = new Map<Task, Promise<void>>();
  private advanceAt = 0;
  /** Where the walk through the store's hosts stands; 0 between walks. */
  private hostCursor = 0;

  constructor(private readonly parts: RefillerParts) {}

  get isIdle(): boolean {
    return this.running.size === 0 && this.retryAt === null && this.advanceAt > 0 && this.hostCursor === 0;
  }

  get nextWakeAt(): number {
    return this.running.has('advance') ? Infinity : Math.min(this.advanceAt, this.retryAt ?? Infinity);
  }

  lookAgain(): void {
    this.advanceAt = 0;
    this.parts.frontier.hosts.hasOverflow = true;
  }

  step(now: number): void {
    const { hosts } = this.parts.frontier;
    if (this.nextWakeAt <= now) this.start('advance', () => this.advance(now));
    if ((hosts.hasOverflow || this.hostCursor > 0) && hosts.room > 0) this.start('hosts', () => this.loadHosts());
    if (hosts.needsRefill) this.start('refill', () => this.refill());
  }

  async drain(): Promise<void> {
    await Promise.all(this.running.values());
  }

  private start(task: Task, work: () => Promise<void>): void {
    if (this.running.has(task)) return;
    const done = (): void => {
      this.running.delete(task);
      this.parts.changed();
    };
    this.running.set(task, work().catch(this.parts.fail).finally(done));
  }

  private async advance(now: number): Promise<void> {
    const { store, startedAt, absorb } = this.parts;
    this.advanceAt = now + ADVANCE_EVERY_MS;
    const receipt = await store.advance(now, startedAt, ADVANCE_SLICE);
    if (receipt.moved === ADVANCE_SLICE) this.advanceAt = 0;
    await absorb(receipt);
  }

  private async loadHosts(): Promise<void> {
    const { store, frontier } = this.parts;
    if (this.hostCursor === 0) frontier.hosts.hasOverflow = false;
    const limit = Math.min(HOST_SLICE, frontier.hosts.room);
    const records = await store.dueHosts(this.hostCursor, limit);
    this.hostCursor = records[limit - 1]?.id ?? 0;
    frontier.wake(records, Date.now());
  }

  private async refill(): Promise<void> {
    const { store, frontier } = this.parts;
    const requests = frontier.hosts.takeRefillRequests();
    const refill = await store.refill(requests, frontier.budget.isSpent);
    if (this.parts.shareSeeds && refill.tickets.some((ticket) => ticket.seed)) await this.parts.shareSeeds();
    frontier.refilled(requests, refill, Date.now());
  }
}
