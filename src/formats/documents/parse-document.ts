import { DraglineError, messageOf } from '../../model/errors.js';
import { hasPdfHeader, includesUtf16 } from '../media/media-type.js';
import { ContentBuilder, type DocumentResult } from './content.js';
import { readOoxml } from './ooxml.js';
import { readOpenDocument } from './open-document.js';
import { ZipArchive } from './zip.js';

const COMPOUND_FILE = '\xd0\xcf\x11\xe0';
const RTF = /^(?:\xef\xbb\xbf)?\s*\{\\rtf/;
/** A sheet's XML is about ten times the size of its file, and of its text. */
const UNPACKED_PER_BYTE = 10;

/** Parses on the calling thread, with no limit on time or memory. The bytes decide the format. */
export async function parseDocument(body: Uint8Array, maxBytes: number, mayDraw = true): Promise<DocumentResult> {
  const content = new ContentBuilder(maxBytes);
  try {
    await readInto(content, Buffer.from(body.buffer, body.byteOffset, body.length), maxBytes, mayDraw);
    return { ok: true, ...content.finish() };
  } catch (error) {
    const cause = error instanceof DraglineError ? error.message : `it is damaged (${messageOf(error)})`;
    return { ok: false, reason: cause.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, 200) };
  }
}

async function readInto(content: ContentBuilder, bytes: Buffer, maxBytes: number, mayDraw: boolean): Promise<void> {
  const start = bytes.toString('latin1', 0, 1024);
  if (start.startsWith('PK')) {
    const archive = new ZipArchive(bytes, maxBytes * UNPACKED_PER_BYTE);
    // LibreOffice 24.8 and later can encrypt the whole package as one part.
    if (archive.has('content.xml') || archive.has('encrypted-package')) readOpenDocument(archive, content);
    else readOoxml(archive, content);
  } else if (start.startsWith(COMPOUND_FILE)) {
    // Office wraps an encrypted package in the container of its old formats.
    if (includesUtf16(bytes, 'EncryptedPackage')) throw new DraglineError('it is encrypted');
    const { readCompoundFile } = await import('./binary/compound-file.js');
    await readCompoundFile(bytes, content);
  } else if (RTF.test(start)) {
    const { readRtf } = await import('./binary/rtf.js');
    await readRtf(bytes.subarray(start.indexOf('{')), content);
  } else if (hasPdfHeader(bytes)) {
    const { readPdf } = await import('./pdf/pdf.js');
    await readPdf(bytes, content, mayDraw);
  } else {
    throw new DraglineError(bytes.length === 0 ? 'it is empty' : 'it is neither a PDF nor an office file');
  }
}
