import { setFlagsFromString } from 'node:v8';

/** Call it before the threads start. The flags hold for the whole process, so the library leaves them alone. */
export function tuneGarbageCollection(): void {
  // Young heaps are small and the cores are taken, so a collection that calls for helpers mostly waits for them.
  setFlagsFromString('--no-parallel-scavenge');
  // One page with thousands of links would have V8 put every later link in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
