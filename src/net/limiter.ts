/** Runs at most `maxRunning` tasks at once and lets at most `maxWaiting` wait their turn. */
export class Limiter {
  private running = 0;
  private readonly waiting = new Set<() => void>();

  constructor(
    private readonly maxRunning: number,
    private readonly maxWaiting: number,
  ) {}

  /**
   * The task's result, or null when there is no room or `signal` aborts first. A task that has started keeps its
   * place until it really ends, since what it holds (a thread, a socket) is what the limit protects.
   */
  run<Result>(task: () => Promise<Result>, signal: AbortSignal): Promise<Result | null> {
    return new Promise((resolve, reject) => {
      const isFull = this.running >= this.maxRunning;
      if (signal.aborted || (isFull && this.waiting.size >= this.maxWaiting)) return resolve(null);
      const start = () => {
        this.waiting.delete(start);
        this.running++;
        task()
          .then(resolve, reject)
          .finally(() => {
            this.running--;
            this.waiting.values().next().value?.();
          });
      };
      signal.addEventListener('abort', () => {
        this.waiting.delete(start);
        resolve(null);
      });
      if (isFull) this.waiting.add(start);
      else start();
    });
  }
}
