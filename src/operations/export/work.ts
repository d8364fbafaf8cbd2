// What a thread does with a batch. Parameters and results are plain data.

import { byteLengthOf, gunzipMember, gzipMember } from '../../formats/warc/gzip.js';
import type { ContentRules } from '../../storage/content/rules.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import { CaptureReader } from './capture-reader.js';
import type { Format } from './format-names.js';
import { EXPORT_FORMATS, type ExportRow } from './formats.js';
import { type Folders, stageFile } from './markdown-folder.js';
import type { RowOptions } from './rows.js';

export interface EncodeOptions {
  format: Format;
  /** One for each row. */
  rules: ContentRules[];
  maxChars: number | undefined;
  isFirst: boolean;
  gzip: boolean;
  /** Where the files of a format that has many go. */
  folders: Folders | undefined;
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
  /** Converting a page may take long, so `checkpoint` comes before each. It throws once the export has been stopped. */
  constructor(
    private readonly segments: SegmentStore,
    private readonly checkpoint: () => Promise<void>,
  ) {}

  async encode(rows: ExportRow[], { format: name, rules, maxChars, isFirst, gzip, folders }: EncodeOptions) {
    const format = EXPORT_FORMATS[name];
    const reader = new CaptureReader(
      this.segments,
      rows.flatMap(({ capture }) => capture ?? []),
    );
    type Encoder<Value> = (reader: CaptureReader, row: ExportRow, options: RowOptions) => Promise<Value | null>;
    const each = <Value>(encode: Encoder<Value>, count = rows.length): Promise<Value[]> =>
      reader.each([...rows.entries()].slice(0, count), async ([at, row]) => {
        if (format.content === 'markdown') await this.checkpoint();
        return encode(reader, row, { rules: rules[at] as ContentRules, maxChars });
      });
    const { damage } = reader;
    switch (format.output) {
      case 'lines': {
        const opening = isFirst && format.opening ? await each(format.opening, 1) : [];
        const lines = (await each(format.encode)).flat();
        return { records: lines.length, damage, bytes: packLines([...opening, ...lines], gzip) };
      }
      case 'parquet': {
        const pages = await each(format.encode);
        return { records: pages.length, damage, pages };
      }
      case 'warc': {
        const members = await each(format.encode);
        return { records: members.length, damage, bytes: packMembers(members.flat(), gzip) };
      }
      case 'wacz': {
        const entries = await each(format.encode);
        return { records: entries.length, damage, entries };
      }
      case 'folder': {
        const files = await each(async (...input) => {
          const file = await format.encode(...input);
          return file && stageFile(folders as Folders, file.url, file.text);
        });
        return { records: files.filter(({ outcome }) => outcome !== 'foreign').length, damage, files };
      }
    }
  }
}
