import { setFlagsFromString } from 'node:v8';
import { preferNearCalls } from '../../model/threads/spawn.js';

const V8_FLAGS = [
  // Young heaps are small and the cores are taken, so a collection that calls for helpers mostly waits for them.
  '--no-parallel-scavenge',
  // One page with thousands of links would have V8 put every later link in the old generation.
  '--no-allocation-site-pretenuring',
  // A page's path is long and has few tight loops, so copies of code cost more to compile than they save.
  '--max-inlined-bytecode-size=60',
  '--max-inlined-bytecode-size-cumulative=200',
  '--no-turbo-loop-peeling',
  // Under a large limit, a heap would grow to four times what is alive.
  '--heap-growing-percent=100',
];

/**
 * Call it before the threads start, since V8 aborts if a limit on inlining changes while it optimises a function. The
 * price is that each thread compiles Node's modules anew. It holds for the whole process, so the library does without.
 */
export function tuneProcess(_options?: object): void {
  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  preferNearCalls();
}
