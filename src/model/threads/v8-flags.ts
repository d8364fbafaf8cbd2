import { setFlagsFromString } from 'node:v8';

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
/** Later versions of V8 have other flags, and complain of those that they do not know. */
const NODE_20_FLAGS = [
  // With no compiler between the plain and the optimising one, a page's path would stay slow for thousands of pages.
  '--ticks-before-optimization=1',
  '--bytecode-size-allowance-per-tick=600',
  // Strings come in more than four kinds, past which each look-up of a length or a method is a call.
  '--max-valid-polymorphic-map-count=10',
  // Bodies would wait for a helper thread to free them.
  '--no-concurrent-array-buffer-sweeping',
];
/** Under a limit below 2 GB, V8 lets a heap grow to twice what is alive, and not to four times. */
const FRUGAL_HEAP_MB = 2000;
/** From this limit on, V8 maps its built-in functions next to a thread's compiled code, where calls cost less. */
const NEAR_CALLS_HEAP_MB = 2048;

/** The limit for the threads of a crawl. It is higher once a flag limits the growth of heaps. */
export let heapMb = FRUGAL_HEAP_MB;

/**
 * Call it before the threads start, since V8 aborts if a limit on inlining changes while it optimises a function. The
 * price is that each thread compiles Node's modules anew. It holds for the whole process, so the library does without.
 */
export function setV8Flags(): void {
  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  if (process.versions.node.startsWith('20.')) for (const flag of NODE_20_FLAGS) setFlagsFromString(flag);
  heapMb = NEAR_CALLS_HEAP_MB;
}
