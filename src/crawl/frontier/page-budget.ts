/** Keeps the page limit exact. A page is reserved when it is requested, and given back if it turns out not to count. */
export class PageBudget {
  /** In a cluster, how many pages this worker may count in all. The workers' quotas never pass the limit together. */
  quota = Number.POSITIVE_INFINITY;
  reserved = 0;
  private own = 0;
  private committed = 0;

  constructor(private readonly limit: number = Number.POSITIVE_INFINITY) {}

  get hasRoom(): boolean {
    return this.committed + this.reserved < this.limit && this.own + this.reserved < this.quota;
  }

  get isSpent(): boolean {
    return this.committed >= this.limit;
  }

  /** The quota that leaves this many pages beyond those committed, or at least those reserved. */
  quotaFor(pages: number): number {
    return this.own + Math.max(pages, this.reserved);
  }

  update(committed: number, own = this.own): void {
    this.own = own;
    this.committed = committed;
  }
}
