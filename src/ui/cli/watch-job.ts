// Progress, damage and Ctrl-C, for the commands that write a crawl out.

import { describeDamage } from '../../model/damage.js';
import type { Watcher } from '../../operations/export/batches.js';
import { interruptSignal } from './options.js';
import { ProgressLine } from './progress-line.js';
import { counted, EXIT, tell } from './terminal.js';

/** A lost segment damages every record in it. */
const MOST_DAMAGE_LINES = 100;

interface Display {
  noun: string;
  /** Results go to stdout, so Ctrl-C has nothing to clear up, and a terminal has no room for progress. */
  isStreaming?: boolean;
}

/** Sets the exit code. Resolves to null when the job was interrupted. */
export async function watchJob<Value>(
  { noun, isStreaming = false }: Display,
  job: (watcher: Watcher) => Promise<Value>,
): Promise<Value | null> {
  const signal = isStreaming ? undefined : interruptSignal();
  const line = isStreaming && process.stdout.isTTY ? null : new ProgressLine();
  let damaged = 0;
  try {
    return await job({
      signal,
      onDamage(damage) {
        if (++damaged <= MOST_DAMAGE_LINES) tell(`Damaged: ${describeDamage(damage)}`);
        process.exitCode ??= EXIT.fatal;
      },
      onProgress: ({ records, share }) =>
        line?.update(() => `${counted(records, noun)}${share === null ? '' : `, ${Math.floor(100 * share)}%`}`),
    });
  } catch (error) {
    if (!signal?.aborted || error !== signal.reason) throw error;
    tell('Interrupted. No unfinished file was kept.');
    return null;
  } finally {
    line?.clear();
    const listed = damaged > MOST_DAMAGE_LINES ? ` (the first ${MOST_DAMAGE_LINES} are listed)` : '';
    if (damaged > 0) tell(`Left out ${counted(damaged, 'damaged record')}${listed}.`);
  }
}
