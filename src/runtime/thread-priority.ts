// Lets page workers go first when the cores are all taken, since everything else waits for their output. Only Linux
// has a priority for each thread: elsewhere this would slow the whole process.
import { readdirSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';

/** As the command `nice` takes. Such a thread still gets a tenth of a core that is in demand. */
const STEPS = 10;
const THIS_THREAD = 0;

function lower(listThreads: () => number[]): void {
  if (process.platform !== 'linux') return;
  try {
    const priority = Math.min(getPriority() + STEPS, constants.priority.PRIORITY_LOW);
    for (const thread of listThreads()) setPriority(thread, priority);
  } catch {
    // A sandbox may forbid it, which costs only speed.
  }
}

export function giveWayToWorkers(): void {
  lower(() => [THIS_THREAD]);
}

/** Call it while the only other threads are Node's own, which compile, collect garbage and wait for the disk. */
export function makeHelpersGiveWay(): void {
  lower(() =>
    readdirSync('/proc/self/task')
      .map(Number)
      .filter((thread) => thread !== process.pid),
  );
}
