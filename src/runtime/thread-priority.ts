import { constants, getPriority, setPriority } from 'node:os';

const STEPS = 5;

/**
 * Lets page workers go first when the cores are all taken, since everything else waits for their output. Only Linux
 * has a priority for each thread: elsewhere this would slow the whole process.
 */
export function giveWayToWorkers(): void {
  if (process.platform !== 'linux') return;
  try {
    setPriority(Math.min(getPriority() + STEPS, constants.priority.PRIORITY_LOW));
  } catch {
    // A sandbox may forbid it, which costs only speed.
  }
}
