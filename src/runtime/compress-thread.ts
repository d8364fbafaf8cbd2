// The entry point of the thread that compresses a page worker's records.

import { type MessagePort, parentPort } from 'node:worker_threads';
import { Channel } from '../contracts/channel.js';
import { gzipBlock } from '../warc/gzip-block.js';
import { receiveData } from './spawn-thread.js';
import { giveWayToWorkers } from './thread-priority.js';

giveWayToWorkers('helping');
await receiveData();
new Channel(parentPort as MessagePort, { gzipBlock });
