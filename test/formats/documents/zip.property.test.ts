import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ZipArchive } from '../../../src/formats/documents/zip.js';
import { DraglineError } from '../../../src/model/errors.js';
import { propertyRuns } from '../../support/property.js';
import { zip } from './files.js';

const files = fc.dictionary(fc.stringMatching(/^[a-zé]{1,8}\.xml$/), fc.uint8Array(), { minKeys: 1 });

test('reads back what fflate packs', () => {
  const property = fc.property(files, fc.constantFrom(0, 6), (contents, level) => {
    const archive = new ZipArchive(zip(contents, { level }), 1e6);
    for (const [name, data] of Object.entries(contents)) expect(archive.read(name)).toEqual(Buffer.from(data));
  });
  fc.assert(property, propertyRuns(100));
});

test('a damaged archive gives bytes or a clear error', () => {
  const property = fc.property(
    files,
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }),
    (contents, edits) => {
      const bytes = zip(contents);
      for (const [at, value] of edits) bytes[at % bytes.length] = value;
      try {
        const archive = new ZipArchive(bytes, 1000);
        for (const name of Object.keys(contents)) archive.read(name);
      } catch (error) {
        expect(error).toBeInstanceOf(DraglineError);
      }
    },
  );
  fc.assert(property, propertyRuns(300));
});
