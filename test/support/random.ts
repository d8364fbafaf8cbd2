/** A seeded source of whole numbers from 0 up to `below`. */
export function randomOf(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below: number) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 12) % below;
  };
}
