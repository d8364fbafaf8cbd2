// Keeps a log-in page from standing in for the pages behind it, with or without credentials.
import type { Plugin } from '../contracts/plugin.js';
import { scanHtml } from '../html/scan.js';
import { decodeContent } from '../media/content-coding.js';
import type { Exchange } from '../model/exchange.js';
import { headerValue } from '../model/headers.js';
import { AT_LOGIN, asksForPassword, isLoginPage } from '../policy/login-page.js';

/** Log-in pages are small, so larger responses are spared the search. */
const MOST_BYTES = { plain: 128 << 10, compressed: 16 << 10 };

/** Whether a response is a log-in form. It runs before the page is parsed, so nearly all must fail a quick test. */
export function showsLoginForm({ status, headers, payload }: Exchange): boolean {
  const coding = headerValue(headers, 'content-encoding');
  if (status !== 200 || payload.length > MOST_BYTES[coding ? 'compressed' : 'plain']) return false;
  if (!/html/i.test(headerValue(headers, 'content-type') ?? 'html')) return false;
  const decoded = decodeContent(payload, coding, MOST_BYTES.plain);
  if ('error' in decoded) return false;
  const body = Buffer.from(decoded.body.buffer, decoded.body.byteOffset, decoded.body.length);
  if (!body.includes('word') && !body.includes('WORD')) return false;
  const markup = body.toString('latin1');
  return asksForPassword(markup) && isLoginPage(scanHtml(body), () => markup);
}

export function loginWallPlugin(): Plugin {
  return {
    name: 'login-wall',
    document(page) {
      if (page.html() && isLoginPage(page.document, () => page.source())) page.exclusion ??= AT_LOGIN.reason;
    },
  };
}
