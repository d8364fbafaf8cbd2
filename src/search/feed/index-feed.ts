import type { Settings } from '../../config/schema.js';
import { DraglineError } from '../../model/errors.js';
import type { Refusal } from '../../model/records.js';
import type { Database } from '../../storage/database.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { OutboxRow, PageChange } from '../../storage/store/outbox.js';

export interface Source {
  database: Database;
  segments: SegmentStore;
}

export interface CatchUpOptions {
  signal?: AbortSignal | undefined;
  /** No more pages are coming, so whatever was put off is done now. */
  final: boolean;
  /** Called with the number of changes in each batch that has landed. */
  onProgress?: (changes: number) => void;
}

/** Keeps one index in step with the outbox. */
export interface IndexFeed {
  readonly name: string;
  /**
   * Throws when the index is out of reach. What has landed by then is not sent again. Unless it is `final`, changes that
   * come in meanwhile may be left for the next call.
   */
  catchUp(options: CatchUpOptions): Promise<void>;
  /** Has the next `catchUp` send everything. */
  rewind(): Promise<void>;
  /** Has the next `catchUp` send again what was refused. */
  retryRefused(): Promise<void>;
  close(): Promise<void>;
}

export interface Slice<Page> {
  /** The rows that it covers, which are fewer than those given when the pages are large. */
  rows: OutboxRow[];
  pages: Page[];
  gone: OutboxRow[];
  /** Pages whose stored record is damaged. They must not hold up the rest. */
  unreadable: Refusal[];
}

/** Reads the pages of outbox rows, until their text passes `maxLength` characters. */
export async function readSlice<Page>(
  segments: SegmentStore,
  rows: readonly OutboxRow[],
  maxLength: number,
  read: (row: PageChange) => Promise<{ page: Page; length: number }>,
): Promise<Slice<Page>> {
  const slice: Slice<Page> = { rows: [], pages: [], gone: [], unreadable: [] };
  let room = maxLength;
  for (const row of rows) {
    if (room <= 0) break;
    slice.rows.push(row);
    if (row.captureId === null) {
      slice.gone.push(row);
      continue;
    }
    try {
      // An outage of the segment store is not the page's fault. Asking for the size throws for as long as it lasts.
      const { page, length } = await read(row).catch(() => segments.size(row.segmentId).then(() => read(row)));
      slice.pages.push(page);
      room -= length;
    } catch (error) {
      if (!(error instanceof DraglineError)) throw error;
      await segments.size(row.segmentId);
      slice.unreadable.push({ urlId: row.urlId, reason: error.message });
    }
  }
  return slice;
}

export function subcollectionsOf(url: string, { subcollections }: Settings['index']): typeof subcollections {
  return subcollections.filter(({ include, exclude, ignoreCase }) => {
    const has = (part: string): boolean =>
      ignoreCase ? url.toLowerCase().includes(part.toLowerCase()) : url.includes(part);
    return include.some(has) && !exclude.some(has);
  });
}
