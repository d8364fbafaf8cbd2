import { expect, it } from 'vitest';
import { retryAfterMs } from '../../../src/net/http/retry-after.js';

const NOW = Date.UTC(2026, 2, 1, 12);

it.each([
  ['5', 5000],
  ['0', 0],
  ['1.5', 1500],
  ['7, 7', 7000],
  ['9'.repeat(400), Number.MAX_SAFE_INTEGER],
  ['Sun, 01 Mar 2026 12:01:00 GMT', 60_000],
  ['Sunday, 01-Mar-26 12:01:00 GMT', 60_000],
  ['Sun Mar  1 12:01:00 2026', 60_000],
  ['Sun, 01 Mar 2026 11:00:00 GMT', 0],
  ['-1', null],
  ['in 5', null],
  ['', null],
])('reads value %#', (value, ms) => {
  expect(retryAfterMs([['Retry-After', value]], NOW)).toBe(ms);
});

it("measures a date by the server's own clock", () => {
  const headers = [
    ['date', 'Sun, 01 Mar 2026 09:00:00 GMT'],
    ['retry-after', 'Sun, 01 Mar 2026 09:00:30 GMT'],
  ] as const;
  expect(retryAfterMs(headers, NOW)).toBe(30_000);
});
