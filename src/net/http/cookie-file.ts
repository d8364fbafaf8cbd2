import { UsageError } from '../../model/errors.js';

const LAST_HTTP_DATE_MS = Date.UTC(9999, 0);

/** Reads a Netscape cookies.txt, or a browser's JSON export, into arguments for `CookieJar.store`. */
export function loadCookieFile(text: string, fileName: string): { url: string; line: string }[] {
  if (/^\s*[[{]/.test(text)) return readJsonCookies(text, fileName);
  return text.split(/\r\n|[\r\n]/).flatMap((fullRow, index) => {
    const row = fullRow.trimStart().replace(/^#HttpOnly_/i, '');
    if (row === '' || row.startsWith('#')) return [];
    const entry = parseCookieRow(row);
    if (typeof entry === 'string') throw new UsageError(`${fileName}, line ${index + 1}: ${entry}`);
    return [entry];
  });
}

/** An entry, or what is wrong with the row. */
function parseCookieRow(row: string): { url: string; line: string } | string {
  // Editors and terminals turn tabs into spaces.
  const isTabbed = row.includes('\t');
  const fields = isTabbed ? row.split('\t') : row.trimEnd().split(/ +/);
  const [domain = '', subdomains = '', path = '', secure = '', expiry = '', name = '', ...rest] = fields;
  if (fields.length < 6 || ![subdomains, secure].every((flag) => /^(true|false)$/i.test(flag))) {
    return 'expected the cookies.txt fields: domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name, value';
  }
  const isSecure = /true/i.test(secure);
  const url = URL.parse(`${isSecure ? 'https' : 'http'}://${domain.replace(/^\./, '')}/`);
  if (url?.pathname !== '/' || url.username) return 'the first field is not a domain';
  if (!/^(-?\d+(\.\d+)?)?$/.test(expiry)) return 'the expiry is not a number of seconds';
  const pair = `${name}=${rest.join(' ').trim()}`;
  if (`${pair}${path}`.includes(';')) return 'a cookie cannot hold a semicolon';
  const parts = [Buffer.from(pair).toString('latin1'), `Path=${path || '/'}`];
  if (/true/i.test(subdomains)) parts.push(`Domain=${url.hostname}`);
  if (isSecure) parts.push('Secure');
  const expiresAt = Math.min(Number(expiry) * 1000, LAST_HTTP_DATE_MS);
  if (expiresAt > 0) parts.push(`Expires=${new Date(expiresAt).toUTCString()}`);
  return { url: url.href, line: parts.join('; ') };
}

/** The list that browser extensions export, or Playwright's storage state, which holds such a list. */
function readJsonCookies(text: string, fileName: string): { url: string; line: string }[] {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text.
    throw new UsageError(`${fileName} is not valid JSON`);
  }
  const list = Array.isArray(parsed) ? parsed : (parsed as { cookies?: unknown }).cookies;
  if (!Array.isArray(list)) throw new UsageError(`${fileName} holds no list of cookies`);
  return list.map((item: Record<string, unknown> | null, index) => {
    const { domain, name, value, path = '/', secure, hostOnly, expires, expirationDate } = item ?? {};
    const isShared = hostOnly === false || String(domain).startsWith('.');
    const row = [domain, isShared, path, secure === true, expirationDate ?? expires ?? 0, name, value].join('\t');
    const entry = [domain, name, value].includes(undefined) ? 'expected a domain, name and value' : parseCookieRow(row);
    if (typeof entry === 'string') throw new UsageError(`${fileName}, cookie ${index + 1}: ${entry}`);
    return entry;
  });
}
