// Lets page workers go first when the cores are all taken, since everything else waits for their output. Only Linux
// has a priority for each thread: elsewhere this would slow the whole process.
import { readdirSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';

/** Steps as the command `nice` takes them. They cannot be taken back, and hold against other programs too. */
const STEPS = {
  /** Nobody else can do this work. With ten steps, a crawl on a busy machine would take twice as long. */
  indexing: 5,
  /** This work is brief, or a worker does it itself when its helper falls behind. */
  helping: 10,
};
const THIS_THREAD = 0;

function lower(listThreads: () => number[], steps: number): void {
  if (process.platform !== 'linux') return;
  try {
    const priority = Math.min(getPriority(process.pid) + steps, constants.priority.PRIORITY_LOW);
    for (const thread of listThreads()) setPriority(thread, priority);
  } catch {
    // A sandbox may forbid it, which costs only speed.
  }
}

export function giveWayToWorkers(job: keyof typeof STEPS): void {
  lower(() => [THIS_THREAD], STEPS[job]);
}

/** Call it while the only other threads are Node's own: V8's and, on Node 20, libuv's, which mostly wait. */
export function makeHelpersGiveWay(): void {
  const others = (): string[] => readdirSync('/proc/self/task').filter((thread) => thread !== String(process.pid));
  lower(() => others().map(Number), STEPS.helping);
}
