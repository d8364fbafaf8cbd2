import { once } from 'node:events';
import { type MessagePort, parentPort, type ResourceLimits, Worker } from 'node:worker_threads';
import { builtFile } from '../product.js';
import { heapMb } from './v8-flags.js';

/** Entry points, under dist/. */
const ENTRIES = {
  'page-thread': 'crawl/worker/page-thread.js',
  'store-thread': 'storage/store-thread.js',
  'index-thread': 'search/feed/index-thread.js',
  'batch-thread': 'operations/batch-thread.js',
  'query-thread': 'ui/server/query-thread.js',
  'search-thread': 'ui/server/search-thread.js',
  'parser-thread': 'formats/documents/parser-process.js',
};
type Entry = keyof typeof ENTRIES;

/** For the store and the index, Node's default of 48 MB is hardly faster. */
const YOUNG_GENERATION_MB = 12;
/** A page's objects live while its group is read, and would be copied twice in the smaller one. */
const PAGE_YOUNG_GENERATION_MB = 48;

const early = new Map<Entry, Worker>();

/** Flags such as --input-type belong to the caller's entry point, and would stop a thread from loading its own. */
function threadArguments(): string[] | undefined {
  return process.execArgv.some((flag) => /^(--input-type|--eval|-e$)/.test(flag)) ? [] : undefined;
}

const limitsWith = (youngMb: number): ResourceLimits => ({
  maxYoungGenerationSizeMb: youngMb,
  maxOldGenerationSizeMb: heapMb,
});

export const smallLimits = (): ResourceLimits => limitsWith(YOUNG_GENERATION_MB);

function start(entry: Entry, limits?: ResourceLimits): Worker {
  const readsPages = entry === 'batch-thread' || entry === 'page-thread';
  return new Worker(builtFile(ENTRIES[entry]), {
    resourceLimits: limits ?? (readsPages ? limitsWith(PAGE_YOUNG_GENERATION_MB) : smallLimits()),
    execArgv: threadArguments(),
  });
}

/** Has a thread load its code while this one loads its own. If nobody asks for it, it keeps nothing from ending. */
export function startEarly(entry: Entry): void {
  const thread = start(entry);
  early.set(entry, thread);
  // Whoever asks later gets a new thread, and hears of the fault if it comes again.
  thread.once('error', () => early.delete(entry)).unref();
}

/** The thread gets `data` from `receiveData`. Without `limits`, it has those that suit the threads of a crawl. */
export function spawnThread(entry: Entry, data: unknown, limits?: ResourceLimits): Worker {
  const thread = early.get(entry) ?? start(entry, limits);
  early.delete(entry);
  thread.ref();
  thread.postMessage(data);
  return thread;
}

/** Later messages wait until there is a listener for them. */
export async function receiveData<Data>(): Promise<Data> {
  const [data] = await once(parentPort as MessagePort, 'message');
  return data;
}
