// Files with hot loops copy these into constants of their own. V8 folds those into the loop, but loads an import
// on every use, which costs the scanner a tenth of its speed.

export const LINE_FEED = 0x0a;
export const SPACE = 0x20;

/** Tab, line feed, form feed, carriage return or space. */
export function isSpace(byte: number): boolean {
  return byte <= 0x20 && (byte === 0x20 || byte === 0x0a || byte === 0x09 || byte === 0x0d || byte === 0x0c);
}

export function isLetter(byte: number): boolean {
  return ((byte | 0x20) - 0x61) >>> 0 < 26;
}

/** Whether the bytes at `at` spell `word`, which is in lower case. Letters match in either case. */
export function spells(bytes: Buffer, at: number, word: string): boolean {
  if (at < 0 || at + word.length > bytes.length) return false;
  for (let i = 0; i < word.length; i++) {
    const byte = bytes[at + i] as number;
    if ((isLetter(byte) ? byte | 0x20 : byte) !== word.charCodeAt(i)) return false;
  }
  return true;
}

/** The first place of `byte` from `at` on, or the length. Over short runs this beats a call to `indexOf`. */
export function find(bytes: Buffer, byte: number, from: number): number {
  const end = bytes.length;
  let at = from;
  while (at < end && bytes[at] !== byte) at++;
  return at;
}

/** Whether any of the four bytes of `word` is `byte`. Long values are searched and copied a word at a time. */
export function wordHas(word: number, byte: number): boolean {
  return wordHasBelow(word ^ Math.imul(byte, 0x01010101), 1);
}

/** Whether any of the four bytes of `word` is less than `limit`, which is at most 128. */
export function wordHasBelow(word: number, limit: number): boolean {
  return (((word - Math.imul(limit, 0x01010101)) | 0) & ~word & (0x80808080 | 0)) !== 0;
}

export function wordsOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
