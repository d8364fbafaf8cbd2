// Whole reports and exports as files. They are sent as they are made, and at the reader's pace.
import { createReadStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import type { Context } from 'hono';
import { csvRow } from '../../model/csv.js';
import { type Damage, describeDamage } from '../../model/damage.js';
import { DraglineError } from '../../model/errors.js';
import type { OpenCrawl } from '../../open-crawl.js';
import type { Format } from '../../operations/export/format-names.js';
import { EXPORT_FORMATS } from '../../operations/export/formats.js';
import type { ReportKind } from '../../operations/reports/kind-names.js';
import { REPORTS, type ReportRows } from '../../operations/reports/kinds.js';
import type { Queries } from './query-thread.js';

export const REPORT_TYPES = { csv: 'text/csv; charset=utf-8', jsonl: 'application/x-ndjson' };

export const EXPORT_FILES: Record<Format, string> = {
  jsonl: 'pages.jsonl',
  csv: 'pages.csv',
  parquet: 'pages.parquet',
  markdown: 'markdown.tar.gz',
  sections: 'sections.jsonl',
  'llms-txt': 'llms.txt',
  graph: 'links.jsonl',
  warc: 'crawl.warc.gz',
  wet: 'crawl.wet.gz',
  wat: 'crawl.wat.gz',
  wacz: 'crawl.wacz',
};

/** The first piece is made before the answer starts, so that an early fault gets a status. A later one cuts the answer. */
export async function download(
  context: Context,
  name: string,
  type: string,
  pieces: AsyncGenerator<Uint8Array>,
): Promise<Response> {
  let first: IteratorResult<Uint8Array> | undefined = await pieces.next();
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const piece = first ?? (await pieces.next());
      first = undefined;
      if (piece.done) stream.close();
      else stream.enqueue(piece.value);
    },
    cancel: async () => void (await pieces.return(undefined)),
  });
  return context.body(body, 200, { 'content-type': type, 'content-disposition': `attachment; filename="${name}"` });
}

/** A file that lacks records must not pass for whole. */
function refuseDamage(damage: Damage): never {
  throw new DraglineError(`The crawl is damaged: ${describeDamage(damage)}. See "dragline verify".`);
}

async function* streamedExport(crawl: OpenCrawl, format: Format, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const pieces = new PassThrough();
  const out = (bytes: Uint8Array): Promise<void> =>
    new Promise((resolve, reject) => {
      const stop = (): void => reject(new DraglineError('The download was given up.'));
      pieces.once('close', stop).write(Buffer.from(bytes), (error) => {
        pieces.off('close', stop);
        return error ? reject(error) : resolve();
      });
    });
  crawl.export({ format, out, signal, onDamage: refuseDamage }).then(
    () => pieces.end(),
    (error: Error) => pieces.destroy(error),
  );
  yield* pieces;
}

/** Formats that cannot go to a stream are written to a temporary folder first. */
export async function* exportPieces(crawl: OpenCrawl, format: Format, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const { defaultOut, output } = EXPORT_FORMATS[format];
  if (defaultOut === undefined) return yield* streamedExport(crawl, format, signal);
  const folder = await mkdtemp(join(tmpdir(), 'dragline-export-'));
  try {
    const out = join(folder, defaultOut);
    await crawl.export({ format, out, signal, onDamage: refuseDamage });
    if (output !== 'folder') yield* createReadStream(out);
    else yield* (await import('tar')).create({ cwd: folder, gzip: true, portable: true }, [defaultOut]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function* reportPieces<Kind extends ReportKind>(
  queries: Queries,
  kind: Kind,
  format: keyof typeof REPORT_TYPES,
  reason: string | undefined,
): AsyncGenerator<Uint8Array> {
  const { columns, lines } = REPORTS[kind];
  const slice = async (after: number) =>
    (await queries.reportSlice(kind, reason, after)) as (ReportRows[Kind] & { id: number })[];
  let rows = await slice(-1);
  if (format === 'csv') yield Buffer.from(csvRow(columns));
  for (let last = rows.at(-1); last; last = rows.at(-1)) {
    const texts = format === 'csv' ? rows.flatMap(lines).map(csvRow) : rows.map((row) => `${JSON.stringify(row)}\n`);
    yield Buffer.from(texts.join(''));
    rows = await slice(last.id);
  }
}
