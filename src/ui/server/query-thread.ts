// The entry point of a query thread.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Channel } from '../../model/threads/channel.js';
import { closeWhy } from '../../operations/reports/why.js';
import { closeGraph } from '../../storage/graph/open-graph.js';
import { openStorage } from '../../storage/storage.js';
import { Queries } from './queries.js';
import type { QueryThreadData } from './query-threads.js';

const { location, given } = workerData as QueryThreadData;
const storage = await openStorage(location);

async function close(): Promise<void> {
  await closeWhy(storage);
  await closeGraph(storage);
  await storage.close();
}

new Channel(parentPort as MessagePort, Object.assign(new Queries(storage, given), { close }));
