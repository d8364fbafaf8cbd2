// Queries run on their own threads, so that none of them holds up the coordinator of a crawl in this process.

import { setTimeout as sleep } from 'node:timers/promises';
import { DraglineError } from '../../model/errors.js';
import { ThreadPool } from '../../model/threads/pool.js';
import { spawnThread } from '../../model/threads/spawn.js';
import { Thread } from '../../model/threads/thread.js';
import type { OpenCrawl } from '../../open-crawl.js';
import type { Queries } from './query-thread.js';
import { Refusal } from './refusal.js';

/** Only `graph` queries may first have to build the link graph, so no other waits for that. */
export type Lane = 'quick' | 'deep' | 'graph';

const CLOSE_GRACE_MS = 1000;

export class QueryThreads {
  private readonly pools: Record<Lane, ThreadPool<Thread<Queries>>>;
  private exists = false;
  private isClosed = false;
  private preparedFor: string | undefined;

  constructor(private readonly crawl: OpenCrawl) {
    const data = { location: crawl.location, given: crawl.given };
    // A report may need more memory than the threads of a crawl are allowed.
    const start = () => new Thread<Queries>(spawnThread('query-thread', data, {}));
    this.pools = { quick: new ThreadPool(start), deep: new ThreadPool(start), graph: new ThreadPool(start) };
  }

  /** Null while there is no crawl. */
  async find(lane: Lane): Promise<Queries | null> {
    this.exists ||= await this.crawl.exists();
    if (this.isClosed) throw new DraglineError('The server is stopping.');
    return this.exists ? this.pools[lane].pick(1).channel.remote : null;
  }

  async ask(lane: Lane): Promise<Queries> {
    const queries = await this.find(lane);
    if (!queries) throw new Refusal(404, 'There is no crawl here yet.');
    return queries;
  }

  /** Does the slow part of the link reports ahead of their first request, once for each `version` of the crawl. */
  prepare(version: string): void {
    if (this.preparedFor === version) return;
    this.preparedFor = version;
    // After a fault, the request that needs the graph tries again and reports the cause.
    this.find('graph')
      .then((queries) => queries?.prepare())
      .catch(() => undefined);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const windDown = ({ channel }: Thread<Queries>) =>
      Promise.race([channel.remote.close(), sleep(CLOSE_GRACE_MS, undefined, { ref: false })]);
    await Promise.all(Object.values(this.pools).map((pool) => pool.close(windDown)));
  }
}
