// The entry point of the index thread.

import { parentPort } from 'node:worker_threads';
import { Pump } from '../indexing/pump.js';
import { RecentDocuments } from '../segments/recent-documents.js';
import { Outbox } from '../store/outbox.js';
import type { IndexerCommand, IndexerOptions } from './indexer.js';
import { openFeeds } from './indexer-feeds.js';
import { receiveData } from './spawn-thread.js';
import { openStorage } from './storage.js';
import { giveWayToWorkers } from './thread-priority.js';

const { location, settings, recentMemory } = await receiveData<Omit<IndexerOptions, 'warn'>>();
const warn = (message: string): void => parentPort?.postMessage(message);

giveWayToWorkers('indexing');
const storage = await openStorage(location);
const { feeds, close } = await openFeeds(storage, settings, warn, recentMemory && new RecentDocuments(recentMemory));
const pumps = feeds.map((feed) => new Pump(feed, new Outbox(storage.database), warn));
const stopping = new AbortController();

parentPort?.on('message', (command: IndexerCommand) => {
  if (command === 'stop') stopping.abort();
  for (const pump of pumps) command === 'notify' ? pump.notify() : pump.finish();
});

await Promise.all(pumps.map((pump) => pump.run({ signal: stopping.signal })));
await close();
await storage.close();
// This ends the thread alone, even if a plugin has left a timer or a socket open.
process.exit();
