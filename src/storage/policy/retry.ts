/** A server that asks for a longer wait than this is left for a later run. */
export const LONGEST_WAIT_MS = 120_000;

/** The wait before the next try, after `failures` earlier ones; null when this run should give up. */
export function retryDelayMs(failures: number, retries: number, retryAfterMs: number | null): number | null {
  if (failures >= retries || (retryAfterMs ?? 0) > LONGEST_WAIT_MS) return null;
  return Math.max(retryAfterMs ?? 0, Math.min(1000 * 2 ** failures, LONGEST_WAIT_MS));
}

export function isThrottling(status: number | null): boolean {
  return status === 429 || status === 503;
}

/** Statuses that say nothing lasting about the URL. */
export function isPassing(status: number): boolean {
  return status >= 500 || status === 408 || status === 425 || status === 429;
}
