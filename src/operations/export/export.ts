// Runs one export: selects rows, has threads encode them, and writes the results in order.
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Settings } from '../../config/schema.js';
import { type WaczCapture, writeWacz } from '../../formats/archive/wacz.js';
import { encodeWarcinfo } from '../../formats/warc/write.js';
import { UsageError } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import type { Storage } from '../../storage/storage.js';
import { BatchThreads } from './batch-threads.js';
import { BATCH_BYTES, batchesOf, inOrder, type Watcher } from './batches.js';
import type { Filter } from './filter.js';
import { EXPORT_FORMATS, type ExportFormat, type ExportRow, type Format } from './formats.js';
import { fileOutput, incompleteError, type Output, prepareFile, writeFolder } from './output.js';
import { shareOfCrawl } from './selection.js';
import { SiteTemplates } from './templates.js';
import { type Encoded, ExportWork, packLines, packMembers } from './work.js';

export type Destination = { path: string } | { write(bytes: Uint8Array): Promise<void> };

export interface ExportRequest {
  format: Format;
  destination: Destination;
  filter: Filter;
  all: boolean;
  threads?: number | undefined;
}

function protectCrawl({ location }: Storage, { destination }: ExportRequest): void {
  if (location.type !== 'folder' || !('path' in destination)) return;
  const path = resolve(destination.path);
  if (path.startsWith(join(location.dir, 'crawl.db')) || dirname(path) === join(location.dir, 'segments')) {
    throw new UsageError(`${path} is among the crawl's own files. Choose another \`out\`.`);
  }
}

async function checkSelectors({ keep, drop }: Settings['content']): Promise<void> {
  if (keep.length + drop.length === 0) return;
  const { compileSelector } = await import('../../formats/dom/selector.js');
  for (const selector of [...keep, ...drop]) compileSelector(selector);
}

class Export {
  private readonly format: ExportFormat;
  private readonly threads: BatchThreads<ExportWork>;
  private readonly templates: SiteTemplates | undefined;
  private records = 0;
  private hasDamage = false;

  constructor(
    private readonly storage: Storage,
    private readonly settings: Settings,
    private readonly request: ExportRequest,
    private readonly watcher: Watcher,
  ) {
    this.format = EXPORT_FORMATS[request.format];
    const { takesMainContent } = this.format;
    const { signal } = watcher;
    const stopped = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    signal?.addEventListener('abort', () => Atomics.store(stopped, 0, 1), { once: true });
    const local = new ExportWork(storage.segments, () => setImmediate().then(() => signal?.throwIfAborted()));
    const threadOptions = { load: takesMainContent ? 'heavy' : 'light', threads: request.threads } as const;
    this.threads = new BatchThreads(local, { job: 'export', location: storage.location, stopped }, threadOptions);
    const learn = (sample: Capture[]) => this.threads.call((work) => work.template(sample, settings.maxBytes));
    if (takesMainContent && settings.content.main) this.templates = new SiteTemplates(storage.reader, learn);
  }

  async run(): Promise<number> {
    const { format } = this;
    const { destination } = this.request;
    try {
      if (format.output === 'lines' || format.output === 'warc') await this.writeStream(format);
      else if (!('path' in destination)) throw new UsageError(`The format ${this.request.format} needs \`out\`.`);
      else if (format.output === 'folder') await this.writeFiles(destination.path);
      else await this.writeWacz(destination.path);
      return this.records;
    } catch (error) {
      // A thread that was stopped fails in words of its own.
      this.watcher.signal?.throwIfAborted();
      throw error;
    } finally {
      await this.threads.close();
      await this.templates?.close();
    }
  }

  private async writeStream(format: ExportFormat & { output: 'lines' | 'warc' }): Promise<void> {
    const { destination } = this.request;
    const path = 'path' in destination ? destination.path : '';
    // The name decides. WARC, WET and WAT are gzipped unless their name says that they are not.
    const gzip = format.output === 'warc' ? !/\.(?:warc|wet|wat)$/i.test(path) : /\.gz$/i.test(path);
    const output: Output =
      'path' in destination ? fileOutput(path) : { ...destination, async finish() {}, discard() {} };
    try {
      if (format.output === 'warc')
        await output.write(packMembers([encodeWarcinfo(basename(path), format.version)], gzip));
      else await output.write(packLines(format.header ? [format.header()] : [], gzip));
      for await (const { bytes } of this.encoded({ gzip })) if (bytes) await output.write(bytes);
      if (output.isStaged) this.requireWhole(path);
      await output.finish();
    } catch (error) {
      output.discard();
      throw error;
    }
  }

  private writeFiles(path: string): Promise<void> {
    return writeFolder(path, async (folder) => {
      const results = this.encoded({ folder });
      // The threads write the files themselves.
      while (!(await results.next()).done);
      this.requireWhole(path);
    });
  }

  private async writeWacz(out: string): Promise<void> {
    const path = prepareFile(out);
    if (path === null) throw new UsageError(`A WACZ archive needs a regular file, and ${out} is not one.`);
    await writeWacz(path, this.waczCaptures(out));
  }

  private async *waczCaptures(out: string): AsyncGenerator<WaczCapture> {
    for await (const { entries = [] } of this.encoded({})) yield* entries;
    this.requireWhole(out);
  }

  private requireWhole(path: string): void {
    if (this.hasDamage) throw incompleteError(path);
  }

  private async *encoded({ gzip = false, folder = '' }): AsyncGenerator<Encoded> {
    const { signal, onDamage, onProgress } = this.watcher;
    const { format, filter, all } = this.request;
    const encode = async (rows: ExportRow[]): Promise<Encoded> => {
      const templates = (await this.templates?.of(rows.flatMap(({ record }) => record?.hostId ?? []))) ?? new Map();
      signal?.throwIfAborted();
      const rules = { settings: this.settings.content, maxBytes: this.settings.maxBytes, templates };
      return this.threads.call((work) => work.encode(rows, { format, rules, gzip, folder }));
    };
    const shareAt = await shareOfCrawl(this.storage.reader);
    const slices = this.format.rows.select(this.storage.reader, filter, all);
    const batches = batchesOf(slices, BATCH_BYTES[this.format.takesMainContent ? 'dom' : 'plain']);
    for await (const [batch, result] of inOrder(batches, { width: this.threads.width, signal }, encode)) {
      for (const damage of result.damage) onDamage(damage);
      this.hasDamage ||= result.damage.length > 0;
      yield result;
      this.records += result.records;
      const last = batch.at(-1);
      onProgress?.({ records: this.records, share: shareAt(last?.record?.id ?? last?.capture?.urlId) });
    }
    signal?.throwIfAborted();
  }
}

/** Resolves to the number of pages, URLs or responses written. */
export async function exportCrawl(storage: Storage, settings: Settings, request: ExportRequest, watcher: Watcher) {
  protectCrawl(storage, request);
  if (EXPORT_FORMATS[request.format].takesMainContent) await checkSelectors(settings.content);
  return new Export(storage, settings, request, watcher).run();
}
