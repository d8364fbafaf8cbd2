// The numbers in a shard's lists, as src/search/embedded/shard/format.ts describes them.
import { Region } from './region';

export const MOST_NUMBER_BYTES: usize = 5;
export const MOST_POSTING_BYTES: usize = 2 * MOST_NUMBER_BYTES + 1;

export const lists = new Region(4 << 20);

/** Returns where it ends. */
export function putNumber(start: usize, value: u32): usize {
  let at = start;
  let rest = value;
  for (; rest > 0x7f; rest >>= 7) store<u8>(at++, rest | 0x80);
  store<u8>(at, rest);
  return at + 1;
}

/** Returns where it ends. */
export function putPosting(start: usize, pageGap: u32, positionCount: u32, prominence: u32): usize {
  const head = inline.always(putNumber(start, pageGap));
  const end = inline.always(putNumber(head, 2 * positionCount + u32(prominence > 0)));
  if (prominence === 0) return end;
  store<u8>(end, prominence);
  return end + 1;
}

export function appendNumber(region: Region, value: u32): void {
  const start = region.reserve(MOST_NUMBER_BYTES);
  region.end = inline.always(putNumber(start, value));
}
