export const END_OF_NAME = 0;
export const UNKNOWN_NAME = 1;
export const START_OF_NAME = 2;

/** Recognises names in any case, with one table look-up a byte and no string. */
export interface NameTrie<T> {
  /** `steps[(state << 8) | byte]` is the next state, or END_OF_NAME when the byte is not part of a name. */
  steps: Uint16Array;
  /** What the name that ends in each state stands for. */
  values: T[];
}

/** A name that ends in `*` stands for every name with that prefix. */
export function buildNameTrie<T>(names: Map<string, T>, unknown: T, terminators: string): NameTrie<T> {
  const mostStates = [...names.keys()].join('').length + START_OF_NAME + 1;
  const steps = new Uint16Array(mostStates << 8).fill(UNKNOWN_NAME);
  const values = [unknown, unknown, unknown];
  for (const [name, value] of names) {
    let state = START_OF_NAME;
    for (const character of name.replace('*', '')) {
      const step = (state << 8) | character.charCodeAt(0);
      if (steps[step] === UNKNOWN_NAME) {
        steps[step] = steps[(state << 8) | character.toUpperCase().charCodeAt(0)] = values.length;
        values.push(unknown);
      }
      state = steps[step] as number;
    }
    values[state] = value;
    if (name.endsWith('*')) steps.fill(state, state << 8, (state + 1) << 8);
  }
  for (const byte of Buffer.from(terminators)) {
    for (let state = 0; state < values.length; state++) steps[(state << 8) | byte] = END_OF_NAME;
  }
  return { steps: steps.slice(0, values.length << 8), values };
}
