// What a thread does with a batch. Parameters and results are plain data.

import { join } from 'node:path';
import type { Template } from '../../formats/markdown/template.js';
import { byteLengthOf, gunzipMember, gzipMember } from '../../formats/warc/gzip.js';
import type { Capture } from '../../model/records.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import { CaptureReader } from './capture-reader.js';
import type { ContentRules } from './content.js';
import { EXPORT_FORMATS, type ExportRow, type Format } from './formats.js';
import { writeWhole } from './output.js';

export interface EncodeOptions {
  format: Format;
  rules: ContentRules;
  gzip: boolean;
  /** Where the files of a format that has many go. */
  folder: string;
}

export type Encoded = Awaited<ReturnType<ExportWork['encode']>>;

export function packLines(lines: readonly string[], gzip: boolean): Uint8Array {
  // Joining first would widen every line to two bytes a character if one of them needed it.
  if (gzip) return gzipMember(lines);
  const bytes = Buffer.allocUnsafe(byteLengthOf(lines));
  let end = 0;
  for (const line of lines) end += bytes.write(line, end);
  return bytes;
}

export function packMembers(members: readonly Uint8Array[], gzip: boolean): Uint8Array {
  return Buffer.concat(gzip ? members : members.map(gunzipMember));
}

export class ExportWork {
  /** Building a DOM is slow, so `checkpoint` comes before each. It throws once the export has been stopped. */
  constructor(
    private readonly segments: SegmentStore,
    private readonly checkpoint: () => Promise<void>,
  ) {}

  async encode(rows: ExportRow[], { format: name, rules, gzip, folder }: EncodeOptions) {
    const format = EXPORT_FORMATS[name];
    const reader = new CaptureReader(
      this.segments,
      rows.flatMap(({ capture }) => capture ?? []),
    );
    const each = <Value>(encode: (row: ExportRow) => Promise<Value | null>): Promise<Value[]> =>
      reader.each(rows, format.takesMainContent ? (row) => this.checkpoint().then(() => encode(row)) : encode);
    const { damage } = reader;
    switch (format.output) {
      case 'lines': {
        const lines = await each((row) => format.encode(reader, row, rules));
        return { records: lines.length, damage, bytes: packLines(lines, gzip) };
      }
      case 'warc': {
        const members = await each((row) => format.encode(reader, row, rules));
        return { records: members.length, damage, bytes: packMembers(members.flat(), gzip) };
      }
      case 'wacz': {
        const entries = await each((row) => format.encode(reader, row, rules));
        return { records: entries.length, damage, entries };
      }
      case 'folder': {
        const paths = await each(async (row) => {
          const file = await format.encode(reader, row, rules);
          if (file) writeWhole(join(folder, file.path), Buffer.from(file.text));
          return file?.path ?? null;
        });
        return { records: paths.length, damage };
      }
    }
  }

  /** Damage in the sample is reported when that page's own turn comes. */
  async template(sample: Capture[], maxBytes: number): Promise<Template> {
    const { learnTemplate } = await import('./content.js');
    return learnTemplate(new CaptureReader(this.segments, []), sample, maxBytes, this.checkpoint);
  }
}
