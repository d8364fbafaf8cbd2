// The entry point of the thread that compresses a page worker's records.

import { type MessagePort, parentPort } from 'node:worker_threads';
import { gzipBlock } from '../../formats/warc/gzip-block.js';
import { Channel } from '../../model/threads/channel.js';
import { giveWayToWorkers } from '../../model/threads/priority.js';
import { receiveData } from '../../model/threads/spawn.js';

giveWayToWorkers('helping');
await receiveData();
new Channel(parentPort as MessagePort, { gzipBlock });
