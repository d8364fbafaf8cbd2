import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import type { Settings } from '../config/schema.js';
import { readTextFile } from '../config/text-file.js';
import { UsageError } from '../model/errors.js';
import { Channel, packError, unpackError } from '../model/threads/channel.js';
import { spawnThread } from '../model/threads/spawn.js';
import type { HttpClientOptions } from '../net/http/client.js';
import { proxyRules } from '../net/http/connections/proxy-rules.js';
import type { Location } from '../storage/storage.js';
import type { CrawlStore } from '../storage/store/crawl-store.js';
import { socketAllowance } from './descriptors.js';
import type { PageThreadData } from './worker/page-thread.js';

/** On a large machine two cores are left for the store and the indexes. */
export function threadCount({ threads }: Settings): number {
  const cores = availableParallelism();
  return threads ?? (cores <= 4 ? cores : Math.min(cores - 2, 16));
}

/** A delay leaves the cores idle, and a plugin that hangs would hold every connection of a lone worker. */
export function mayStayLone({ threads, delay, plugins }: Settings): boolean {
  return threads === undefined && delay === 0 && plugins.length === 0 && availableParallelism() === 2;
}

export function httpOptions(settings: Settings): HttpClientOptions {
  const { proxy, noProxy, http2, maxBytes } = settings;
  const ca = settings.caFiles.map((path) => {
    const text = readTextFile(path, 'certificate file');
    if (!text.includes('-----BEGIN CERTIFICATE-----')) throw new UsageError(`${path} holds no PEM certificate.`);
    return text;
  });
  const proxies = proxyRules({ proxy, noProxy }, process.env);
  // Hosts rest between requests, so many more connections are idle than in use.
  const threads = threadCount(settings);
  const idle = Math.min(8 * settings.concurrency, socketAllowance(threads) - settings.concurrency);
  const maxIdleConnections = Math.max(1, Math.floor(idle / threads));
  return { timeoutMs: settings.timeout * 1000, maxBytes, maxIdleConnections, proxies, ca, http2 };
}

export function spawnPageThread(data: PageThreadData): Worker {
  return spawnThread('page-thread', data);
}

export function startStoreThread(location: Location): { store: CrawlStore; end(): Promise<void> } {
  const thread = spawnThread('store-thread', location);
  const channel = new Channel<CrawlStore>(thread, {});
  thread.once('error', (error) => channel.close(unpackError(packError(error))));
  thread.once('exit', () => channel.close(new Error("the store's thread has ended")));
  return {
    store: channel.remote,
    async end() {
      // A thread that has failed has nothing left to close.
      await Promise.allSettled([channel.remote.close()]);
      await thread.terminate();
    },
  };
}
