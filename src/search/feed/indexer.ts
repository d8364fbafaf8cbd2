// The crawl's handle on the index thread.
import type { Settings } from '../../config/schema.js';
import { messageOf } from '../../model/errors.js';
import { spawnThread } from '../../model/threads/spawn.js';
import type { Location } from '../../storage/storage.js';
import { checkServerUrls } from '../servers/server.js';

export interface IndexerOptions {
  location: Location;
  /** With secrets filled in. */
  settings: Settings;
  warn(message: string): void;
}

export type Indexer = ReturnType<typeof startIndexer>;

export type IndexerCommand = 'notify' | 'hurry' | 'finish' | 'stop';
export type IndexerReport = { type: 'warning'; message: string } | { type: 'closing' };

const STOP_TIMEOUT_MS = 700;
/** A thread with plugins may still be loading them, and they have to be closed too. */
const PLUGIN_TIMEOUT_MS = 5000;
const NOTIFY_EVERY_MS = 100;
/** From about this many commits before the queue is empty, the index keeps up closely, so that it ends with the crawl. */
const LAST_COMMITS = 8;

export function startIndexer({ location, settings, warn }: IndexerOptions) {
  checkServerUrls(settings);
  if (!settings.index.embedded && !settings.solr && !settings.opensearch && settings.plugins.length === 0) {
    return { notify(_?: number) {}, hurry() {}, async finish(_?: AbortSignal) {}, async stop() {} };
  }
  const thread = spawnThread('index-thread', { location, settings });
  const send = (command: IndexerCommand): void => thread.postMessage(command);
  const ended = new Promise<void>((resolve) => thread.once('exit', () => resolve()));
  const hasPlugins = settings.plugins.length > 0;
  let deadline: NodeJS.Timeout | undefined;
  const endIn = (ms: number): void => {
    clearTimeout(deadline);
    deadline = setTimeout(() => void thread.terminate(), Math.min(ms, 2 ** 31 - 1)).unref();
  };
  thread.on('message', (report: IndexerReport) => {
    if (report.type === 'warning') warn(report.message);
    // Sinks are closed first and then plugins, each within the limit.
    else if (hasPlugins) endIn(2 * settings.parseTimeout * 1000 + STOP_TIMEOUT_MS);
  });
  thread.on('error', (error) => warn(`Indexing has stopped, and "dragline index" will catch up: ${messageOf(error)}`));
  let notifiedAt = 0;
  let queuedBefore = 0;
  /** Ends within a second, or once the user's plugins have closed, leaving the backlog for later. */
  const stop = async (): Promise<void> => {
    send('stop');
    if (!deadline) endIn(hasPlugins ? PLUGIN_TIMEOUT_MS : STOP_TIMEOUT_MS);
    await ended;
    clearTimeout(deadline);
  };
  return {
    /** Says that a commit may have added to the outbox, and how many URLs it left in the queue. */
    notify(queued?: number) {
      const isEnding = queued !== undefined && queued <= LAST_COMMITS * (queuedBefore - queued);
      queuedBefore = queued ?? 0;
      if (performance.now() - notifiedAt < NOTIFY_EVERY_MS) return;
      notifiedAt = performance.now();
      send(isEnding ? 'hurry' : 'notify');
    },
    hurry: () => send('hurry'),
    /** Drains the outbox and ends. An index that is out of reach keeps its backlog. Aborting acts like `stop`. */
    async finish(signal?: AbortSignal) {
      if (signal?.aborted) return stop();
      send('finish');
      signal?.addEventListener('abort', stop);
      await ended;
      signal?.removeEventListener('abort', stop);
    },
    stop,
  };
}
