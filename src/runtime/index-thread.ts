// The entry point of the index thread.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { Pump } from '../indexing/pump.js';
import { RecentDocuments } from '../segments/recent-documents.js';
import { Outbox } from '../store/outbox.js';
import type { IndexerCommand, IndexerOptions, IndexerReport } from './indexer.js';
import { openFeeds } from './indexer-feeds.js';
import { receiveData } from './spawn-thread.js';
import { openStorage } from './storage.js';
import { giveWayToWorkers } from './thread-priority.js';

/** How long a batch that is under way may hold up a stop. */
const BATCH_PATIENCE_MS = 400;

const { location, settings, recentMemory } = await receiveData<Omit<IndexerOptions, 'warn'>>();
const report = (message: IndexerReport): void => parentPort?.postMessage(message);
const warn = (message: string): void => report({ type: 'warning', message });

giveWayToWorkers('indexing');
const storage = await openStorage(location);
const { feeds, close } = await openFeeds(storage, settings, warn, recentMemory && new RecentDocuments(recentMemory));
const pumps = feeds.map((feed) => new Pump(feed, new Outbox(storage.database), warn));
const stopping = new AbortController();

parentPort?.on('message', (command: IndexerCommand) => {
  if (command === 'stop') stopping.abort();
  for (const pump of pumps) command === 'notify' ? pump.notify() : pump.finish();
});

await Promise.race([
  Promise.all(pumps.map((pump) => pump.run({ signal: stopping.signal }))),
  once(stopping.signal, 'abort').then(() => sleep(BATCH_PATIENCE_MS)),
]);
report({ type: 'closing' });
await close();
await storage.close();
// This ends the thread alone, even if a plugin has left a timer or a socket open.
process.exit();
