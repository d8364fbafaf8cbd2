import { isAscii, isUtf8, transcode } from 'node:buffer';

/** V8 decodes this many bytes in the time that one call of `transcode` takes. */
const FEW_BYTES = 2048;

/** As `toString`, which goes byte by byte from the first that is beyond ASCII, and is then up to nine times slower. */
export function textOfUtf8(bytes: Buffer): string {
  const isLong = bytes.length > FEW_BYTES && !isAscii(bytes.subarray(0, -FEW_BYTES));
  return isLong && isUtf8(bytes) ? transcode(bytes, 'utf8', 'utf16le').toString('utf16le') : bytes.toString();
}
