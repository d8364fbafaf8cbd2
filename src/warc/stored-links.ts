// A document's links as JSON. document-block.ts gives the format.
import type { Outlink } from '../model/document.js';

export type StoredLink = [url: string, text: string, via: string, flags?: number, metadata?: Record<string, string>];

const NOFOLLOW = 1;
const GUESS = 2;
const KEPT_BYTES = 1 << 20;
/** A character may become `\u0000`. */
const MOST_BYTES_PER_CHARACTER = 6;
/** Brackets, quotes and commas. */
const MOST_PUNCTUATION_BYTES = 16;
const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE = 0x5d;

let kept: Buffer | undefined;

function toStoredLink({ url, text, via, nofollow, guess, metadata }: Outlink): StoredLink {
  const flags = (nofollow ? NOFOLLOW : 0) | (guess ? GUESS : 0);
  if (metadata) return [url, text, via, flags, metadata];
  return flags ? [url, text, via, flags] : [url, text, via];
}

/** Three strings and no more. A plugin in plain JavaScript may have given anything. */
function isUsual({ url, text, via, nofollow, guess, metadata }: Outlink): boolean {
  const hasStrings = typeof url === 'string' && typeof text === 'string' && typeof via === 'string';
  return hasStrings && !nofollow && !guess && !metadata;
}

export function toOutlink([url, text, via, flags = 0, metadata]: StoredLink): Outlink {
  const link: Outlink = { url, text, via };
  if (flags & NOFOLLOW) link.nofollow = true;
  if (flags & GUESS) link.guess = true;
  if (metadata) link.metadata = metadata;
  return link;
}

/** The bytes that JSON.stringify would give, without building their string. The next call may overwrite them. */
export function borrowLinksJson(links: readonly Outlink[]): Uint8Array {
  kept ??= Buffer.allocUnsafeSlow(KEPT_BYTES);
  let json = kept;
  let end = 0;
  json[end++] = OPEN;
  for (const link of links) {
    const { url, text, via } = link;
    const whole = isUsual(link) ? '' : JSON.stringify(toStoredLink(link));
    const characters = whole === '' ? url.length + text.length + via.length : whole.length;
    const needed = end + MOST_BYTES_PER_CHARACTER * characters + MOST_PUNCTUATION_BYTES;
    if (needed > json.length) json = Buffer.concat([json.subarray(0, end)], 2 * needed);
    if (end > 1) json[end++] = COMMA;
    if (whole === '') {
      end = writeItem(OPEN, url, json, end);
      end = writeItem(COMMA, text, json, end);
      end = writeItem(COMMA, via, json, end);
      json[end++] = CLOSE;
    } else {
      end += json.write(whole, end);
    }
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
