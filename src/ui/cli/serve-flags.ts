// The options that `serve` and `crawl --serve` share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { countOption, listOption } from './options.js';
import { DEFAULT_PORT } from './serving.js';
import { useJsonLogs } from './terminal.js';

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
