#!/usr/bin/env node
import { readdirSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { codeOf, DraglineError, UsageError } from '../model/errors.js';
import { PRODUCT_VERSION } from '../model/product.js';
import { EXIT, tell } from './terminal.js';

/** Each file in commands/ exports one command, and imports what does the work only when it runs. */
interface CommandModule {
  define(command: Command): void;
}

const LISTED_FIRST = ['crawl', 'status', 'search', 'why', 'report', 'serve', 'export', 'dump', 'index', 'links', 'url'];

function commandNames(): string[] {
  const files = readdirSync(new URL('commands', import.meta.url)).filter((file) => file.endsWith('.js'));
  const place = (name: string): number =>
    LISTED_FIRST.includes(name) ? LISTED_FIRST.indexOf(name) : files.length + 99;
  return files.map((file) => file.slice(0, -'.js'.length)).sort((a, b) => place(a) - place(b));
}

async function buildProgram(wanted: string): Promise<Command> {
  const program = new Command('dragline')
    .description('Crawl a site, keep every response, and turn them into a search index, an archive or a data set.')
    .version(PRODUCT_VERSION)
    .addHelpText('after', '\nTo start:\n  dragline crawl https://example.com/docs/\n  dragline search "some words"')
    .configureOutput({
      outputError: (text) =>
        tell(
          `dragline: ${text
            .replace(/^error: /, '')
            .trim()
            .replace(/\n/g, ' ')}`,
        ),
    })
    .exitOverride();
  const all = commandNames();
  const names = all.includes(wanted) ? [wanted] : all;
  const modules: CommandModule[] = await Promise.all(names.map((name) => import(`./commands/${name}.js`)));
  for (const [i, name] of names.entries()) modules[i]?.define(program.command(name));
  return program;
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const isSystemError = error instanceof Error && 'syscall' in error;
  if (error instanceof DraglineError || isSystemError) tell(`dragline: ${error.message.replace(/\s*\n\s*/g, ' ')}`);
  else console.error('dragline: this is a bug; please report it.\n', error);
  return error instanceof UsageError ? EXIT.usage : EXIT.fatal;
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error) =>
  process.exit(codeOf(error) === 'EPIPE' ? (process.exitCode ?? EXIT.ok) : exitCodeFor(error)),
);
process.stderr.on('error', () => undefined);

try {
  await (await buildProgram(process.argv[2] ?? '')).parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
