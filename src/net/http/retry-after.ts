import { type HeaderList, headerValue } from '../../model/headers.js';

/** How long the server asks us to wait (RFC 9110, section 10.2.3), uncapped. Null when it does not say. */
export function retryAfterMs(headers: HeaderList, now: number): number | null {
  const value = headerValue(headers, 'retry-after')?.trim();
  if (!value) return null;
  // Proxies join repeated headers with a comma.
  const seconds = /^(\d+(?:\.\d+)?)\s*(?:,|$)/.exec(value)?.[1];
  if (seconds) return Math.min(Math.ceil(Number(seconds) * 1000), Number.MAX_SAFE_INTEGER);
  const until = parseHttpDate(value);
  if (until === null) return null;
  // A date is on the server's clock, which may be far from ours.
  return Math.max(0, until - (parseHttpDate(headerValue(headers, 'date') ?? '') ?? now));
}

function parseHttpDate(text: string): number | null {
  // Date.parse finds a date in almost anything, and takes one without a zone for local time.
  if (!/\d:\d\d:\d\d/.test(text)) return null;
  const time = Date.parse(/(?:GMT|UTC?|[ECMP][SD]T|Z|[+-]\d\d:?\d\d)$/i.test(text) ? text : `${text} GMT`);
  return Number.isNaN(time) ? null : time;
}
