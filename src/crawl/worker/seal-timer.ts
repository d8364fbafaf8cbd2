import type { Batcher } from './batcher.js';

const SEAL_MS = 5000;
const SEAL_PAGES = 500;
export const SEAL_BYTES = 16 << 20;
const LINKS_MS = 250;
/** A frontier that still lacks work this long after it got the links is waiting for the outcomes. */
const QUIET_MS = 600;

/** Times the batches of a worker whose every batch becomes an object: pages gather, and their links go ahead. */
export class SealTimer {
  private sequence = -1;
  private outcomes = 0;
  private openedAt = 0;
  private grownAt = 0;
  private linksAt = 0;

  constructor(private readonly batcher: Batcher) {}

  /** Sends the links if they are due, and says whether the rest is. */
  poll(needsEarlyCommit: boolean, now: number): boolean {
    const { batch, bytes } = this.batcher;
    if (batch.sequence !== this.sequence) this.openedAt = now;
    if (batch.sequence !== this.sequence || batch.outcomes.length !== this.outcomes) this.grownAt = now;
    this.sequence = batch.sequence;
    this.outcomes = batch.outcomes.length;
    if (needsEarlyCommit || now - this.linksAt >= LINKS_MS) {
      this.batcher.sendLinks();
      this.linksAt = now;
    }
    // The links that are left are those of redirects.
    if (needsEarlyCommit && (batch.discoveries.length > 0 || now - this.grownAt >= QUIET_MS)) return true;
    return this.outcomes >= SEAL_PAGES || bytes >= SEAL_BYTES || now - this.openedAt >= SEAL_MS;
  }
}
