// The entry point of the index thread.

import { once } from 'node:events';
import { constants, getPriority, setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { receiveData } from '../../model/threads/spawn.js';
import { openStorage } from '../../storage/storage.js';
import { Outbox } from '../../storage/store/outbox.js';
import { FeedLoop } from './feed-loop.js';
import type { IndexerCommand, IndexerOptions, IndexerReport } from './indexer.js';
import { openFeeds } from './open-feeds.js';

/** How long a batch that is under way may hold up a stop. */
const BATCH_TIMEOUT_MS = 400;
/** With ten steps, a crawl on a busy machine would take twice as long. */
const NICE_STEPS = 5;

/** Lets page workers go first, since all else waits for them. Only Linux has a priority for each thread. */
function lowerPriority(): void {
  try {
    if (process.platform === 'linux')
      setPriority(Math.min(getPriority() + NICE_STEPS, constants.priority.PRIORITY_LOW));
  } catch {
    // A sandbox may forbid it, which costs only speed.
  }
}

lowerPriority();

const { location, settings } = await receiveData<Omit<IndexerOptions, 'warn'>>();
const report = (message: IndexerReport): void => parentPort?.postMessage(message);
const warn = (message: string): void => report({ type: 'warning', message });

const storage = await openStorage(location);
const { feeds, close } = await openFeeds(storage, settings, warn);
const loops = feeds.map((feed) => new FeedLoop(feed, new Outbox(storage.database), warn));
const stopping = new AbortController();

parentPort?.on('message', (command: IndexerCommand) => {
  if (command === 'stop') stopping.abort();
  for (const loop of loops) loop[command === 'stop' ? 'finish' : command]();
});

await Promise.race([
  Promise.all(loops.map((loop) => loop.run({ signal: stopping.signal }))),
  once(stopping.signal, 'abort').then(() => sleep(BATCH_TIMEOUT_MS)),
]);
report({ type: 'closing' });
await close();
await storage.close();
// This ends the thread alone, even if a plugin has left a timer or a socket open.
process.exit();
