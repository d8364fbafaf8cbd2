import type { Context } from 'hono';
import type { StoredBody } from '../../operations/views/page-view.js';

/** `sandbox` gives the page an origin of its own, and no scripts, forms or refresh. It can load nothing. */
const SANDBOX =
  "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'self'";
const HTML_TYPES = new Set(['text/html', 'application/xhtml+xml']);

/** The stored Content-Type is never passed on: the browser is told one of three harmless ones. */
export function bodyResponse(context: Context, body: StoredBody, form: 'file' | 'text' | 'page'): Response {
  const charset = /^[\w-]+$/.test(body.charset ?? '') ? body.charset : 'utf-8';
  const textType = form === 'page' && HTML_TYPES.has(body.mediaType ?? '') ? 'text/html' : 'text/plain';
  return context.body(body.bytes as Uint8Array<ArrayBuffer>, 200, {
    'content-security-policy': SANDBOX,
    'x-dns-prefetch-control': 'off',
    'content-type': form === 'file' ? 'application/octet-stream' : `${textType}; charset=${charset}`,
    'content-disposition': form === 'file' ? 'attachment' : 'inline',
  });
}
