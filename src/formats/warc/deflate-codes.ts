// The codes of a dynamic deflate block (RFC 1951, sections 3.2.5 and 3.2.7), as tables for the compressor.
import { prefixCode } from './huffman.js';

const END_OF_BLOCK = 256;
const MAX_MATCH = 258;
/** Tables by token hold a literal at its value, and a match at this offset plus its length. */
const MATCH_TOKENS = 256;
export const TOKENS = MATCH_TOKENS + MAX_MATCH + 1;
export const DISTANCE_SYMBOLS = 30;

const LITERAL_SYMBOLS = 286;
const CODE_LENGTH_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const MAX_CODE_BITS = 15;

export interface BlockCodes {
  /** Each entry is a word with its extra bits, shifted left by 5, and its length in the lowest 5 bits. */
  tokens: Int32Array;
  /** Likewise, without the extra bits. */
  distances: Int32Array;
  /** The start of a final block, in entries of the same form. */
  header: Int32Array;
}

const entry = (bits: number, length: number): number => (bits << 5) | length;

function symbolOf(token: number): { symbol: number; extra: number; extraBits: number } {
  if (token <= END_OF_BLOCK) return { symbol: token, extra: 0, extraBits: 0 };
  if (token === MATCH_TOKENS + MAX_MATCH) return { symbol: 285, extra: 0, extraBits: 0 };
  const excess = Math.max(0, token - MATCH_TOKENS - 3);
  const extraBits = Math.max(0, 29 - Math.clz32(excess));
  return { symbol: 257 + 4 * extraBits + (excess >> extraBits), extra: excess & ((1 << extraBits) - 1), extraBits };
}

function headerOf(lengths: readonly number[]): Int32Array {
  const counts = new Int32Array(CODE_LENGTH_ORDER.length);
  for (const length of lengths) (counts[length] as number)++;
  const code = prefixCode(counts, 7);
  return Int32Array.from([
    entry(0b101, 3),
    entry(LITERAL_SYMBOLS - 257, 5),
    entry(DISTANCE_SYMBOLS - 1, 5),
    entry(CODE_LENGTH_ORDER.length - 4, 4),
    ...CODE_LENGTH_ORDER.map((symbol) => entry(code.lengths[symbol] as number, 3)),
    ...lengths.map((length) => entry(code.codes[length] as number, code.lengths[length] as number)),
  ]);
}

/** The codes that suit these counts. They can write any input, whatever was counted. */
export function blockCodes(tokenCounts: Int32Array, distanceCounts: Int32Array): BlockCodes {
  const symbolCounts = new Int32Array(LITERAL_SYMBOLS);
  for (const [token, count] of tokenCounts.entries()) (symbolCounts[symbolOf(token).symbol] as number) += count;
  const literal = prefixCode(symbolCounts, MAX_CODE_BITS);
  const distance = prefixCode(distanceCounts, MAX_CODE_BITS);
  const tokens = tokenCounts.map((_, token) => {
    const { symbol, extra, extraBits } = symbolOf(token);
    const length = literal.lengths[symbol] as number;
    return entry((literal.codes[symbol] as number) | (extra << length), length + extraBits);
  });
  const distances = Int32Array.from(distance.codes, (code, symbol) => entry(code, distance.lengths[symbol] as number));
  return { tokens, distances, header: headerOf([...literal.lengths, ...distance.lengths]) };
}

/** About how many more bits these entries take for these counts than the best codes would. */
export function wastedBits(counts: Int32Array, entries: Int32Array): number {
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.reduce((sum, count, i) => {
    const bits = (entries[i] as number) & 31;
    return count === 0 ? sum : sum + count * (bits - Math.max(1, Math.log2(total / count)));
  }, 0);
}
