// The entry point of a page worker.

import { type MessagePort, parentPort } from 'node:worker_threads';
import type { Settings } from '../../config/schema.js';
import { Channel } from '../../model/threads/channel.js';
import { receiveData } from '../../model/threads/spawn.js';
import { HttpClient, type HttpClientOptions } from '../../net/http/client.js';
import type { SharedContext } from '../../plugins/loading/load.js';
import { rereaderOf } from '../../storage/content/rereader.js';
import { type Location, openSegments } from '../../storage/storage.js';
import { createPipeline } from '../pipeline/create.js';
import { type Order, PULSE, type WorkerCalls } from './messages.js';
import { PageWorker, type WorkerChannel } from './page-worker.js';

export interface PageThreadData {
  location: Location;
  /** With secrets filled in. */
  settings: Settings;
  http: HttpClientOptions;
  pulse: Float64Array;
  /** In a cluster, the time until which requests may be sent. */
  leaseExpiry?: Float64Array | undefined;
}

const BEAT_MS = 100;

const { location, settings, http, pulse, leaseExpiry } = await receiveData<PageThreadData>();
const warned = new Set<string>();
let worker: PageWorker | undefined;

function started(): PageWorker {
  if (worker) return worker;
  throw new Error('requests cannot be made from a factory; use the start hook');
}

const context: SharedContext = {
  settings,
  online: true,
  warn(message) {
    if (!warned.has(message) && warned.size < 1000) worker?.report({ type: 'warning', message });
    warned.add(message);
  },
  request: (url, options) => started().side.request(url, options),
  lookUp: (urls) => channel.remote.lookUp(urls),
};
const pipeline = await createPipeline(context, { pulse });
const segments = await openSegments(location, context.warn);
const client = leaseExpiry
  ? new (await import('../cluster/leased-client.js')).LeasedClient(http, leaseExpiry)
  : new HttpClient(http);

const calls: WorkerCalls = {
  ...rereaderOf(segments),
  start: () => pipeline.hooks.start(),
  readRobots: (origin) => started().side.readRobots(origin),
  noteSitemap: async (origin) => started().side.noteSitemaps(origin, []),
  flush: () => started().batcher.flush(),
  stop: () => started().stop(),
  closePlugins: () => pipeline.hooks.close(),
};
const channel: WorkerChannel = new Channel(parentPort as MessagePort, calls, (orders: Order[]) => {
  for (const order of orders) started().obey(order);
});
worker = new PageWorker({ channel, client, pipeline, segments, settings });
setInterval(() => (pulse[PULSE.beats] = (pulse[PULSE.beats] ?? 0) + 1), BEAT_MS);
worker.report({ type: 'ready', plugins: pipeline.hooks.plugins.all.map((plugin) => plugin.name) });
