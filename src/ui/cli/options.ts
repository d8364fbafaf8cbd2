// The options that every command on a crawl takes.
import { type Command, InvalidArgumentError } from 'commander';
import type { Given } from '../../config/layers.js';
import type { SettingsFiles } from '../../storage/settings.js';
import type { Storage } from '../../storage/storage.js';
import { type LocationOptions, locationOf, withLocationOptions } from './location.js';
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

/** Opens the crawl for the length of `work`, which also receives the settings from the user's files. */
export async function withStorage<Value>(
  options: CrawlOptions,
  work: (storage: Storage, given: Given) => Promise<Value>,
  { create = false } = {},
): Promise<Value> {
  const [{ readSettingsFiles }, { openStorage }] = await Promise.all([
    import('../../storage/settings.js'),
    import('../../storage/storage.js'),
  ]);
  const given = await readSettingsFiles({ quiet: true, ...options }, tell);
  const storage = await openStorage(locationOf(options), { create });
  try {
    return await work(storage, given);
  } finally {
    await storage.close();
  }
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
