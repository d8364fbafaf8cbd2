/** 2^64 over the golden ratio. The high bits of a product with it depend on every bit of the other factor. */
export const HASH_MULTIPLIER: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
