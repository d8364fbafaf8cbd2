// Inflate (RFC 1951) of a whole stream whose size is known. It gives up at any fault and at codes that are not complete,
// and leaves it to zlib to say what is wrong.
import { checksum, LANES, LEAD_BYTES } from '../deflate/checksum';
import {
  buildCode,
  DISTANCE_CODE,
  END_OF_BLOCK,
  entryOf,
  LENGTH_CODE,
  LITERAL,
  MOST_SYMBOLS,
  TOKEN_CODE,
} from './codes';

const MAX_MATCH: usize = 258;
const STORED: u32 = 0;
const FIXED: u32 = 1;
const DYNAMIC: u32 = 2;
const PIECE_BYTES: usize = 16 << 10;
/** The order in which a block gives the lengths of LENGTH_CODE. */
const LENGTH_ORDER: usize = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);
/** Those of the tokens, and then those of the distances. A last repeat may run past them. */
const LENGTHS: usize = memory.data(512);
const BUILT_LENGTHS: usize = memory.data(512);
/** Since `checksum` spoils what it reads. */
const PIECE: usize = memory.data(i32(LEAD_BYTES + PIECE_BYTES + 2 * LANES)) + LEAD_BYTES;

/** The numbers of symbols in BUILT_LENGTHS. */
let builtTokens: u32 = 0;
let builtDistances: u32 = 0;
/** The address of the next bit, and of the bit after the input. */
let nextBit: usize = 0;
let endBit: usize = 0;
let outStart: usize = 0;
let out: usize = 0;
let outEnd: usize = 0;

/** The rest of the memory is the caller's. */
export function firstFreeByte(): usize {
  return __heap_base;
}

/** At least 57 of them. */
function bitsAt(bit: usize): u64 {
  return load<u64>(bit >> 3) >> u64(bit & 7);
}

function takeBits(count: u32): u32 {
  const bits = u32(bitsAt(nextBit)) & ((1 << count) - 1);
  nextBit += count;
  return bits;
}

/** Our deflater writes thousands of records with the same codes, whose tables need be built only once. */
function useLengths(tokens: u32, distances: u32): bool {
  const isBuilt = tokens === builtTokens && distances === builtDistances;
  if (isBuilt && memory.compare(LENGTHS, BUILT_LENGTHS, tokens + distances) === 0) return true;
  builtTokens = 0;
  if (!buildCode(TOKEN_CODE, LENGTHS, tokens) || !buildCode(DISTANCE_CODE, LENGTHS + tokens, distances)) return false;
  memory.copy(BUILT_LENGTHS, LENGTHS, tokens + distances);
  builtTokens = tokens;
  builtDistances = distances;
  return true;
}

/** Section 3.2.6. */
function useFixedCodes(): bool {
  memory.fill(LENGTHS, 8, MOST_SYMBOLS);
  memory.fill(LENGTHS + 144, 9, 112);
  memory.fill(LENGTHS + 256, 7, 24);
  memory.fill(LENGTHS + MOST_SYMBOLS, 5, 32);
  return useLengths(MOST_SYMBOLS, 32);
}

/** Section 3.2.7. */
function readCodes(): bool {
  const tokens = takeBits(5) + 257;
  const distances = takeBits(5) + 1;
  const given = takeBits(4) + 4;
  for (let i: u32 = 0; i < 19; i++) store<u8>(LENGTHS + load<u8>(LENGTH_ORDER + i), i < given ? takeBits(3) : 0);
  if (tokens > 286 || distances > 30 || !buildCode(LENGTH_CODE, LENGTHS, 19)) return false;
  const end = LENGTHS + tokens + distances;
  let at = LENGTHS;
  while (at < end && nextBit < endBit) {
    const entry = inline.always(entryOf(LENGTH_CODE, bitsAt(nextBit)));
    const symbol = entry >> 16;
    nextBit += entry & 0xff;
    if (symbol < 16) {
      store<u8>(at++, symbol);
      continue;
    }
    if (symbol === 16 && at === LENGTHS) return false;
    const repeats = symbol === 18 ? takeBits(7) + 11 : takeBits(symbol - 14) + 3;
    memory.fill(at, symbol === 16 ? load<u8>(at - 1) : 0, repeats);
    at += repeats;
  }
  return at === end && useLengths(tokens, distances);
}

