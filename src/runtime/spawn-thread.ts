import { Worker } from 'node:worker_threads';

/** Node's default of 48 MB for each thread would be a third of a crawl's memory, and is no faster. */
const YOUNG_GENERATION_MB = 12;
/** Under a limit below 2 GB, V8 lets a heap grow to twice what is alive, and not to four times. */
const OLD_GENERATION_MB = 2000;

/** Flags such as --input-type belong to the caller's entry point, and would stop a thread from loading its own. */
export function threadArguments(): string[] | undefined {
  return process.execArgv.some((flag) => /^(--input-type|--eval|-e$)/.test(flag)) ? [] : undefined;
}

export function spawnThread(entry: `${'page' | 'compress' | 'store' | 'index'}-thread`, workerData: unknown): Worker {
  const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB, maxOldGenerationSizeMb: OLD_GENERATION_MB };
  return new Worker(new URL(`./${entry}.js`, import.meta.url), {
    workerData,
    resourceLimits,
    execArgv: threadArguments(),
  });
}
