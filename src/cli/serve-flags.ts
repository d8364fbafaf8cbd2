// The options that `serve` and `crawl --serve` share, and the server that they start.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { SettingsInput } from '../config/schema.js';
import type { CrawlServer } from '../server/serve.js';
import { type LocationOptions, locationOf } from './location.js';
import { countOption, listOption } from './options.js';
import { logEvent, tell, tellWarning, useJsonLogs } from './terminal.js';

export interface ServeOptions extends LocationOptions {
  port?: number;
  host?: string;
  allowHost?: string[];
  allowOrigin?: string[];
  searchOnly?: boolean;
}

const DEFAULT_PORT = 7410;

function portOption(text: string): number {
  if (countOption(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be from 0 to 65535.');
}

export function withServeFlags(command: Command): Command {
  return command
    .option('--port <n>', `the port to listen on; 0 picks a free one (default: ${DEFAULT_PORT})`, portOption)
    .option('--host <address>', 'the address to listen on; any but loopback needs DRAGLINE_TOKEN (default: 127.0.0.1)')
    .option('--allow-host <name>', 'another name that the server is reached by; may be repeated', listOption)
    .option('--allow-origin <origin>', 'a site whose pages may search, or *; may be repeated', listOption)
    .option('--search-only', 'serve search and nothing else')
    .addOption(new Option('--log-format <format>', 'of what goes to stderr (default: text)').choices(['text', 'json']))
    .on('option:log-format', (format: string) => format === 'json' && useJsonLogs());
}

export async function serveCrawl(options: ServeOptions, given: SettingsInput): Promise<CrawlServer> {
  const { startServer } = await import('../server/serve.js');
  const { port = DEFAULT_PORT, host = '127.0.0.1', allowHost, allowOrigin, searchOnly } = options;
  const server = await startServer({
    ...{ port, host, allowHost, allowOrigin, searchOnly, given, location: locationOf(options) },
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
