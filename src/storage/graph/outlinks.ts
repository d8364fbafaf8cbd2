import type { Database } from '../database.js';

/** The `targets` of an `outlinks` row: fingerprints as little-endian doubles. */
export function unpackTargets(bytes: Uint8Array): Float64Array {
  // A copy, since the bytes need not be aligned.
  return new Float64Array(new Uint8Array(bytes).buffer);
}

/** The capture that the newest `outlinks` row came from. */
export async function latestOutlinks(database: Pick<Database, 'all'>): Promise<number> {
  const [row] = await database.all<{ last: number | null }>('SELECT max(capture_id) AS last FROM outlinks');
  return row?.last ?? 0;
}
