// The entry point of a query thread.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { Channel } from '../../model/threads/channel.js';
import { receiveData } from '../../model/threads/spawn.js';
import { OpenCrawl } from '../../open-crawl.js';
import { queriesOf } from './queries.js';
import type { QueryThreadData } from './query-threads.js';

const { location, given } = await receiveData<QueryThreadData>();
new Channel(parentPort as MessagePort, await queriesOf(new OpenCrawl(location, given)));
