// A page's text is scanned as bytes, shown to plugins as a string, and then hashed and stored as bytes again.
// Encoding costs several times what decoding does, so the latest text keeps its bytes.
import { isUtf8 } from 'node:buffer';

let latest: { text: string; bytes: Uint8Array } = { text: '', bytes: new Uint8Array() };

/** `bytes` may be changed afterwards. */
export function decodeUtf8(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes)) latest = { text, bytes: Buffer.from(bytes) };
  return text;
}

/** The result must not be changed. */
export function encodeUtf8(text: string): Uint8Array {
  if (text !== latest.text) latest = { text, bytes: Buffer.from(text) };
  return latest.bytes;
}
