// What a thread does with a batch. Parameters and results are plain data.
import type { WaczCapture } from '../../formats/archive/wacz.js';
import type { Template } from '../../formats/markdown/template.js';
import { byteLengthOf, gunzipMember, gzipMember } from '../../formats/warc/gzip.js';
import type { Damage } from '../../model/damage.js';
import type { Capture } from '../../model/records.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { KnownUrl } from '../../storage/store/reader.js';
import type { StoredPage } from '../page-rows.js';
import { waczCapture, warcMembers, watMembers, wetMembers } from './archives.js';
import { CaptureReader } from './capture-reader.js';
import type { ContentRules } from './content.js';
import { csvLine, edgeLines, jsonlRow } from './rows.js';

export interface Done {
  records: number;
  damage: Damage[];
}

export interface Encoded extends Done {
  bytes: Uint8Array;
}

const MEMBER_ENCODERS = { warc: warcMembers, wet: wetMembers, wat: watMembers };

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

  rows(format: 'jsonl' | 'csv', urls: KnownUrl[], gzip: boolean): Promise<Encoded> {
    return this.lines(urls, gzip, format === 'csv' ? csvLine : jsonlRow);
  }

  edges(pages: StoredPage[], gzip: boolean): Promise<Encoded> {
    return this.lines(pages, gzip, edgeLines);
  }

  async sections(pages: StoredPage[], rules: ContentRules, gzip: boolean): Promise<Encoded> {
    const { sectionLines } = await import('./content.js');
    return this.lines(pages, gzip, (reader, page) => this.checkpoint().then(() => sectionLines(reader, page, rules)));
  }

  async markdown(pages: StoredPage[], rules: ContentRules, folder: string): Promise<Done> {
    const { writeMarkdown } = await import('./content.js');
    const reader = this.readerFor(pages);
    const paths = await reader.each(pages, (page) =>
      this.checkpoint().then(() => writeMarkdown(reader, page, rules, folder)),
    );
    return { records: paths.length, damage: reader.damage };
  }

  /** Damage in the sample is reported when that page's own turn comes. */
  async template(sample: Capture[], maxBytes: number): Promise<Template> {
    const { learnTemplate } = await import('./content.js');
    return learnTemplate(new CaptureReader(this.segments, []), sample, maxBytes, this.checkpoint);
  }

  async members(format: keyof typeof MEMBER_ENCODERS, captures: Capture[], gzip: boolean): Promise<Encoded> {
    const reader = new CaptureReader(this.segments, captures);
    const members = await reader.each(captures, (capture) => MEMBER_ENCODERS[format](reader, capture));
    return { records: members.length, damage: reader.damage, bytes: packMembers(members.flat(), gzip) };
  }

  async wacz(captures: Capture[]): Promise<Done & { entries: WaczCapture[] }> {
    const reader = new CaptureReader(this.segments, captures);
    const entries = await reader.each(captures, (capture) => waczCapture(reader, capture));
    return { records: entries.length, damage: reader.damage, entries };
  }

  private readerFor(urls: readonly KnownUrl[]): CaptureReader {
    return new CaptureReader(
      this.segments,
      urls.flatMap(({ capture }) => capture ?? []),
    );
  }

  private async lines<Known extends KnownUrl>(
    urls: Known[],
    gzip: boolean,
    encode: (reader: CaptureReader, known: Known) => Promise<string | null>,
  ): Promise<Encoded> {
    const reader = this.readerFor(urls);
    const lines = await reader.each(urls, (known) => encode(reader, known));
    return { records: lines.length, damage: reader.damage, bytes: packLines(lines, gzip) };
  }
}
