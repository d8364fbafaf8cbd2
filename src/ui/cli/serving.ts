// The server that `serve` and `crawl --serve` start.
import type { OpenCrawl } from '../../open-crawl.js';
import type { CrawlServer } from '../server/serve.js';
import { logEvent, tell, tellWarning } from './terminal.js';

export interface ServeOptions {
  port?: number;
  host?: string;
  allowHost?: string[];
  allowOrigin?: string[];
  searchOnly?: boolean;
}

export const DEFAULT_PORT = 7410;

export async function serveCrawl(crawl: OpenCrawl, options: ServeOptions): Promise<CrawlServer> {
  const { startServer } = await import('../server/serve.js');
  const { port = DEFAULT_PORT, host = '127.0.0.1', allowHost, allowOrigin, searchOnly } = options;
  const server = await startServer(crawl, {
    ...{ port, host, allowHost, allowOrigin, searchOnly },
    token: process.env.DRAGLINE_TOKEN || undefined,
    warn: tellWarning,
    served: (request) => logEvent('request', request),
  });
  tell(`${searchOnly ? 'Search' : 'The dashboard'} is at ${server.url}`, { event: 'listening', url: server.url });
  return server;
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
}
