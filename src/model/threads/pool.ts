import type { Thread } from './thread.js';

/**
 * Threads of one kind, started as they are needed. One that ends leaves the pool, so to stop the work of a thread it
 * is enough to terminate it.
 */
export class ThreadPool<Member extends Pick<Thread<object>, 'load' | 'onExit' | 'terminate'>> {
  private members: Member[] = [];
  private picks = 0;
  private isFrozen = false;

  /** `lost` hears of each thread that ends before `freeze` or `close`. */
  constructor(
    private readonly start: () => Member,
    private readonly lost?: (thread: Member) => void,
  ) {}

  /** After `freeze`, those that were left. */
  get threads(): readonly Member[] {
    return this.members;
  }

  growTo(count: number): void {
    while (this.members.length < count && !this.isFrozen) {
      const thread = this.start();
      this.members.push(thread);
      thread.onExit(() => {
        if (this.isFrozen) return;
        this.members = this.members.filter((other) => other !== thread);
        this.lost?.(thread);
      });
    }
  }

  /** An idle thread, or else a new one while there are fewer than `most`, or else the least busy. */
  pick(most: number): Member {
    if (this.members.every(({ load }) => load > 0)) this.growTo(Math.min(this.members.length + 1, most));
    return this.leastBusy(this.members);
  }

  /** Ties go round, since a thread may not yet show the load that it was last given. */
  leastBusy(among: readonly Member[]): Member {
    let best = among[this.picks++ % among.length];
    if (!best) throw new Error('the pool is closed');
    for (const thread of among) if (thread.load < best.load) best = thread;
    return best;
  }

  /** From now on no thread starts, and `lost` hears of none. */
  freeze(): void {
    this.isFrozen = true;
  }

  /** Each thread is terminated once its `windDown` has settled. */
  async close(windDown?: (thread: Member) => Promise<unknown>): Promise<void> {
    this.freeze();
    const endings = this.members.map(async (thread) => {
      await Promise.allSettled([windDown?.(thread)]);
      await thread.terminate();
    });
    await Promise.all(endings);
  }
}
