// Prefix codes in the form that deflate needs (RFC 1951, section 3.2.2).

export interface PrefixCode {
  lengths: Uint8Array;
  /** With the first bit lowest, as they are written. */
  codes: Uint16Array;
}

interface Tree {
  weight: number;
  symbols: number[];
}

function codeLengths(weights: readonly number[]): Uint8Array {
  const lengths = new Uint8Array(weights.length);
  const leaves = weights
    .map((weight, symbol): Tree => ({ weight, symbols: [symbol] }))
    .sort((a, b) => a.weight - b.weight);
  // Joined trees come out in order of weight, so two queues do the work of a heap.
  const joined: Tree[] = [];
  const lightest = (): Tree =>
    ((leaves[0]?.weight ?? Infinity) <= (joined[0]?.weight ?? Infinity) ? leaves : joined).shift() as Tree;
  while (leaves.length + joined.length > 1) {
    const [a, b] = [lightest(), lightest()];
    const symbols = a.symbols.concat(b.symbols);
    for (const symbol of symbols) (lengths[symbol] as number)++;
    joined.push({ weight: a.weight + b.weight, symbols });
  }
  return lengths;
}

function reversed(code: number, length: number): number {
  let mirror = 0;
  for (let bit = 0; bit < length; bit++) mirror = (mirror << 1) | ((code >> bit) & 1);
  return mirror;
}

/** A complete code in which every symbol has a word, also those that were never counted. */
export function prefixCode(counts: ArrayLike<number>, maxLength: number): PrefixCode {
  const total = Array.from(counts).reduce((sum, count) => sum + count, 0);
  let lengths: Uint8Array;
  // Raising the rarest symbols' weight shortens the longest words.
  let least = Math.max(1, total / 2 ** (maxLength - 1));
  do {
    lengths = codeLengths(Array.from(counts, (count) => Math.max(count, least)));
    least *= 2;
  } while (Math.max(...lengths) > maxLength);

  const codes = new Uint16Array(lengths.length);
  for (let length = 1, code = 0; length <= maxLength; length++, code <<= 1) {
    for (let symbol = lengths.indexOf(length); symbol >= 0; symbol = lengths.indexOf(length, symbol + 1)) {
      codes[symbol] = reversed(code++, length);
    }
  }
  return { lengths, codes };
}
