// The entry point of the store's thread, where commits can wait for the disk without holding anything else up.

import { type MessagePort, parentPort } from 'node:worker_threads';
import { Channel } from '../model/threads/channel.js';
import { lowerOwnPriority } from '../model/threads/priority.js';
import { receiveData } from '../model/threads/spawn.js';
import { type Location, openStorage } from './storage.js';
import { SqlCrawlStore } from './store/sql-crawl-store.js';

lowerOwnPriority();

const { database, location } = await openStorage(await receiveData<Location>());
const Store = location.type === 'cluster' ? (await import('./cluster/store.js')).ClusterStore : SqlCrawlStore;
new Channel(parentPort as MessagePort, new Store(database));
