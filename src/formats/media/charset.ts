import { isAscii, isUtf8 } from 'node:buffer';
import type { SourceDocument } from '../../model/document.js';
import { UsageError } from '../../model/errors.js';
import { lazyLibrary } from '../../model/lazy-library.js';

export interface CharsetOptions {
  /** Whether a `<meta>` tag or an XML declaration in the body counts. True by default. */
  markup?: boolean | undefined;
  /** For undeclared bytes that are not UTF-8. windows-1252 by default. */
  fallback?: string | undefined;
}

/** Browsers look at 1 kB and parse again when a later tag says otherwise. */
const DECLARATION_WINDOW_BYTES = 65_536;
const CHARSET_PARAMETER = /charset\s*=\s*["']?\s*([\w.:-]+)/i;
const XML_DECLARATION = /^\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']([\w.:-]+)/;
const COMMENT_SCRIPT_OR_META = /<!--.*?(?:-->|$)|<script[\s>].*?(?:<\/script|$)|<meta[\s/]([^>]*)/gis;
/** The two spellings that most of the web uses. */
const USUAL_UTF8_META = /^(?:charset="|http-equiv="content-type" content="text\/html; ?charset=)utf-8" ?\/?$/i;
const ATTRIBUTE = /([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|(\S*)))?/g;

/** Node's own TextDecoder gets windows-1252, EUC-KR and Big5 wrong. */
const encodings = lazyLibrary<typeof import('@exodus/bytes/encoding.js')>('@exodus/bytes/encoding.js');

/** For a name that `charsetOfLabel` gave. */
export function decoderOf(charset: string): InstanceType<typeof TextDecoder> {
  return charset === 'utf-8' ? new TextDecoder() : new (encodings().TextDecoder)(charset);
}

/** The lower-case WHATWG name for a label, or null when the label names nothing that can be decoded. */
export function charsetOfLabel(label: string | undefined): string | null {
  if (!label) return null;
  if (/^utf-?8$/i.test(label)) return 'utf-8';
  const name = encodings().normalizeEncoding(label);
  return name === 'replacement' ? null : name;
}

/**
 * The encoding of a body: its byte-order mark, the header, its own declaration, UTF-8 if valid, else the fallback.
 * A label that is unknown, or that the bytes plainly contradict, gives way to the next source.
 */
export function detectCharset(
  body: Uint8Array,
  contentTypeHeader: string | undefined,
  options: CharsetOptions = {},
): string {
  const marked = charsetOfMark(body);
  if (marked) return marked;
  const sent = charsetOfLabel(contentTypeHeader?.match(CHARSET_PARAMETER)?.[1]);
  const markup = options.markup ?? true;
  if (sent === 'utf-8') return (markup && !isUtf8Prefix(body) && declaredCharset(body)) || sent;
  if (sent && !(sent.startsWith('utf-16') && markup && startsWithAsciiTag(body))) return sent;
  const declared = markup ? declaredCharset(body) : null;
  return declared ?? (isUtf8Prefix(body) ? 'utf-8' : (charsetOfLabel(options.fallback) ?? 'windows-1252'));
}

/** Drops the byte-order mark. Bytes that the encoding does not allow become U+FFFD. */
export function decodeText(body: Uint8Array, charset: string): string {
  if (readsAsUtf8(body, charset)) return asBuffer(withoutUtf8Mark(body)).toString();
  const name = charsetOfLabel(charset);
  if (!name) throw new UsageError(`Unknown charset "${charset}"`);
  return decoderOf(name).decode(body);
}

/** The body as UTF-8 without a byte-order mark. UTF-8 and plain ASCII are neither copied nor validated. */
export function toUtf8(body: Uint8Array, charset: string): Uint8Array {
  return readsAsUtf8(body, charset) ? withoutUtf8Mark(body) : Buffer.from(decodeText(body, charset));
}

export function decodeSource(source: SourceDocument, charsetOverride?: string): string {
  const { body, contentType } = source;
  if (typeof body === 'string') return body;
  const markup = !contentType || !/script|json|css/i.test(contentType);
  return decodeText(body, charsetOverride || detectCharset(body, contentType, { markup }));
}

function charsetOfMark(body: Uint8Array): string | null {
  if (hasUtf8Mark(body)) return 'utf-8';
  if (body[0] === 0xff && body[1] === 0xfe) return 'utf-16le';
  if (body[0] === 0xfe && body[1] === 0xff) return 'utf-16be';
  // XML 1.0 appendix F: a wide "<" is as good as a mark.
  if (body[0] === 0x3c && body[1] === 0 && body[2] && body[3] === 0) return 'utf-16le';
  if (body[0] === 0 && body[1] === 0x3c && body[2] === 0 && body[3]) return 'utf-16be';
  return null;
}

function declaredCharset(body: Uint8Array): string | null {
  // Nearly every declaration is in the first kilobyte. Cutting after a tag keeps a label whole.
  const earlyEnd = body.lastIndexOf(0x3e, 1024) + 1;
  const bytes = asBuffer(body);
  const early = metaCharset(bytes.toString('latin1', 0, earlyEnd));
  if (early) return early;
  const start = bytes.toString('latin1', 0, DECLARATION_WINDOW_BYTES);
  return metaCharset(start) ?? charsetOfAsciiLabel(start.match(XML_DECLARATION)?.[1]);
}

function metaCharset(markup: string): string | null {
  COMMENT_SCRIPT_OR_META.lastIndex = 0;
  for (let match = COMMENT_SCRIPT_OR_META.exec(markup); match; match = COMMENT_SCRIPT_OR_META.exec(markup)) {
    const attributes = match[1];
    if (!attributes || !/charset/i.test(attributes)) continue;
    const charset = USUAL_UTF8_META.test(attributes) ? 'utf-8' : charsetOfMeta(attributes);
    if (charset) return charset;
  }
  return null;
}

function charsetOfMeta(attributes: string): string | null {
  const values = new Map<string, string>();
  for (const [, name = '', ...value] of attributes.matchAll(ATTRIBUTE)) {
    if (!values.has(name.toLowerCase())) values.set(name.toLowerCase(), value.join(''));
  }
  const isPragma = values.get('http-equiv')?.toLowerCase() === 'content-type';
  const label = values.get('charset') ?? (isPragma ? values.get('content')?.match(CHARSET_PARAMETER)?.[1] : '');
  return charsetOfAsciiLabel(label?.match(/[\w.:-]+/)?.[0]);
}

/** A label that could be read as ASCII cannot be right in saying UTF-16. */
function charsetOfAsciiLabel(label: string | undefined): string | null {
  const charset = charsetOfLabel(label);
  if (charset === 'x-user-defined') return 'windows-1252';
  return charset?.startsWith('utf-16') ? null : charset;
}

function startsWithAsciiTag(body: Uint8Array): boolean {
  return /^\s*<[!?a-z][^\0]{2}/i.test(asBuffer(body).toString('latin1', 0, 256));
}

/** Valid UTF-8, allowing for a last character that the size limit cut short. */
function isUtf8Prefix(body: Uint8Array): boolean {
  if (isUtf8(body)) return true;
  let lead = body.length - 1;
  while (lead > body.length - 3 && ((body[lead] ?? 0) & 0xc0) === 0x80) lead--;
  const byte = body[lead] ?? 0;
  const neededBytes = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2;
  if (byte < 0xc2 || byte > 0xf4 || body.length - lead >= neededBytes) return false;
  const before = body.subarray(0, lead);
  // One high byte after plain ASCII is more likely the end of "café" in windows-1252.
  return isUtf8(before) && (lead < body.length - 1 || !isAscii(before));
}

function readsAsUtf8(body: Uint8Array, charset: string): boolean {
  if (charset === 'utf-8') return true;
  const name = charsetOfLabel(charset);
  return name !== null && !name.startsWith('utf-16') && name !== 'iso-2022-jp' && isAscii(body);
}

function hasUtf8Mark(body: Uint8Array): boolean {
  return body[0] === 0xef && body[1] === 0xbb && body[2] === 0xbf;
}

function withoutUtf8Mark(body: Uint8Array): Uint8Array {
  return hasUtf8Mark(body) ? body.subarray(3) : body;
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
