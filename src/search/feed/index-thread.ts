// The entry point of the index thread.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { lowerOwnPriority } from '../../model/threads/priority.js';
import { receiveData } from '../../model/threads/spawn.js';
import { openStorage } from '../../storage/storage.js';
import { Outbox } from '../../storage/store/outbox.js';
import { FeedLoop } from './feed-loop.js';
import type { IndexerCommand, IndexerOptions, IndexerReport } from './indexer.js';
import { openFeeds } from './open-feeds.js';

/** How long a batch that is under way may hold up a stop. */
const BATCH_TIMEOUT_MS = 400;

lowerOwnPriority();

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