function copyStored(): bool {
  nextBit = (nextBit + 7) & ~7;
  const length: usize = takeBits(16);
  if ((takeBits(16) ^ 0xffff) !== u32(length) || nextBit + 8 * length > endBit || out + length > outEnd) return false;
  memory.copy(out, nextBit >> 3, length);
  out += length;
  nextBit += 8 * length;
  return true;
}

/** The value of an entry, with the extra bits that follow its code in `bits`. */
function valueOfEntry(entry: u32, bits: u64): usize {
  return (entry >> 16) + (u32(bits >> entry) & ((1 << (entry >> 8)) - 1));
}

function bitsOfEntry(entry: u32): u32 {
  return (entry + (entry >> 8)) & 31;
}

function copyMatch(to: usize, distance: usize, length: usize): void {
  const from = to - distance;
  if (distance < LANES) {
    for (let i: usize = 0; i < length; i++) store<u8>(to + i, load<u8>(from + i));
    return;
  }
  let done: usize = 0;
  do {
    v128.store(to + done, v128.load(from + done));
    v128.store(to + done, v128.load(from + done, 16), 16);
    done += 2 * LANES;
  } while (done < length);
}

/** Each turn reads a match or two literals, which is how our deflater writes them. */
function readTokens(): bool {
  let bit = nextBit;
  let to = out;
  while (bit < endBit && to <= outEnd) {
    let bits = bitsAt(bit);
    const token = inline.always(entryOf(TOKEN_CODE, bits));
    if (token & LITERAL) {
      const next = inline.always(entryOf(TOKEN_CODE, bits >> token));
      store<u8>(to++, token >> 16);
      bit += token & 0xff;
      if (next & LITERAL) {
        store<u8>(to++, next >> 16);
        bit += next & 0xff;
      }
      continue;
    }
    if (token & END_OF_BLOCK) {
      nextBit = bit + (token & 0xff);
      out = to;
      return true;
    }
    const length = valueOfEntry(token, bits);
    const lengthBits = bitsOfEntry(token);
    bits >>= lengthBits;
    const far = inline.always(entryOf(DISTANCE_CODE, bits));
    const distance = valueOfEntry(far, bits);
    bit += lengthBits + bitsOfEntry(far);
    if (length > MAX_MATCH || distance > min<usize>(to - outStart, 1 << 15)) return false;
    inline.always(copyMatch(to, distance, length));
    to += length;
  }
  return false;
}

/** Whether the input is one stream that fills the output exactly. It may go 512 bytes past the end of either. */
export function inflate(input: usize, inputBytes: usize, output: usize, outputBytes: usize): bool {
  nextBit = 8 * input;
  endBit = 8 * (input + inputBytes);
  out = outStart = output;
  outEnd = output + outputBytes;
  for (let isLast = false; !isLast; ) {
    if (nextBit >= endBit) return false;
    isLast = takeBits(1) === 1;
    const kind = takeBits(2);
    const hasCodes = kind === FIXED ? useFixedCodes() : kind === DYNAMIC && readCodes();
    if (!(kind === STORED ? copyStored() : hasCodes && readTokens())) return false;
  }
  return out === outEnd && ((nextBit + 7) & ~7) === endBit;
}

/** CRC-32. */
export function checksumOf(start: usize, bytes: usize): u32 {
  let sum: u32 = 0;
  for (let done: usize = 0; done < bytes; done += PIECE_BYTES) {
    const length = min(PIECE_BYTES, bytes - done);
    memory.copy(PIECE, start + done, length);
    sum = checksum(PIECE, PIECE + length, sum);
  }
  return sum;
}
