import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors.js';
import type { Outbox } from '../../storage/store/outbox.js';
import { NoAnswerError } from '../servers/server.js';
import type { CatchUpOptions, IndexFeed } from './index-feed.js';

/** Every feed's batches have a fixed cost. The built-in index sorts and stores a dictionary for each. */
const GATHER_MS = 400;
/** At the start of a run, V8 needs the spare core to compile the page workers' code. */
const FIRST_GATHER_MS = 1600;
const HURRIED_MS = 50;
/** Commits by other machines bring no notice. */
const POLL_MS = 2000;
const FIRST_BACK_OFF_MS = 1000;
const LONGEST_BACK_OFF_MS = 60_000;
/** The waits before each try at the end of a run. */
const LAST_TRIES_MS = [0, 250, 750];

const pause = (ms: number, signal: AbortSignal): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});

/** Runs one feed beside a crawl. A feed that fails is tried again later and never stops the crawl. */
export class FeedLoop {
  private readonly finishing = new AbortController();
  private hurrying = new AbortController();
  private notified = true;
  private failures = 0;
  /** The latest try timed out after the crawl had ended. Another would only make the user wait again. */
  private isHanging = false;

  constructor(
    private readonly feed: IndexFeed,
    private readonly outbox: Outbox,
    private readonly warn: (message: string) => void,
  ) {}

  notify(): void {
    this.notified = true;
    if (this.hurrying.signal.aborted) this.hurrying = new AbortController();
  }

  /** As `notify`, when there is little more to gather. */
  hurry(): void {
    this.notified = true;
    this.hurrying.abort();
  }

  /** Has `run` drain the backlog and end. */
  finish(): void {
    this.hurry();
    this.finishing.abort();
  }

  /** After aborting `signal`, call `finish` too. */
  async run(options: Pick<CatchUpOptions, 'signal' | 'onProgress'>): Promise<void> {
    const finishing = this.finishing.signal;
    for (let triedAt = 0, gatherMs = FIRST_GATHER_MS; !finishing.aborted; gatherMs = GATHER_MS) {
      if (this.notified || this.failures > 0 || performance.now() - triedAt > POLL_MS) {
        this.notified = false;
        await this.attempt({ ...options, final: false });
        triedAt = performance.now();
      }
      const backOffMs = Math.min(FIRST_BACK_OFF_MS * 2 ** (this.failures - 1), LONGEST_BACK_OFF_MS);
      const hurrying = this.hurrying.signal;
      if (this.failures > 0) await pause(backOffMs, finishing);
      else await (hurrying.aborted ? pause(HURRIED_MS, finishing) : pause(gatherMs, hurrying));
    }
    for (const waitMs of LAST_TRIES_MS) {
      if (this.isHanging) return;
      if (waitMs > 0) await pause(waitMs, options.signal ?? new AbortController().signal);
      if (options.signal?.aborted || (await this.attempt({ ...options, final: true }))) return;
    }
  }

  private async attempt(options: CatchUpOptions): Promise<boolean> {
    const { name } = this.feed;
    try {
      await this.feed.catchUp(options);
      this.failures = 0;
      const hadFailed = (await this.outbox.sinks()).some((sink) => sink.name === name && sink.error !== null);
      if (hadFailed && !options.signal?.aborted) await this.outbox.noteError(name, null);
      return true;
    } catch (error) {
      if (options.signal?.aborted) return false;
      this.isHanging = this.finishing.signal.aborted && error instanceof NoAnswerError;
      if (this.failures++ === 0) this.warn(`The index "${name}" cannot be filled for now: ${messageOf(error)}`);
      // If the crawl database is away too, the crawl itself says so.
      await this.outbox.noteError(name, messageOf(error)).catch(() => undefined);
      return false;
    }
  }
}
