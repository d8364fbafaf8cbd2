import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from '../model/errors.js';

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'it does not exist',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
};

/**
 * Reads a file as an editor or spreadsheet saved it: UTF-8, UTF-16 or else windows-1252.
 * The text has no byte-order mark, and its lines end in LF. `what` names the file's role in errors.
 */
export function readTextFile(path: string, what: string): string {
  let text: string;
  try {
    text = decode(readFileSync(path));
  } catch (error) {
    throw unreadableError(path, what, error);
  }
  if (text.includes('\0')) throw new UsageError(`cannot read ${what} ${path}: it is not a text file`);
  // Files joined with `cat` keep a mark at the start of each part; DOS tools add a final Ctrl-Z.
  const clean = text.replace(/\r\r?\n|\r/g, '\n').replace(/^\uFEFF+/gm, '');
  return clean.endsWith('\x1a') ? clean.slice(0, -1) : clean;
}

export function unreadableError(path: string, what: string, cause: unknown): UsageError {
  return new UsageError(`cannot read ${what} ${path}: ${READ_FAULTS[codeOf(cause) ?? ''] ?? messageOf(cause)}`);
}

function decode(bytes: Buffer): string {
  const utf16 = utf16EncodingOf(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  if (isUtf8(bytes)) return bytes.toString();
  // Without `stream`, Node 20 takes a short cut that reads this encoding as Latin-1.
  return new TextDecoder('windows-1252').decode(bytes, { stream: true });
}

/** With no mark, UTF-16 shows in the zero byte of each ASCII character. */
function utf16EncodingOf(bytes: Buffer): string | undefined {
  const mark = bytes.toString('hex', 0, 2);
  if (mark === 'fffe') return 'utf-16le';
  if (mark === 'feff') return 'utf-16be';
  const sample = bytes.subarray(0, 4096);
  const zerosAt = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const lead = zerosAt(1) - zerosAt(0);
  if (Math.abs(lead) <= sample.length / 16) return undefined;
  return lead > 0 ? 'utf-16le' : 'utf-16be';
}
