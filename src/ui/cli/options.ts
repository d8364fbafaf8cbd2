// The options that every command on a crawl takes.

import { type Command, InvalidArgumentError } from 'commander';
import type { SettingsInput } from '../../config/schema.js';
import type { OpenCrawl } from '../../open-crawl.js';
import type { SettingsFiles } from '../../storage/settings.js';
import { type LocationOptions, withLocationOptions } from './location.js';
import { EXIT, tell } from './terminal.js';

export interface CrawlOptions extends LocationOptions, SettingsFiles {
  json?: boolean;
}

export function numberOption(text: string): number {
  if (text.trim() !== '' && Number(text) >= 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a number, 0 or more.');
}

export function countOption(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

/** For an option that may be given several times. */
export function listOption(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function propertyOption(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const split = text.indexOf('=');
  if (split < 1) throw new InvalidArgumentError('It must have the form name=value.');
  return { ...earlier, [text.slice(0, split)]: text.slice(split + 1) };
}

export function withSettingsOptions(command: Command): Command {
  return command
    .option('--config <file>', 'a YAML or JSON file of settings (default: ./dragline.yaml, if there is one)')
    .option('--nutch-conf <dir>', "read the settings from Nutch's conf folder")
    .option('-D, --define <name=value>', 'set a Nutch property, with --nutch-conf', propertyOption)
    .option('--json', 'print results as JSON');
}

export function withCrawlOptions(command: Command): Command {
  return withSettingsOptions(withLocationOptions(command));
}

interface Sources {
  /** Null for a command that reads no file of settings. */
  files?: SettingsFiles | null;
  flags?: SettingsInput[];
}

/** Keeps the crawl for the length of `work`. */
export async function withCrawl<Value>(
  options: CrawlOptions,
  work: (crawl: OpenCrawl) => Promise<Value>,
  { files = { ...options, quiet: true }, flags = [] }: Sources = {},
): Promise<Value> {
  const crawl = await (await import('../../open-crawl.js')).OpenCrawl.at(options, files, flags, tell);
  return work(crawl).finally(() => crawl.close());
}

/** Aborts on Ctrl-C or SIGTERM, and sets the exit code. A second signal ends the process at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    if (controller.signal.aborted) process.exit(EXIT.interrupted);
    process.exitCode = EXIT.interrupted;
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}
