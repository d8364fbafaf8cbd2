import { DraglineError, messageOf } from '../../model/errors.js';
import { ContentBuilder, type DocumentResult } from './content.js';
import { readOoxml } from './ooxml.js';
import { readOpenDocument } from './open-document.js';
import { ZipArchive } from './zip.js';

const COMPOUND_FILE = '\xd0\xcf\x11\xe0';

/** Parses on the calling thread, with no limit on time or memory. The bytes decide the format. */
export async function parseDocument(body: Uint8Array, maxBytes: number): Promise<DocumentResult> {
  const content = new ContentBuilder(maxBytes);
  try {
    await readInto(content, Buffer.from(body.buffer, body.byteOffset, body.length), maxBytes);
    return { ok: true, ...content.finish() };
  } catch (error) {
    const cause = error instanceof DraglineError ? error.message : `it is damaged (${messageOf(error)})`;
    return { ok: false, reason: cause.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, 200) };
  }
}

async function readInto(content: ContentBuilder, bytes: Buffer, maxBytes: number): Promise<void> {
  const start = bytes.toString('latin1', 0, 1024);
  if (start.startsWith('PK')) {
    const archive = new ZipArchive(bytes, maxBytes);
    // LibreOffice 24.8 and later can encrypt the whole package as one part.
    if (archive.has('content.xml') || archive.has('encrypted-package')) readOpenDocument(archive, content);
    else readOoxml(archive, content);
  } else if (start.startsWith(COMPOUND_FILE)) {
    // Office wraps an encrypted package in the container of its old formats.
    const encrypted = bytes.includes('EncryptedPackage', 0, 'utf16le');
    throw new DraglineError(encrypted ? 'it is encrypted' : 'it is in a binary Office format, which is not supported');
  } else if (start.includes('%PDF-')) {
    const { readPdf } = await import('./pdf.js');
    await readPdf(bytes, content);
  } else {
    throw new DraglineError(bytes.length === 0 ? 'it is empty' : 'it is neither a PDF nor an office file');
  }
}
