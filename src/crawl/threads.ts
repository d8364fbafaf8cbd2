import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import { tlsOptionsOf } from '../config/certificates.js';
import { isRendering } from '../config/rendering.js';
import type { Settings } from '../config/schema.js';
import { smallLimits, spawnThread } from '../model/threads/spawn.js';
import { Thread } from '../model/threads/thread.js';
import type { HttpClientOptions } from '../net/http/client.js';
import { proxyRules } from '../net/http/connections/proxy-rules.js';
import type { Location } from '../storage/storage.js';
import type { CrawlStore } from '../storage/store/crawl-store.js';
import { socketAllowance } from './descriptors.js';
import type { PageThreadData } from './worker/page-thread.js';

/** A crawl with fewer URLs queued is done before another thread has started. */
const LEAST_QUEUED = 24;
/** Hosts with one connection stay with their worker, so a broader crawl has to spread from the start. */
const FEW_HOSTS = 4;
const CORES = availableParallelism();

/** On a large machine two cores are left for the store and the indexes. */
export function threadCount({ threads }: Settings, cores = CORES): number {
  return threads ?? (cores <= 4 ? cores : Math.min(cores - 2, 16));
}

/** How many page workers a crawl should have now. Those that have started stay. */
export function workersWanted(settings: Settings, queued: number, busyHosts: number, cores = CORES): number {
  const { threads, hostConcurrency, delay, plugins } = settings;
  if (queued < LEAST_QUEUED || (hostConcurrency === 1 && busyHosts <= 1)) return 1;
  const most = threadCount(settings, cores);
  // A delay or a browser leaves workers waiting, and a plugin that hangs would hold every connection of a single one.
  const keepsStoreBusy = busyHosts <= FEW_HOSTS && delay === 0 && plugins.length === 0 && !isRendering(settings);
  return threads === undefined && keepsStoreBusy ? Math.max(1, Math.min(most, cores - 1)) : most;
}

export function httpOptions(settings: Settings): HttpClientOptions {
  const { proxy, noProxy, http2, maxBytes } = settings;
  const proxies = proxyRules({ proxy, noProxy }, process.env);
  // Hosts rest between requests, so many more connections are idle than in use.
  const threads = threadCount(settings);
  const idle = Math.min(8 * settings.concurrency, socketAllowance(threads) - settings.concurrency);
  const maxIdleConnections = Math.max(1, Math.floor(idle / threads));
  return {
    timeoutMs: settings.timeout * 1000,
    maxBytes,
    maxIdleConnections,
    proxies,
    http2,
    ...tlsOptionsOf(settings),
  };
}

/** A lone page worker sets the pace. A large young heap for each further one would add 20 MB, and gain next to nothing. */
export function spawnPageThread(data: PageThreadData, isFirst: boolean): Worker {
  return spawnThread('page-thread', data, isFirst ? undefined : smallLimits());
}

export function startStoreThread(location: Location): { store: CrawlStore; end(): Promise<void> } {
  const thread = new Thread<CrawlStore>(spawnThread('store-thread', location));
  const { channel } = thread;
  const commit: CrawlStore['commit'] = (batches) => {
    for (const batch of batches) channel.move(batch);
    return channel.remote.commit(batches);
  };
  const store: CrawlStore = Object.create(channel.remote, { commit: { value: commit } });
  return {
    store,
    async end() {
      // A thread that has failed has nothing left to close.
      await Promise.allSettled([store.close()]);
      await thread.terminate();
    },
  };
}
