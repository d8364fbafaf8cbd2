import { headerValues, trimBlanks } from '../../model/headers.js';

export interface ResponseHead {
  protocol: string;
  status: number;
  statusText: string;
  headers: [name: string, value: string][];
}

/** Where the body ends: after so many bytes, with the last chunk, or when the connection closes. */
export type Framing = number | 'chunked' | 'close';

/** RFC 9110, section 5.6.2. */
export const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

const STATUS_LINE = /^HTTP(?:\/(\d)(?:\.(\d))?[^ \t]*)?(?:[ \t]+|$)(\d*)(.*)/is;
const STATUS_LINE_AFTER_JUNK = /HTTP\/\d\.\d +\d{3}/i;

/** Null for a line of junk. Like browsers, it takes a missing status for 200. */
export function parseStatusLine(line: string): ResponseHead | null {
  const match =
    STATUS_LINE.exec(line) ?? STATUS_LINE.exec(line.slice(Math.max(0, line.search(STATUS_LINE_AFTER_JUNK))));
  if (!match) return null;
  const [, major = '1', minor = '0', status, statusText = ''] = match;
  return {
    protocol: major === '0' || (major === '1' && minor === '0') ? 'HTTP/1.0' : 'HTTP/1.1',
    status: status ? Number(status) : 200,
    statusText: cleanValue(statusText, 0),
    headers: [],
  };
}

/** Adds a header, or the rest of a folded one. False when the line is neither and was dropped. */
export function addHeaderLine(head: ResponseHead, line: string, mayBeFolded: boolean): boolean {
  const last = head.headers.at(-1);
  if ((line[0] === ' ' || line[0] === '\t') && last) {
    const more = mayBeFolded ? cleanValue(line, 0) : '';
    if (more) last[1] = last[1] ? `${last[1]} ${more}` : more;
    return mayBeFolded;
  }
  const colon = line.indexOf(':');
  const name = colon > 0 ? line.slice(0, colon).trim() : '';
  if (!TOKEN.test(name)) return false;
  head.headers.push([name, cleanValue(line, colon + 1)]);
  return true;
}

/** RFC 9112, section 6.3, for a response that may have a body. Null when its lengths disagree. */
export function framingOf({ protocol, headers }: ResponseHead): Framing | null {
  const codings = headerValues(headers, 'transfer-encoding');
  if (protocol !== 'HTTP/1.0' && hasToken(codings, 'chunked')) return 'chunked';
  let length: number | undefined;
  for (const value of headerValues(headers, 'content-length')) {
    for (const item of value.split(',')) {
      if (!/^\s*\d+\s*$/.test(item)) continue;
      if (length !== undefined && length !== Number(item)) return null;
      length = Number(item);
    }
  }
  return length ?? 'close';
}

/** Whether the server means to keep the connection open (RFC 9112, section 9.3). */
export function isPersistent({ protocol, headers }: ResponseHead): boolean {
  const options = headerValues(headers, 'connection').concat(headerValues(headers, 'proxy-connection'));
  return !hasToken(options, 'close') && (protocol !== 'HTTP/1.0' || hasToken(options, 'keep-alive'));
}

function hasToken(values: readonly string[], token: string): boolean {
  return values.some((value) => value.split(',').some((item) => item.trim().toLowerCase() === token));
}

/** CR and NUL become spaces (RFC 9110, section 5.5). */
function cleanValue(line: string, from: number): string {
  const text = line.includes('\r') || line.includes('\0') ? line.replace(/[\r\0]/g, ' ') : line;
  return trimBlanks(text, from);
}
