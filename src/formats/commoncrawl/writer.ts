import { isUtf8 } from 'node:buffer';
import { DraglineError, messageOf } from '../../model/errors.js';
import type { Exchange } from '../../model/exchange.js';
import { headerValue, headerValues } from '../../model/headers.js';
import { decodeText, detectCharset, toUtf8 } from '../media/charset.js';
import { decodeContent } from '../media/content-coding.js';
import { isHtmlType, isTextType, isXmlType, mediaTypeOf, resolveMediaType } from '../media/media-type.js';
import { gzipMember } from '../warc/gzip.js';
import { makeFolder } from '../warc/staged-file.js';
import { dumpNames } from './names.js';
import { checkDumpOptions, type DumpOptions } from './options.js';
import { folderOutput, type Output, tarOutput, warcOutput } from './outputs.js';
import { type Body, encodeDumpRecord } from './record.js';
import { addCount, type DumpReport, emptyDumpReport, MAX_LISTED_PATHS } from './report.js';

/** The size that the WARC standard recommends (annex C). */
const DEFAULT_WARC_BYTES = 1e9;
const MAX_BODY_BYTES = 128 << 20;

export interface DumpEntry {
  exchange: Exchange;
  /** The resolved type, if the source knows it. Bodies that the filter drops are then never unpacked. */
  mediaType?: string | undefined;
  inlinks?: readonly string[] | undefined;
}

/** Synchronous. A failure to write removes the unfinished file and throws a DraglineError. */
export interface DumpWriter {
  write(entry: DumpEntry): void;
  finish(): DumpReport;
  /** Removes the unfinished tar.gz or WARC file, for a dump that is given up. */
  abort(): void;
}

/** Where `allowsSeveralWriters`, each thread may have its own; `mergeDumpReports` joins what they report. */
export function createDumpWriter(options: DumpOptions): DumpWriter {
  checkDumpOptions(options);
  const importedAt = options.importedAt ?? Date.now();
  const wanted = options.mimeTypes?.length ? new Set(options.mimeTypes.map((type) => type.toLowerCase())) : null;
  const report = emptyDumpReport(wanted !== null);
  const output = explained(options, undefined, () => openOutput(options, importedAt));

  function write({ exchange, mediaType: knownType, inlinks }: DumpEntry): void {
    const header = headerValue(exchange.headers, 'content-type');
    let content: Uint8Array | null | undefined;
    const unpacked = (): Uint8Array | null => {
      if (content === undefined) content = contentOf(exchange);
      return content;
    };
    const mediaType = mediaTypeOf(knownType) || resolveMediaType(header, exchange.url, unpacked() ?? new Uint8Array());
    addCount(report.counts.total, mediaType, 1);
    if (wanted && !wanted.has(mediaType)) return;
    const { key, path } = dumpNames(exchange.url, exchange.fetchedAt, options);
    const encode = (): Uint8Array => {
      const bytes = unpacked();
      const body: Body = bytes ? bodyOf(bytes, mediaType, header) : { type: 'bytes', bytes: exchange.payload };
      const parts = encodeDumpRecord({ exchange, body, key, importedAt, inlinks }, options);
      return options.gzip ? gzipMember(parts) : Buffer.concat(parts);
    };
    if (explained(options, output, () => output.put({ exchange, path, encode }))) {
      if (report.counts.filtered) addCount(report.counts.filtered, mediaType, 1);
      report.written++;
      // A WARC file holds every payload as received.
      if (content === null && !options.warc) report.undecoded++;
    } else if (report.leftAlone++ < MAX_LISTED_PATHS) report.leftAlonePaths.push(path);
  }

  function finish(): DumpReport {
    explained(options, output, output.finish);
    return report;
  }

  return { write, finish, abort: output.discard };
}

function openOutput({ outputDir, warc, warcSize, tarGz }: DumpOptions, importedAt: number): Output {
  makeFolder(outputDir);
  if (warc) return warcOutput(outputDir, importedAt, warcSize ?? DEFAULT_WARC_BYTES);
  return tarGz ? tarOutput(outputDir, importedAt) : folderOutput(outputDir);
}

function explained<T>({ outputDir }: DumpOptions, output: Output | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    output?.discard();
    throw new DraglineError(`Cannot write the dump to ${outputDir}: ${messageOf(error)}`, { cause: error });
  }
}

/** Null if the Content-Encoding cannot be undone. */
function contentOf({ payload, headers }: Exchange): Uint8Array | null {
  const decoded = decodeContent(payload, headerValues(headers, 'content-encoding').join(), MAX_BODY_BYTES);
  return 'error' in decoded || decoded.capped ? null : decoded.body;
}

function bodyOf(bytes: Uint8Array, mediaType: string, header: string | undefined): Body {
  if (!isTextType(mediaType)) return { type: 'bytes', bytes };
  const charset = detectCharset(bytes, header, { markup: isHtmlType(mediaType) || isXmlType(mediaType) });
  const text = toUtf8(bytes, charset);
  // A page may claim UTF-8 and break it, which a CBOR text string must not.
  return { type: 'text', bytes: isUtf8(text) ? text : Buffer.from(decodeText(bytes, charset)) };
}
