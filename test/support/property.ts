/** fast-check parameters: seeded and quick by default. `npm run fuzz` scales the runs up and draws a new seed. */
export function propertyRuns(runs: number) {
  return { numRuns: runs * Number(process.env.FUZZ_SCALE ?? 1), seed: Number(process.env.FUZZ_SEED ?? 9309) };
}
