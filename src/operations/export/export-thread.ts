// The entry point of a thread that works on the batches of an export or a dump.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { Channel } from '../../model/threads/channel.js';
import { receiveData } from '../../model/threads/spawn.js';
import { openSegments } from '../../storage/storage.js';
import type { BatchThreadData } from './batch-threads.js';

const { job, location, stopped } = await receiveData<BatchThreadData>();

async function checkpoint(): Promise<void> {
  if (stopped && Atomics.load(stopped, 0)) throw new Error('the export was stopped');
}

const segments = await openSegments(location);
const work =
  job === 'dump'
    ? new (await import('../dump/work.js')).DumpWork(segments)
    : new (await import('./work.js')).ExportWork(segments, checkpoint);
new Channel(parentPort as MessagePort, work);
