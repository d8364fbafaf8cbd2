// The tokens of each run and link that has been analysed. 64 bits of hash stand for one, which saves keeping its text.
import { allocateTable, Region } from './region';

/** A slot has the hash, the first token, and where the others are in `rests`, with their number in the lowest bits. */
const SLOT_BYTES: usize = 16;
const COUNT_BITS: u32 = 4;
/** Two vectors hold all but the first. */
export const MOST_TOKENS: usize = 9;

const KEEPS_LOADS: usize = memory.data(4);

const rests = new Region(1 << 19);
let slotCount: u32 = 1 << 12;
let slots = allocateTable(SLOT_BYTES * slotCount);
let count: u32 = 0;

export function rememberedCount(): u32 {
  return count;
}

/** The first token is a word's, so it is never 0. */
export function isTaken(slot: usize): bool {
  return load<u32>(slot, 8) !== 0;
}

/** The slot that has this hash, or else the free one for it. */
export function slotOf(hash: u64): usize {
  let index = u32(hash);
  while (true) {
    const slot = slots + SLOT_BYTES * (index++ & (slotCount - 1));
    if (load<u64>(slot) === hash || !isTaken(slot)) return slot;
  }
}

/** Brings the slots of some hashes into the cache. With no branch between them, the loads wait together. */
export function prefetch(hashes: usize, end: usize): void {
  let sum: u32 = 0;
  for (let at = hashes; at < end; at += 8) sum += load<u32>(slots + SLOT_BYTES * (load<u32>(at) & (slotCount - 1)));
  store<u32>(KEEPS_LOADS, sum);
}

/** Writes a slot's tokens at `to`, which has room for MOST_TOKENS. Returns where they end. */
export function recall(slot: usize, to: usize): usize {
  const rest = load<u32>(slot, 12);
  const from = rests.start + (rest >> COUNT_BITS);
  store<u32>(to, load<u32>(slot, 8));
  v128.store(to, v128.load(from), 4);
  v128.store(to, v128.load(from, 16), 20);
  return to + 4 + 4 * (rest & ((1 << COUNT_BITS) - 1));
}

export function remember(hash: u64, start: usize, end: usize): void {
  const restCount = (end - start) / 4 - 1;
  if (restCount >= MOST_TOKENS) return;
  const slot = slotOf(hash);
  store<u64>(slot, hash);
  store<u32>(slot, load<u32>(start), 8);
  store<u32>(slot, restCount > 0 ? (rests.length << COUNT_BITS) | restCount : 0, 12);
  rests.append(start + 4, 4 * restCount);
  if (++count > slotCount / 2) grow();
}

export function forgetTokens(): void {
  memory.fill(slots, 0, SLOT_BYTES * slotCount);
  rests.length = 0;
  count = 0;
}

function grow(): void {
  const start = slots;
  const end = slots + SLOT_BYTES * slotCount;
  slotCount *= 2;
  slots = allocateTable(SLOT_BYTES * slotCount);
  for (let slot = start; slot < end; slot += SLOT_BYTES)
    if (isTaken(slot)) v128.store(slotOf(load<u64>(slot)), v128.load(slot));
}
