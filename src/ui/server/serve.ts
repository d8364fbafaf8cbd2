import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { flatten, type Given } from '../../config/layers.js';
import { resolveSettings } from '../../config/resolve.js';
import { codeOf, DraglineError, messageOf } from '../../model/errors.js';
import type { Location } from '../../storage/storage.js';
import { Access, type AccessOptions } from './access.js';
import { type AppOptions, createApp } from './app.js';
import { CrawlControl } from './control.js';
import { QueryThreads } from './query-threads.js';

export interface ServerOptions extends AccessOptions, AppOptions {
  port: number;
  location: Location;
  /** From the user's files and flags. They go on top of the crawl's stored settings. */
  given: Given;
}

export interface CrawlServer {
  url: string;
  control: CrawlControl;
  /** Also stops a run that is under way. */
  close(): Promise<void>;
}

const SAMPLE_EVERY_MS = 500;

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: 'it is in use. Choose another with --port',
  EACCES: 'permission denied',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the name is unknown',
};

async function listen(server: Server, { host, port }: ServerOptions): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const cause = LISTEN_FAULTS[codeOf(error) ?? ''] ?? messageOf(error);
    throw new DraglineError(`Cannot listen on port ${port} of ${host}: ${cause}.`);
  }
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/`;
}

export async function startServer(options: ServerOptions): Promise<CrawlServer> {
  const { location, given, warn } = options;
  resolveSettings(flatten(given));
  const access = new Access(options);
  const control = new CrawlControl(location, given, warn);
  const queries = new QueryThreads({ location, given });
  const app = createApp({ access, control, queries }, options);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const url = await listen(server, options);
  const sample = async (): Promise<void> => {
    if ((await control.state()).phase !== 'idle') await (await queries.find('quick'))?.sampleQueue();
  };
  // A fault here costs one point of a chart, and the next request reports its cause.
  const sampler = options.searchOnly ? undefined : setInterval(() => Promise.allSettled([sample()]), SAMPLE_EVERY_MS);
  return {
    url,
    control,
    async close() {
      clearInterval(sampler);
      server.close().closeAllConnections();
      await Promise.all([control.close(), queries.close()]);
    },
  };
}
