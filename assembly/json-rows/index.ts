// Writes rows of three strings as a JSON array of arrays. src/formats/warc/stored-links.ts lays the memory out.
import { BACKSLASH, DOUBLE_QUOTE, firstLane, LANES, lanesOf, repeated, SPACE } from '../ascii';

const COMMA: u8 = 0x2c;
const OPEN: u8 = 0x5b;
const CLOSE: u8 = 0x5d;
/** For the codes from 8 up: b, t, n, none, f, r. */
const SHORT_ESCAPES = memory.data<u8>([0x62, 0x74, 0x6e, 0, 0x66, 0x72]);

let at: usize = 0;
let out: usize = 0;

/** The rest of the memory is the caller's. */
export function firstFreeByte(): usize {
  return __heap_base;
}

/**
 * A row is three strings and then its further items, which are JSON already. Each of the four ends in a NUL.
 * Returns where the output ends, or 0 if the rows end before `end`. It reads and writes up to a vector too far.
 */
export function writeRows(start: usize, end: usize, rows: i32, output: usize): usize {
  at = start;
  out = output;
  put(OPEN);
  for (let row = 0; row < rows; row++) {
    if (row > 0) put(COMMA);
    writeString(OPEN);
    writeString(COMMA);
    writeString(COMMA);
    for (let byte = load<u8>(at++); byte !== 0; byte = load<u8>(at++)) put(byte);
    put(CLOSE);
  }
  put(CLOSE);
  return at === end ? out : 0;
}

function put(byte: u32): void {
  store<u8>(out++, byte);
}

function writeString(before: u8): void {
  put(before);
  put(DOUBLE_QUOTE);
  for (let byte = copyPlain(); byte !== 0; byte = copyPlain()) writeEscape(byte);
  put(DOUBLE_QUOTE);
}

/** Returns the first byte that cannot stand in a string as it is (RFC 8259, section 7), and moves past it. */
function copyPlain(): u8 {
  let length: usize;
  do {
    const bytes = v128.load(at);
    const marks = v128.or(inline.always(lanesOf(bytes, DOUBLE_QUOTE)), inline.always(lanesOf(bytes, BACKSLASH)));
    length = inline.always(firstLane(v128.or(marks, i8x16.lt_u(bytes, inline.always(repeated(SPACE))))));
    v128.store(out, bytes);
    at += length;
    out += length;
  } while (length === LANES);
  return load<u8>(at++);
}

function writeEscape(byte: u32): void {
  const short = byte >= SPACE ? byte : byte - 8 < 6 ? load<u8>(SHORT_ESCAPES + byte - 8) : 0;
  put(BACKSLASH);
  if (short !== 0) {
    put(short);
    return;
  }
  put(0x75); // u
  put(0x30);
  put(0x30);
  put(0x30 + (byte >> 4));
  put((byte & 15) + ((byte & 15) < 10 ? 0x30 : 0x57));
}
