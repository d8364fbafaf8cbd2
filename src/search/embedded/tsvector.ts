// Words in the binary format of a tsvector, in order, so that the server has nothing to parse or sort.

/** A tsvector holds 1 MB, and a word in it 2 KB. */
const MAX_VECTOR_BYTES = 1_000_000;
const MAX_WORD_BYTES = 200;
/** What a word takes there beside its bytes, at most: padding, a count and its first position. */
const WORD_OVERHEAD = 10;
/** Positions only count occurrences, for the rank, which hardly grows after this many. */
const MAX_OCCURRENCES = 6;
const WEIGHT_CODES = { A: 3, B: 2, C: 1, D: 0 };
const SPACE = 0x20;
const NEWLINE = 0x0a;

export type Weight = keyof typeof WEIGHT_CODES;

/** What each byte is within a word, and 0 for those between words. */
const WORD_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const lower = String.fromCharCode(byte).toLowerCase();
  if (byte >= 0x80) return byte;
  return /[a-z0-9]/.test(lower) ? lower.charCodeAt(0) : 0;
});

interface Entry {
  start: number;
  end: number;
  /** Its first bytes as one number, which settles most comparisons. */
  key: number;
  occurrences: number;
  /** Two bits for each occurrence, the first lowest. */
  weights: number;
}

/** Where a word is cut off, which is never inside a character. */
function cutEnd(bytes: Uint8Array, start: number, end: number): number {
  if (end - start <= MAX_WORD_BYTES) return end;
  let cut = start + MAX_WORD_BYTES;
  while (((bytes[cut] as number) & 0xc0) === 0x80) cut--;
  return cut;
}

/** The word as a tsvector has it. */
export function storedWord(word: string): string {
  const bytes = Buffer.from(word);
  return bytes.toString('utf8', 0, cutEnd(bytes, 0, bytes.length));
}

/** One line for each field, with its words in lower case and a single space before and after each. */
export function wordLines(fields: readonly Uint8Array[]): Buffer {
  const lines = Buffer.allocUnsafe(fields.reduce((sum, { length }) => sum + length + 3, 0));
  let at = 0;
  for (const field of fields) {
    lines[at++] = SPACE;
    for (let i = 0; i < field.length; i++) {
      const byte = WORD_BYTES[field[i] as number] as number;
      if (byte !== 0) lines[at++] = byte;
      else if (lines[at - 1] !== SPACE) lines[at++] = SPACE;
    }
    if (lines[at - 1] !== SPACE) lines[at++] = SPACE;
    lines[at++] = NEWLINE;
  }
  return lines.subarray(0, at);
}

function compare(lines: Uint8Array, entry: Entry, start: number, end: number): number {
  const shared = Math.min(entry.end - entry.start, end - start);
  for (let i = 0; i < shared; i++) {
    const difference = (lines[entry.start + i] as number) - (lines[start + i] as number);
    if (difference !== 0) return difference;
  }
  return entry.end - entry.start - (end - start);
}

function newEntry(lines: Uint8Array, start: number, end: number): Entry {
  let key = 0;
  for (let i = start; i < start + 4; i++) key = key * 256 + (i < end ? (lines[i] as number) : 0);
  return { start, end, key: (key - 2 ** 31) | 0, occurrences: 0, weights: 0 };
}

/** A page cannot choose words that collide in the table. */
const HASH_SEED = Math.floor(Math.random() * 2 ** 31);

function hashOf(lines: Uint8Array, start: number, end: number): number {
  let hash = HASH_SEED;
  for (let i = start; i < end; i++) {
    hash = Math.imul(hash ^ (lines[i] as number), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** The table is open-addressed and holds places in `lines`: a string for each word would cost several times as much. */
function distinctWords(lines: Uint8Array, weights: readonly Weight[]): Entry[] {
  const entries: Entry[] = [];
  const mostWords = Math.min(lines.length / 2, MAX_VECTOR_BYTES / WORD_OVERHEAD);
  const table = new Int32Array(2 ** (32 - Math.clz32(mostWords)));
  const mask = table.length - 1;
  let room = MAX_VECTOR_BYTES;
  let start = 1;
  for (const weight of weights) {
    const code = WEIGHT_CODES[weight];
    for (let space = start; lines[start] !== NEWLINE && room > 0; start = ++space) {
      while (lines[space] !== SPACE) space++;
      const end = cutEnd(lines, start, space);
      let slot = hashOf(lines, start, end) & mask;
      while (table[slot] !== 0 && compare(lines, entries[(table[slot] as number) - 1] as Entry, start, end) !== 0)
        slot = (slot + 1) & mask;
      if (table[slot] === 0) table[slot] = entries.push(newEntry(lines, start, end));
      const entry = entries[(table[slot] as number) - 1] as Entry;
      if (entry.occurrences === MAX_OCCURRENCES) continue;
      room -= entry.occurrences > 0 ? 2 : end - start + WORD_OVERHEAD;
      entry.weights |= code << (2 * entry.occurrences++);
    }
    if (room <= 0) break;
    start += 2;
  }
  return entries;
}

/** `lines` comes from `wordLines`, and has a weight for each line. What does not fit is left out. */
export function encodeTsvector(lines: Uint8Array, weights: readonly Weight[]): Buffer {
  const entries = distinctWords(lines, weights);
  entries.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : compare(lines, a, b.start, b.end)));
  const vector = Buffer.allocUnsafe(
    entries.reduce((sum, { start, end, occurrences }) => sum + end - start + 3 + 2 * occurrences, 4),
  );
  let at = vector.writeInt32BE(entries.length);
  for (const { start, end, occurrences, weights } of entries) {
    for (let i = start; i < end; i++) vector[at++] = lines[i] as number;
    vector[at++] = 0;
    vector[at++] = 0;
    vector[at++] = occurrences;
    for (let i = 0; i < occurrences; i++) {
      vector[at++] = ((weights >> (2 * i)) & 3) << 6;
      vector[at++] = i + 1;
    }
  }
  return vector;
}
