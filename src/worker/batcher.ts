import { randomUUID } from 'node:crypto';
import { type PackedBatch, packBatch } from '../contracts/crawl-store.js';
import { type SegmentStore, type SegmentWriter, segmentName } from '../contracts/segment-store.js';
import { mediaTypeOf } from '../media/media-type.js';
import { type CommitBatch, type Discovery, emptyBatch, type Outcome } from '../model/batch.js';
import type { Exchange } from '../model/exchange.js';
import { headerValue } from '../model/headers.js';
import { type CaptureSource, encodeCapture, encodeRendering, encodeWarcinfo, payloadDigest } from '../warc/write.js';
import { RecordBuffer } from './record-buffer.js';

export interface BatchOutlet {
  openSegment(): Promise<number>;
  /** Called in order, and only once the batch's bytes are durable. */
  deliver(packed: PackedBatch, ticketIds: number[]): void | Promise<void>;
}

export type Recording = Omit<CaptureSource, 'digest'> & { digest?: string; rendering?: string | null };

/** The size at which web archives start a new file. */
const SEGMENT_BYTES = 1_000_000_000;
const NOTHING = new Uint8Array();

function contentTypeOf(exchange: Exchange): string | null {
  return mediaTypeOf(headerValue(exchange.headers, 'content-type')) || null;
}

/**
 * Owns one open segment and the batch in the making.
 * Invariant: a batch is delivered only after the bytes that it refers to are durable, and after every earlier batch.
 */
export class Batcher {
  private readonly writer = randomUUID();
  private readonly linkWriter = randomUUID();
  private linkBatches = 0;
  private readonly records = new RecordBuffer();
  private segment: { id: number; file: SegmentWriter; bytes: number } | undefined;
  private lastFlush: Promise<void> = Promise.resolve();
  batch: CommitBatch = emptyBatch(this.writer, 0);
  /** Of the records in `batch`. */
  bytes = 0;

  constructor(
    private readonly segments: SegmentStore,
    private readonly outlet: BatchOutlet,
  ) {}

  get isEmpty(): boolean {
    const { outcomes, discoveries, postponed, captures, robots } = this.batch;
    return outcomes.length + discoveries.length + postponed.length + captures.length + robots.length === 0;
  }

  /** Returns the index for `Outcome.capture`. The outcome must be added in the same turn of the event loop. */
  record(urlId: number | null, recording: Recording): number {
    const { exchange, document, textBytes, revisitOf, digest = payloadDigest(exchange.payload) } = recording;
    const { url, fetchedAt, status } = exchange;
    const encoded = encodeCapture({ exchange, digest, document, textBytes, revisitOf });
    const rendering = recording.rendering ? encodeRendering(url, fetchedAt, recording.rendering) : NOTHING;
    const start = this.bytes;
    for (const part of [encoded.request, encoded.response, encoded.document ?? NOTHING, rendering]) {
      this.records.add(part);
      this.bytes += part.length;
    }
    const count = this.batch.captures.push({
      urlId,
      url,
      fetchedAt,
      status,
      contentType: document?.contentType ?? contentTypeOf(exchange),
      digest: revisitOf?.digest ?? digest,
      payloadBytes: exchange.payload.length,
      revisit: revisitOf ? 1 : 0,
      segmentId: 0,
      start,
      requestBytes: encoded.request.length,
      responseBytes: encoded.response.length,
      documentBytes: encoded.document?.length ?? 0,
      renderingBytes: rendering.length,
    });
    return count - 1;
  }

  /** An outcome and its links always share a batch. */
  settle(outcome: Outcome, discoveries: readonly Discovery[] = []): void {
    this.batch.outcomes.push(outcome);
    for (const discovery of discoveries) this.batch.discoveries.push(discovery);
  }

  /**
   * Sends links and robots.txt ahead of their pages, whose bytes are not durable yet. An early link is harmless, but
   * for that of a redirect, which acts on the state that its outcome leaves.
   */
  sendLinks(): void {
    const { batch } = this;
    const { postponed, robots } = batch;
    const discoveries = batch.discoveries.filter(({ via }) => via !== 'redirect');
    if (discoveries.length + postponed.length + robots.length === 0) return;
    Object.assign(batch, {
      discoveries: batch.discoveries.filter(({ via }) => via === 'redirect'),
      postponed: [],
      robots: [],
    });
    const links = { ...emptyBatch(this.linkWriter, this.linkBatches++), discoveries, postponed, robots };
    void this.outlet.deliver(packBatch(links), []);
  }

  /** Once a flush has failed, so does every later one: a failed sync is never tried again. */
  flush(): Promise<void> {
    if (this.isEmpty) return this.lastFlush;
    const { batch, bytes } = this;
    const parts = this.records.take();
    this.batch = emptyBatch(this.writer, batch.sequence + 1);
    this.bytes = 0;
    this.lastFlush = this.lastFlush.then(async () => {
      if (bytes > 0) await this.append(batch, parts, bytes);
      this.records.giveBack(parts);
      const ticketIds = batch.outcomes.map((outcome) => outcome.urlId);
      await this.outlet.deliver(packBatch(batch), ticketIds);
    });
    return this.lastFlush;
  }

  /** The segment is left unsealed, for the same recovery that follows a crash. */
  async close(): Promise<void> {
    try {
      await this.flush();
    } finally {
      await this.segment?.file.close();
      this.segment = undefined;
    }
  }

  private async append(batch: CommitBatch, records: Uint8Array[], bytes: number): Promise<void> {
    const parts = [...records];
    if (!this.segment) {
      const id = await this.outlet.openSegment();
      const info = encodeWarcinfo(segmentName(id));
      parts.unshift(info);
      this.segment = { id, file: await this.segments.create(id), bytes: info.length };
    }
    const { segment } = this;
    for (const capture of batch.captures)
      Object.assign(capture, { segmentId: segment.id, start: segment.bytes + capture.start });
    await segment.file.append(parts);
    segment.bytes += bytes;
    const sealed = segment.bytes >= SEGMENT_BYTES || this.segments.isWriteOnce === true;
    batch.segments.push({ id: segment.id, committedBytes: segment.bytes, sealed });
    if (!sealed) return;
    this.segment = undefined;
    await segment.file.close();
  }
}
