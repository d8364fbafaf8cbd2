// What `dragline worker` needs before it can run: a crawl that has been started.
import { setTimeout as sleep } from 'node:timers/promises';
import { DraglineError } from '../../model/errors.js';
import { readSession } from '../../storage/cluster/session.js';
import type { ClusterStorage } from '../../storage/cluster/storage.js';
import { lockHolders } from '../../storage/postgres/crawl-lock.js';
import { hasCrawl, type Location, openStorage, type Storage } from '../../storage/storage.js';

/** Workers are often started together with the crawl. */
const GRACE_MS = 8000;
/** For the next run of a crawl that has ended. */
const NEXT_RUN_GRACE_MS = 3000;
const LOOK_AGAIN_MS = 250;

async function awaitNextRun({ database }: ClusterStorage, signal: AbortSignal): Promise<void> {
  const giveUpAt = performance.now() + NEXT_RUN_GRACE_MS;
  while (!signal.aborted) {
    // Read first: whoever sets a run up writes its session before sharing the lock.
    const isBeingSetUp = (await lockHolders(database)).some(({ mode }) => mode === 'exclusive');
    if ((await readSession(database))?.phase !== 'ended' || (!isBeingSetUp && performance.now() > giveUpAt)) return;
    await sleep(LOOK_AGAIN_MS);
  }
}

export async function openToJoin(location: Location, signal: AbortSignal): Promise<Storage> {
  const giveUpAt = performance.now() + GRACE_MS;
  const mayWait = (): boolean => performance.now() < giveUpAt && !signal.aborted;
  while (!(await hasCrawl(location)) && mayWait()) await sleep(LOOK_AGAIN_MS);
  const storage = await openStorage(location);
  try {
    while (!(await readSession(storage.database))) {
      if (!mayWait() && (signal.aborted || !(await storage.isRunning())))
        throw new DraglineError('This crawl has not been started. Run "dragline crawl" with the same `store` first.');
      await sleep(LOOK_AGAIN_MS);
    }
    await awaitNextRun(storage as ClusterStorage, signal);
    return storage;
  } catch (error) {
    await storage.close();
    throw error;
  }
}
