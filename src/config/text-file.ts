import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { codeOf, messageOf, UsageError } from '../model/errors.js';

type Encoding = typeof import('@exodus/bytes/encoding-lite.js');

/** What stands in the text for bytes that could not be decoded. */
export const BAD_BYTE = '\uFFFD';
export const BAD_BYTE_FAULT = 'holds a byte that is not UTF-8; save the file as UTF-8';

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'it does not exist',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
};

/**
 * Reads a file in the encoding that its byte-order mark names, or else as UTF-8.
 * The text has no byte-order mark, and its lines end in LF. `what` names the file's role in errors.
 */
export function readTextFile(path: string, what: string): string {
  let text: string;
  try {
    text = decode(readFileSync(path));
  } catch (error) {
    throw unreadableError(path, what, error);
  }
  if (text.includes('\0')) throw new UsageError(`cannot read ${what} ${path}: it is not a text file in UTF-8`);
  // Files joined with `cat` keep a mark at the start of each part; DOS tools add a final Ctrl-Z.
  const clean = text.replace(/\r\r?\n|\r/g, '\n').replace(/^\uFEFF+/gm, '');
  return clean.endsWith('\x1a') ? clean.slice(0, -1) : clean;
}

export function unreadableError(path: string, what: string, cause: unknown): UsageError {
  return new UsageError(`cannot read ${what} ${path}: ${READ_FAULTS[codeOf(cause) ?? ''] ?? messageOf(cause)}`);
}

/** The Encoding Standard's "decode". It is loaded late, since most crawls read no file. */
function decode(bytes: Buffer): string {
  const { legacyHookDecode } = createRequire(import.meta.url)('@exodus/bytes/encoding-lite.js') as Encoding;
  return legacyHookDecode(bytes, 'utf-8');
}
