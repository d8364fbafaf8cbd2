import { readFileSync } from 'node:fs';

/** For databases, segments, event loops and DNS. */
const RESERVED = 64;
const RESERVED_PER_THREAD = 12;

function descriptorLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? Infinity);
  } catch {
    // Only Linux tells. Elsewhere the frontier lowers its connections when one cannot be opened.
    return Number.POSITIVE_INFINITY;
  }
}

/** How many sockets the crawl may have open, so that there is always a descriptor left for a segment. */
export function socketAllowance(threads: number): number {
  return Math.max(2, descriptorLimit() - RESERVED - RESERVED_PER_THREAD * threads);
}
