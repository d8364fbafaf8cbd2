// A document's links as JSON. document-block.ts gives the format.
import type { Outlink } from '../model/document.js';

export type StoredLink = [url: string, text: string, via: string, flags?: number, metadata?: Record<string, string>];

const NOFOLLOW = 1;
const GUESS = 2;
const KEPT_BYTES = 1 << 20;
/** A character may become `\u0000`. */
const MOST_BYTES_PER_CHARACTER = 6;
/** Brackets, quotes, commas and flags. */
const MOST_PUNCTUATION_BYTES = 16;
const QUOTE = 0x22;
const COMMA = 0x2c;
const ZERO = 0x30;
const OPEN = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE = 0x5d;

let kept: Buffer | undefined;

export function toOutlink([url, text, via, flags = 0, metadata]: StoredLink): Outlink {
  const link: Outlink = { url, text, via };
  if (flags & NOFOLLOW) link.nofollow = true;
  if (flags & GUESS) link.guess = true;
  if (metadata) link.metadata = metadata;
  return link;
}

/** The bytes that JSON.stringify would give, with no array for each link and no string. The next call may overwrite them. */
export function borrowLinksJson(links: readonly Outlink[]): Uint8Array {
  kept ??= Buffer.allocUnsafeSlow(KEPT_BYTES);
  let json = kept;
  let end = 0;
  json[end++] = OPEN;
  for (const { url, text, via, nofollow, guess, metadata } of links) {
    const extra = metadata ? `,${JSON.stringify(metadata)}` : '';
    const characters = url.length + text.length + via.length + extra.length;
    const needed = end + MOST_BYTES_PER_CHARACTER * characters + MOST_PUNCTUATION_BYTES;
    if (needed > json.length) json = Buffer.concat([json.subarray(0, end)], 2 * needed);
    if (end > 1) json[end++] = COMMA;
    end = writeItem(OPEN, url, json, end);
    end = writeItem(COMMA, text, json, end);
    end = writeItem(COMMA, via, json, end);
    if (nofollow || guess || metadata) {
      json[end++] = COMMA;
      json[end++] = ZERO + (nofollow ? NOFOLLOW : 0) + (guess ? GUESS : 0);
      end += json.write(extra, end);
    }
    json[end++] = CLOSE;
  }
  json[end++] = CLOSE;
  return new Uint8Array(json.buffer, json.byteOffset, end);
}

/** Writes the byte `before` and then the string. Returns where that ends. */
function writeItem(before: number, text: string, json: Buffer, start: number): number {
  json[start] = before;
  json[start + 1] = QUOTE;
  let end = start + 2;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH)
      return start + 1 + json.write(JSON.stringify(text), start + 1);
    json[end++] = code;
  }
  json[end] = QUOTE;
  return end + 1;
}
