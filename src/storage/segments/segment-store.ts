export interface SegmentWriter {
  /** Resolves once the bytes are durable, and `parts` may be overwritten. After a rejection the writer is of no use. */
  append(parts: readonly Uint8Array[]): Promise<void>;
  close(): Promise<void>;
}

/** Where the WARC files of a crawl are kept. */
export interface SegmentStore {
  /** Appending costs as much as writing it all again, so a segment should get one large append. */
  readonly isWriteOnce?: boolean;
  create(id: number): Promise<SegmentWriter>;
  /** A write-once store's way to take a segment that is too large for memory. */
  copyFrom?(source: SegmentStore, id: number, bytes: number, newId?: number): Promise<void>;
  /** Exactly `length` bytes, or an error that names the file. */
  read(id: number, start: number, length: number): Promise<Uint8Array>;
  /** Null when the segment is missing. Throws when the whole store seems to be away, as on a volume that is not mounted. */
  size(id: number): Promise<number | null>;
  /** The numbers of the files that are there, in rising order. */
  list(): Promise<number[]>;
  truncate(id: number, bytes: number): Promise<void>;
  remove(id: number): Promise<void>;
  /** Its path or URL, for messages. */
  locate(id: number): string;
  close(): Promise<void>;
}

export function segmentName(id: number): string {
  return `${String(id).padStart(6, '0')}.warc.gz`;
}

/** The numbers of those names that are a segment's, in rising order. */
export function segmentIds(names: readonly string[]): number[] {
  const ids = names.map((name) => Number.parseInt(name, 10));
  return ids.filter((id, i) => id > 0 && segmentName(id) === names[i]).sort((a, b) => a - b);
}
