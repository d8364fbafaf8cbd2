// The keys in the order of JavaScript's strings. Most keys of a batch were in earlier ones, and need no sorting again.
import { keyCount, keyLength, keyStart, sharedBytes } from './keys';
import { Region } from './region';

const order = new Region(1 << 19);
const spare = new Region(1 << 19);

function isBefore(first: u32, second: u32): bool {
  const firstStart = keyStart(first);
  const secondStart = keyStart(second);
  const firstBytes = keyLength(first);
  const most = min(firstBytes, keyLength(second));
  const shared = inline.always(sharedBytes(firstStart, secondStart, most));
  return shared === most ? firstBytes === most : load<u16>(firstStart + shared) < load<u16>(secondStart + shared);
}

/** Where `key` belongs in a stretch that is in order. The steps back from its end double, and then halve. */
function placeOf(key: u32, start: usize, end: usize): usize {
  let place = end;
  let step: usize = 4;
  for (; step <= place - start && isBefore(key, load<u32>(place - step)); step *= 2) place -= step;
  for (step /= 2; step >= 4; step /= 2)
    if (step <= place - start && isBefore(key, load<u32>(place - step))) place -= step;
  return place;
}

/** Joins two neighbouring stretches that are in order, from the back. */
function merge(start: usize, middle: usize, end: usize): void {
  const copy = spare.reserve(end - middle);
  for (let at = middle; at < end; at += 4) store<u32>(copy + at - middle, load<u32>(at));
  let left = middle;
  for (let rest = end - middle; rest > 0; rest -= 4) {
    const key = load<u32>(copy + rest - 4);
    for (const place = placeOf(key, start, left); left > place; left -= 4)
      store<u32>(left + rest - 4, load<u32>(left - 4));
    store<u32>(left + rest - 4, key);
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

export function forgetOrder(): void {
  order.length = 0;
}
