import { randomUUID } from 'node:crypto';
import { type CommitBatch, emptyBatch } from '../../model/batch.js';
import { type CrawlStore, type PackedBatch, packBatch, type Receipt } from '../../storage/store/crawl-store.js';

/** Unpacked and with their rows, batches take some twenty times their size. */
const COMMIT_BYTES = 1 << 20;
const MAX_WAITING_BYTES = 8 << 20;

/** Sends batches to the store in order. Those that arrive during one commit share the next, as far as they fit. */
export class Committer {
  private readonly writer = randomUUID();
  private sequence = 0;
  private waiting: { packed: PackedBatch; ticketIds: readonly number[] }[] = [];
  private waitingBytes = 0;
  private ownBatch: CommitBatch | undefined;
  private running: Promise<void> | undefined;
  /** Each with the number of waiting batches that are ahead of it. */
  private waiters: { ahead: number; resolve(): void }[] = [];
  private hasFailed = false;

  constructor(
    private readonly store: CrawlStore,
    private readonly committed: (ticketIds: number[], receipt: Receipt) => Promise<void>,
    private readonly fail: (error: unknown) => void,
  ) {}

  get isIdle(): boolean {
    return this.running === undefined;
  }

  /** Pages with thousands of links are read more quickly than the store can take them. */
  get isBehind(): boolean {
    return this.waitingBytes > MAX_WAITING_BYTES;
  }

  /** The coordinator's own batch, for outcomes that need no worker. */
  get own(): CommitBatch {
    this.ownBatch ??= emptyBatch(this.writer, this.sequence++);
    this.start();
    return this.ownBatch;
  }

  add(packed: PackedBatch, ticketIds: readonly number[]): void {
    this.waiting.push({ packed, ticketIds });
    this.waitingBytes += packed.length;
    this.start();
  }

  /** Resolves when all that was added so far has been committed, or has failed. */
  async drain(): Promise<void> {
    await this.running;
  }

  /** Like `drain`, but it does not wait for batches that are added later. */
  catchUp(): Promise<void> {
    return new Promise((resolve) =>
      this.running ? this.waiters.push({ ahead: this.waiting.length, resolve }) : resolve(),
    );
  }

  private start(): void {
    if (!this.hasFailed) this.running ??= this.run();
  }

  private takeWaiting(): Committer['waiting'] {
    let count = 0;
    let bytes = 0;
    for (const { packed } of this.waiting) {
      if (count > 0 && bytes + packed.length > COMMIT_BYTES) break;
      count++;
      bytes += packed.length;
    }
    this.waitingBytes -= bytes;
    for (const waiter of this.waiters) waiter.ahead -= count;
    return this.waiting.splice(0, count);
  }

  private async run(): Promise<void> {
    // The caller may have more to add before the event loop moves on.
    await undefined;
    try {
      while (this.waiting.length > 0 || this.ownBatch) {
        const { ownBatch } = this;
        const waiting = this.takeWaiting();
        const served = this.waiters.filter(({ ahead }) => ahead <= 0).length;
        if (ownBatch)
          waiting.push({ packed: packBatch(ownBatch), ticketIds: ownBatch.outcomes.map(({ urlId }) => urlId) });
        this.ownBatch = undefined;
        const receipt = await this.store.commit(waiting.map(({ packed }) => packed));
        await this.committed(
          waiting.flatMap(({ ticketIds }) => ticketIds),
          receipt,
        );
        for (const { resolve } of this.waiters.splice(0, served)) resolve();
      }
    } catch (error) {
      // Later batches leave out links that this one reported, so none of them may be committed.
      this.hasFailed = true;
      this.fail(error);
    } finally {
      this.running = undefined;
      for (const { resolve } of this.waiters.splice(0)) resolve();
    }
  }
}
