/** Keeps the page limit exact. A page is reserved when it is requested, and given back if it turns out not to count. */
export class PageBudget {
  private committed = 0;
  private reserved = 0;

  constructor(private readonly limit: number = Number.POSITIVE_INFINITY) {}

  get hasRoom(): boolean {
    return this.committed + this.reserved < this.limit;
  }

  get isSpent(): boolean {
    return this.committed >= this.limit;
  }

  reserve(): void {
    this.reserved++;
  }

  release(): void {
    this.reserved--;
  }

  update(committed: number): void {
    this.committed = committed;
  }
}
