import { dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Settings } from '../../config/schema.js';
import { UsageError } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import type { Storage } from '../../storage/storage.js';
import type { Watcher } from './batches.js';
import { Export, type ExportRequest } from './export.js';
import { ThreadCrew } from './export-crew.js';
import { takesMainContent } from './formats.js';
import { openScratch } from './scratch.js';
import { SiteTemplates, TEMPLATE_TABLES } from './templates.js';
import { ExportWork } from './work.js';

function protectCrawl({ location }: Storage, { destination }: ExportRequest): void {
  if (location.type !== 'folder' || !('path' in destination)) return;
  const path = resolve(destination.path);
  if (path.startsWith(join(location.dir, 'crawl.db')) || dirname(path) === join(location.dir, 'segments')) {
    throw new UsageError(`${path} is among the crawl's own files. Choose another --out.`);
  }
}

async function checkSelectors({ keep, drop }: Settings['content']): Promise<void> {
  if (keep.length + drop.length === 0) return;
  const { compileSelector } = await import('../../formats/dom/selector.js');
  for (const selector of [...keep, ...drop]) compileSelector(selector);
}

/** Resolves to the number of pages, URLs or responses written. */
export async function exportCrawl(
  storage: Storage,
  settings: Settings,
  request: ExportRequest & { threads?: number | undefined },
  watcher: Watcher,
): Promise<number> {
  const { reader, segments, location } = storage;
  const needsDom = takesMainContent(request.format);
  protectCrawl(storage, request);
  if (needsDom) await checkSelectors(settings.content);
  const crewOptions = { load: needsDom ? 'heavy' : 'light', threads: request.threads } as const;
  const { signal } = watcher;
  const stopped = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  signal?.addEventListener('abort', () => Atomics.store(stopped, 0, 1), { once: true });
  const local = new ExportWork(segments, () => setImmediate().then(() => signal?.throwIfAborted()));
  const crew = new ThreadCrew(local, { job: 'export', location, stopped }, crewOptions);
  const scratch = needsDom && settings.content.main ? openScratch(TEMPLATE_TABLES) : null;
  const learn = (sample: Capture[]) => crew.call((work) => work.template(sample, settings.maxBytes));
  const templates = scratch && new SiteTemplates(reader, scratch, learn);
  try {
    return await new Export(request, { reader, settings, crew, templates }, watcher).run();
  } catch (error) {
    // A thread that was stopped fails in words of its own.
    signal?.throwIfAborted();
    throw error;
  } finally {
    await crew.close();
    await scratch?.close();
  }
}
