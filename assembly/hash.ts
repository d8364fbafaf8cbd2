/** 2^64 over the golden ratio. The high bits of a product with it depend on every bit of the other factor. */
export const HASH_MULTIPLIER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;

/** After one product alone, a change in the highest bit is the same for every seed, and the next word could undo it. */
export function mix(hash: u64, word: u64): u64 {
  const first = (hash ^ word) * HASH_MULTIPLIER;
  const product = (first ^ (first >> 32)) * HASH_MULTIPLIER;
  return product ^ (product >> 32);
}
