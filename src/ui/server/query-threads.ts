// Queries run on their own threads, so that none of them holds up the coordinator of a crawl in this process.

import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { DraglineError } from '../../model/errors.js';
import { Channel, packError, unpackError } from '../../model/threads/channel.js';
import { threadArguments } from '../../model/threads/spawn.js';
import type { OpenCrawl } from '../../open-crawl.js';
import type { Queries } from './queries.js';
import { Refusal } from './refusal.js';

export type QueryThreadData = Pick<OpenCrawl, 'location' | 'given'>;

/** Only `graph` queries may first have to build the link graph, so no other waits for that. */
export type Lane = 'quick' | 'deep' | 'graph';

const CLOSE_PATIENCE_MS = 1000;

export class QueryThreads {
  private readonly threads = new Map<Lane, { worker: Worker; remote: Queries }>();
  private exists = false;
  private isClosed = false;
  private preparedFor: string | undefined;

  constructor(private readonly crawl: OpenCrawl) {}

  /** Null while there is no crawl. */
  async find(lane: Lane): Promise<Queries | null> {
    this.exists ||= await this.crawl.exists();
    if (this.isClosed) throw new DraglineError('The server is stopping.');
    return this.exists ? (this.threads.get(lane)?.remote ?? this.spawn(lane)) : null;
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
    const endings = [...this.threads.values()].map(async ({ worker, remote }) => {
      await Promise.race([Promise.allSettled([remote.close()]), sleep(CLOSE_PATIENCE_MS, undefined, { ref: false })]);
      await worker.terminate();
    });
    await Promise.all(endings);
  }

  /** A thread that fails is replaced at the next request. */
  private spawn(lane: Lane): Queries {
    const entry = new URL('./query-thread.js', import.meta.url);
    const { location, given } = this.crawl;
    const worker = new Worker(entry, { workerData: { location, given }, execArgv: threadArguments() });
    const channel = new Channel<Queries>(worker, {});
    worker.once('error', (error) => channel.close(unpackError(packError(error))));
    worker.once('exit', () => {
      channel.close(new DraglineError('The query was cut short.'));
      this.threads.delete(lane);
    });
    this.threads.set(lane, { worker, remote: channel.remote });
    return channel.remote;
  }
}
