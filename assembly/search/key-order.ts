// The keys in the order of JavaScript's strings. Most keys of a batch were in earlier ones, and need no sorting again.
import { keyCount, keyLength, keyStart, sharedBytes } from './keys';
import { Region } from './region';

const order = new Region(1 << 20);
const spare = new Region(1 << 20);

function isBefore(first: u32, second: u32): bool {
  const firstStart = inline.always(keyStart(first));
  const secondStart = inline.always(keyStart(second));
  const firstBytes = inline.always(keyLength(first));
  const most = min(firstBytes, inline.always(keyLength(second)));
  const shared = inline.always(sharedBytes(firstStart, secondStart, most));
  return shared === most ? firstBytes === most : load<u16>(firstStart + shared) < load<u16>(secondStart + shared);
}

/** Joins two neighbouring stretches that are in order, from the back. */
function merge(start: usize, middle: usize, end: usize): void {
  const copy = spare.reserve(end - middle);
  memory.copy(copy, middle, end - middle);
  let left = middle;
  for (let right = copy + end - middle, to = end - 4; right > copy; to -= 4) {
    if (left > start && inline.always(isBefore(load<u32>(right - 4), load<u32>(left - 4)))) {
      left -= 4;
      store<u32>(to, load<u32>(left));
    } else {
      right -= 4;
      store<u32>(to, load<u32>(right));
    }
  }
}

function sort(start: usize, end: usize): void {
  if (end - start <= 4) return;
  const middle = start + 4 * ((end - start) / 8);
  sort(start, middle);
  sort(middle, end);
  merge(start, middle, end);
}

/** Their numbers. */
export function keysInOrder(): Region {
  const sortedBytes = order.length;
  for (let key = u32(sortedBytes / 4); key < keyCount(); key++) store<u32>(order.extend(4), key);
  sort(order.start + sortedBytes, order.end);
  merge(order.start, order.start + sortedBytes, order.end);
  return order;
}
