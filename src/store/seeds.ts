// The table of seeds, which the scope is made of.
import type { Tally } from './tally.js';
import { nextId, type WorkingSet } from './working-set.js';

export async function saveSeeds(set: WorkingSet, tally: Tally): Promise<void> {
  const seeds = [...set.byId.values()].filter(({ record, storedRecord }) => record.seed && !storedRecord?.seed);
  if (seeds.length === 0) return;
  const first = await nextId(set.statements, 'seed', 'position', 0);
  const rows = seeds.map(({ record }, i) => ({
    position: first + i,
    url: record.url,
    named: record.via === 'seed' ? 1 : 0,
  }));
  await set.statements.insert('seed', rows);
  tally.add('seeds', seeds.length);
}
