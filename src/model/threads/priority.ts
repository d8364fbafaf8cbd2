// Lets page workers go first, since all else waits for them. Only Linux has a priority for each thread.
import { readdirSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';

/** With ten steps, a crawl on a busy machine would take twice as long. */
const OWN_STEPS = 5;
/** Nobody waits long for a helper, but at the lowest priority V8 would optimise code too late. */
const HELPER_STEPS = 10;
const CALLING_THREAD = 0;

function lower(threadIds: () => number[], steps: number): void {
  if (process.platform !== 'linux') return;
  try {
    for (const id of threadIds()) setPriority(id, Math.min(getPriority(id) + steps, constants.priority.PRIORITY_LOW));
  } catch {
    // A sandbox may forbid it, which costs only speed.
  }
}

export function lowerOwnPriority(): void {
  lower(() => [CALLING_THREAD], OWN_STEPS);
}

/**
 * Node's helper threads compile, collect garbage and write files. Linux wakes one on the core of the worker that asks
 * for it, even beside an idle core. Call this before any worker starts. It is not for the library, whose process is another's.
 */
export function lowerHelperPriority(): void {
  const others = (): number[] =>
    readdirSync('/proc/self/task')
      .map(Number)
      .filter((id) => id !== process.pid);
  lower(others, HELPER_STEPS);
}
