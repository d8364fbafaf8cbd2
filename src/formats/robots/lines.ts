/** A `field: value` line. The value has one character for each byte, so that rules in any charset survive. */
export interface RobotsLine {
  number: number;
  /** In lower case. */
  field: string;
  value: string;
}

/** Only spaces and tabs are blank here: `\s` would swallow the byte 0xA0, which is part of many UTF-8 characters. */
const FIELD = /^[ \t]*([a-z-]+)(?:[ \t]*(:)[ \t]*|[ \t]+)/i;

/** The file as one character for each byte of UTF-8, without its byte-order mark. */
export function byteTextOf(content: Uint8Array | string): string {
  const bytes = Buffer.from(content);
  const mark = bytes.toString('hex', 0, 2);
  if (mark === 'fffe' || mark === 'feff') {
    return byteTextOf(new TextDecoder(mark === 'fffe' ? 'utf-16le' : 'utf-16be').decode(bytes));
  }
  return bytes.toString('latin1', bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0);
}

export function* linesOf(byteText: string): Iterable<RobotsLine> {
  for (const [index, line] of byteText.split(/\r\n?|\n/).entries()) {
    const [start, field, colon] = FIELD.exec(line) ?? [];
    if (!start || !field) continue;
    let end = line.includes('#') ? line.indexOf('#') : line.length;
    while (end > start.length && line.charCodeAt(end - 1) <= 0x20) end--;
    const value = line.slice(start.length, end);
    // Without its colon, a line counts only if it is two words.
    if (colon || /^[^ \t]+$/.test(value)) yield { number: index + 1, field: field.toLowerCase(), value };
  }
}

export function decodeUtf8(byteText: string): string {
  return Buffer.from(byteText, 'latin1').toString();
}
