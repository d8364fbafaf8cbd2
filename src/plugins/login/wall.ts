// Keeps a log-in page from standing in for the pages behind it, with or without credentials.

import type { Settings } from '../../config/schema.js';
import { type HtmlScan, scanHtml } from '../../formats/html/scan.js';
import { decodeContent } from '../../formats/media/content-coding.js';
import { originOf } from '../../formats/url/fingerprint.js';
import type { Exchange } from '../../model/exchange.js';
import { headerValue } from '../../model/headers.js';
import { guardedOrigins } from '../../storage/policy/action-guard.js';
import { AT_LOGIN, isLoginPage } from '../../storage/policy/login-page.js';
import type { BuiltIn } from '../contract.js';
import { isLoginNotice } from './login-notice.js';

/** Log-in pages are small, so larger responses are spared the search. */
const MOST_BYTES = { plain: 128 << 10, compressed: 32 << 10 };

const isLoginWall = (url: string, scan: HtmlScan, markup: () => string, hasCredentials: boolean): boolean =>
  isLoginPage(scan, markup) || isLoginNotice(url, scan, hasCredentials);

/** Whether a response is a log-in form, or a notice that links to one. It runs before the page is parsed. */
export function showsLoginWall({ url, status, headers, payload }: Exchange): boolean {
  const coding = headerValue(headers, 'content-encoding');
  if (status !== 200 || payload.length > MOST_BYTES[coding ? 'compressed' : 'plain']) return false;
  if (!/html/i.test(headerValue(headers, 'content-type') ?? 'html')) return false;
  const decoded = decodeContent(payload, coding, MOST_BYTES.plain);
  if ('error' in decoded) return false;
  const body = Buffer.from(decoded.body.buffer, decoded.body.byteOffset, decoded.body.length);
  return isLoginWall(url, scanHtml(body), () => body.toString('latin1'), true);
}

export function loginWallPlugin(settings: Settings): BuiltIn {
  const origins = new Set(guardedOrigins(settings));
  return {
    document(page) {
      const scan = page.html();
      if (scan && isLoginWall(page.url, scan, () => page.source(), origins.size > 0 && origins.has(originOf(page.url))))
        page.exclusion ??= AT_LOGIN.reason;
    },
  };
}
