// The entry point of a thread that works on the batches of an export or a dump.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Channel } from '../contracts/channel.js';
import type { CrewThreadData } from './export-crew.js';
import { openSegments } from './storage.js';

const { job, location } = workerData as CrewThreadData;
const Work =
  job === 'dump'
    ? (await import('../jobs/dump/work.js')).DumpWork
    : (await import('../jobs/export/work.js')).ExportWork;
new Channel(parentPort as MessagePort, new Work(await openSegments(location)));
