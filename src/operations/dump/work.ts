// What a thread does with a batch. Parameters and results are plain data.
import type { DumpOptions } from '../../formats/commoncrawl/options.js';
import type { DumpReport } from '../../formats/commoncrawl/report.js';
import { createDumpWriter, type DumpWriter } from '../../formats/commoncrawl/writer.js';
import type { Damage } from '../../model/damage.js';
import type { Capture } from '../../model/records.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import { CaptureReader } from '../export/capture-reader.js';

export interface DumpItem {
  capture: Capture;
  inlinks?: string[] | undefined;
}

export async function writeCaptures(segments: SegmentStore, items: DumpItem[], writer: DumpWriter): Promise<Damage[]> {
  const reader = new CaptureReader(
    segments,
    items.map(({ capture }) => capture),
  );
  await reader.each(items, async ({ capture, inlinks }) => {
    // Without a document, the stored type is only what the server claimed.
    const mediaType = capture.documentBytes > 0 ? (capture.contentType ?? undefined) : undefined;
    writer.write({ exchange: await reader.exchange(capture), mediaType, inlinks });
  });
  return reader.damage;
}

export class DumpWork {
  constructor(private readonly segments: SegmentStore) {}

  /** For the layouts with one file a record. */
  async files(items: DumpItem[], options: DumpOptions): Promise<{ report: DumpReport; damage: Damage[] }> {
    const writer = createDumpWriter(options);
    const damage = await writeCaptures(this.segments, items, writer);
    return { report: writer.finish(), damage };
  }
}
