import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LineSorter } from '../../../src/formats/archive/line-files.js';
import { propertyRuns } from '../../support/property.js';
import { scratchFolder } from '../warc/files.js';

const scratch = scratchFolder();

it('sorts as memory would, however many runs it needs', () => {
  const lines = fc.array(fc.string({ maxLength: 6 }), { maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(lines, fc.constantFrom(1, 7, 60, 1e6), (all, runChars) => {
      const folder = scratch.path();
      mkdirSync(folder);
      const sorter = new LineSorter(folder, runChars);
      for (const line of all) sorter.add(line);
      expect([...sorter.sorted()]).toEqual(all.toSorted());
    }),
    propertyRuns(25),
  );
});
